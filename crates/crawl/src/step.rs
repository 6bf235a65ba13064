//! One stored request of one run, and what its page was taken for.

use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use crate::memory::Time;
use crate::request::Request;
use crate::store::LabelledCopies;
use crate::verdict::entity_id;

/// A page that shows an entity.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub step: i64,
    pub entity: String,
    pub probability: f64,
    pub is_main: bool,
}

/// One request of one run.
#[derive(Debug, Clone)]
pub struct Step {
    pub id: i64,
    pub response: i64,
    pub request: Request,
    pub at: Time,
    /// 200 for a page that was revalidated.
    pub status: Option<u16>,
    pub is_revalidated: bool,
    /// Of the body that was downloaded.
    pub bytes: usize,
    pub redirect: Option<Box<Url>>,
    pub title: Option<String>,
    /// Set if, and only if, the response was read as a page.
    pub probability: Option<f64>,
    pub problem: Option<String>,
    /// The person's word if they gave one, else the detector's.
    pub verdict: Option<Verdict>,
    pub detected: Option<Verdict>,
    pub label: Option<bool>,
}

/// Each copy of a page that a person has rejected, with that page's URL.
pub fn rejected_copies(steps: &[Step]) -> Vec<(Url, Url)> {
    let overruled = steps.iter().filter(|step| step.verdict.is_none());
    let overruled = overruled.filter_map(|step| Some((&step.detected.as_ref()?.entity, step)));
    let labelled = FxHashMap::from_iter(overruled.clone().filter(|(_, step)| step.label.is_some()));
    let pair = |(entity, copy): (_, &Step)| {
        Some((copy.request.url.clone(), labelled.get(entity)?.request.url.clone()))
    };
    overruled.filter(|(_, step)| step.label.is_none()).filter_map(pair).collect()
}

/// Sets the verdicts of one site's steps. A label holds for the page's unlabelled copies too, and
/// `rejected` has those that an earlier visit knew as such.
pub fn overrule(
    site: &str,
    steps: &mut [Step],
    copies: &LabelledCopies,
    rejected: &FxHashSet<Url>,
) {
    // Whether a person has confirmed any page of the entity, for each that they labelled.
    let mut confirmed = FxHashMap::<String, bool>::default();
    for step in steps.iter() {
        let label = step.label.or(rejected.contains(&step.request.url).then_some(false));
        if let (Some(label), Some(detected)) = (label, &step.detected) {
            *confirmed.entry(detected.entity.clone()).or_default() |= label;
        }
    }
    for step in steps.iter_mut() {
        step.verdict = match (step.label, &step.detected) {
            (Some(false), _) | (None, None) => None,
            (Some(true), None) => Some(Verdict {
                step: step.id,
                entity: (copies.get(&step.request.url).cloned())
                    .unwrap_or_else(|| entity_id(site, &step.request.url)),
                probability: 1.0,
                is_main: false,
            }),
            (_, Some(detected)) => match confirmed.get(&detected.entity) {
                Some(false) => None,
                Some(true) => Some(Verdict { probability: 1.0, ..detected.clone() }),
                None => Some(detected.clone()),
            },
        };
    }
    let verdicts = steps.iter().filter_map(|step| step.verdict.as_ref());
    let mut with_main: FxHashSet<String> =
        verdicts.filter(|verdict| verdict.is_main).map(|verdict| verdict.entity.clone()).collect();
    for verdict in steps.iter_mut().filter_map(|step| step.verdict.as_mut()) {
        verdict.is_main |= with_main.insert(verdict.entity.clone());
    }
}
