//! A person's labels, which outrank the detector's verdicts.

use rusqlite::params;
use rustc_hash::FxHashMap;
use url::Url;

use super::{Step, Store, Verdict};
use crate::crawl::verdict::entity_id;
use crate::error::Result;

impl Store {
    pub fn replace_labels(&self, labels: &[(Url, bool)]) -> Result<()> {
        self.with(|db| {
            let transaction = db.transaction()?;
            transaction.execute("DELETE FROM labels", [])?;
            for (url, is_entity) in labels {
                let sql = "INSERT OR REPLACE INTO labels VALUES (?, ?)";
                transaction.prepare_cached(sql)?.execute(params![url.as_str(), is_entity])?;
            }
            transaction.commit()
        })
    }

    pub fn has_labels(&self) -> Result<bool> {
        self.with(|db| db.query_row("SELECT EXISTS (SELECT * FROM labels)", [], |row| row.get(0)))
    }
}

/// Sets the verdicts of one site's steps. A label holds for the page's unlabelled copies too.
pub(super) fn overrule(site: &str, steps: &mut [Step]) {
    // Whether a person has confirmed any page of the entity, for each that they labelled.
    let mut confirmed = FxHashMap::<String, bool>::default();
    for step in steps.iter() {
        if let (Some(label), Some(detected)) = (step.label, &step.detected) {
            *confirmed.entry(detected.entity.clone()).or_default() |= label;
        }
    }
    for step in steps.iter_mut() {
        step.verdict = match (step.label, &step.detected) {
            (Some(false), _) | (None, None) => None,
            (Some(true), None) => Some(Verdict {
                step: step.id,
                entity: entity_id(site, &step.request.url),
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
    let mut with_main: rustc_hash::FxHashSet<String> =
        verdicts.filter(|verdict| verdict.is_main).map(|verdict| verdict.entity.clone()).collect();
    for verdict in steps.iter_mut().filter_map(|step| step.verdict.as_mut()) {
        verdict.is_main |= with_main.insert(verdict.entity.clone());
    }
}
