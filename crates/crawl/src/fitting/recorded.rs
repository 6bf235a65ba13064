//! A crawl with true labels, held in memory so that it can be made again with other weights.

use std::path::Path;
use std::sync::Arc;

use garimpo_base::{Error, Result};
use garimpo_learn::model::Model;
use garimpo_page::{Layout, Page};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use crate::fitted::Fitted;
use crate::graph::Fault;
use crate::memory::Leads;
use crate::outcome::Outcome;
use crate::reading::Reading;
use crate::request::{Kind, Request};
use crate::site::SiteCrawl;
use crate::{
    Crawl, Example, Goal, Plan, Run, SiteSummary, Sources, Step, Stop, StrategyName, Truth, Wanted,
};

pub struct Recorded {
    pub name: String,
    /// Whether the model is of the site's kind. If not, the site is of use only with an example.
    pub has_model: bool,
    goal: Goal,
    truth: Truth,
    /// The crawl's own requests, in order.
    pub requests: Vec<Request>,
    outcomes: FxHashMap<Url, Outcome>,
    /// One page of each true entity that any run read, in order of id.
    pub entities: Vec<Url>,
}

/// A crawl that was made again.
pub struct Trial {
    pub summary: SiteSummary,
    pub precision: f64,
    pub recall: f64,
    /// True entities that were requested, whatever they were taken for.
    pub fetched: usize,
    /// Requests until 90% of them were.
    pub to_90: Option<usize>,
    /// Each page whose verdict is wrong, and why.
    pub errors: Vec<(&'static str, Url)>,
}

impl Recorded {
    /// Pages keep the scores that the crawl gave them; `model` only steers.
    pub fn open(folder: &Path, model: Arc<Model>, has_model: bool) -> Result<Self> {
        let Crawl { store, summaries, .. } = Crawl::open(folder)?;
        let truth = Sources::of(&store)?
            .truth
            .ok_or_else(|| Error::in_file(folder, "was crawled without --truth"))?;
        let runs = summaries[0].iter().map(|summary| store.steps(&summary.run, &summary.site));
        let (runs, mut seen) = (runs.collect::<Result<Vec<_>>>()?, FxHashSet::default());
        let steps =
            Vec::from_iter(runs.iter().flatten().filter(|step| seen.insert(&step.request.url)));
        let read = |step: &&Step| {
            let read = |page: &Page| {
                Reading::of(page, &Layout::of(page), step.probability.unwrap_or(0.0), None, true)
            };
            Ok((
                step.request.url.clone(),
                Outcome::of(&step.request, &store.recording(step.response)?, &read),
            ))
        };
        let outcomes = steps.par_iter().map(read).collect::<Result<_>>()?;
        let pages =
            steps.iter().filter(|step| step.probability.is_some()).map(|step| &step.request.url);
        let mut entities = Vec::from_iter(
            pages.filter_map(|url| Some((truth.entity_at(url)?, url.as_str().len(), url))),
        );
        entities.sort_unstable();
        entities.dedup_by_key(|(id, ..)| *id);
        Ok(Self {
            name: folder.file_name().unwrap_or_default().to_string_lossy().into(),
            has_model,
            goal: Goal::of(model),
            outcomes,
            entities: entities.into_iter().map(|(.., url)| url.clone()).collect(),
            requests: runs[0].iter().map(|step| step.request.clone()).collect(),
            truth,
        })
    }

    pub fn entity_at(&self, url: &Url) -> Option<&str> {
        self.truth.entity_at(url)
    }

    pub fn outcome(&self, url: &Url) -> Outcome {
        let (reason, message) = ("not_recorded".to_owned(), "it was not recorded".to_owned());
        let missing = Outcome::Failed {
            reason,
            message,
            is_transient: false,
            is_outage: false,
            fault: Fault::NoPage,
            wall: None,
        };
        self.outcomes.get(url).cloned().unwrap_or(missing)
    }

    pub fn begin(
        &self,
        strategy: StrategyName,
        fitted: &Arc<Fitted>,
        example: Option<&Url>,
    ) -> SiteCrawl {
        let examples =
            Vec::from_iter(example.map(|url| Example { url: Some(url.clone()), html: None }));
        let plan = Plan {
            starts: vec![self.requests[0].url.clone()],
            runs: vec![Run::new(strategy)],
            wanted: Wanted { examples, language: None },
            ..Plan::default()
        };
        let bounds = plan.scope.sites(&plan.starts).expect("the scope has no patterns").remove(0);
        SiteCrawl::new(&plan.runs[0], &plan, &bounds, &self.goal, Leads::default(), fitted.clone())
    }

    /// Crawls as the engine would, with default flags.
    pub fn trial(&self, fitted: &Arc<Fitted>, example: Option<&Url>, max_pages: usize) -> Trial {
        let (mut site, mut urls) =
            (self.begin(StrategyName::Adaptive, fitted, example), Vec::new());
        let mut sitemaps =
            self.requests.iter().filter(|request| request.kind == Kind::Sitemap).cloned();
        let (mut fetched, mut to_90) = (FxHashSet::default(), None);
        while site.tally.requests < max_pages {
            let sitemap = (site.home().is_some() && site.tally.requests > site.sitemaps.requests)
                .then(|| sitemaps.next());
            let Some(request) =
                sitemap.flatten().or_else(|| site.next(true)).or_else(|| sitemaps.next())
            else {
                break;
            };
            let outcome = self.outcome(&request.url);
            site.record(&request, urls.len() as i64, &outcome);
            let is_page = matches!(outcome, Outcome::Page { .. });
            fetched.extend(self.entity_at(&request.url).filter(|_| is_page));
            to_90 = to_90
                .or((fetched.len() * 10 >= self.entities.len() * 9).then_some(site.tally.requests));
            urls.push((request.url, is_page));
        }
        let stop = if site.has_work() { Stop::MaxPages } else { Stop::Exhausted };
        let (summary, verdicts) = site.finish(stop);
        let (mut right, mut errors) = (FxHashSet::default(), Vec::new());
        for (url, _) in verdicts
            .iter()
            .filter(|verdict| verdict.is_main)
            .map(|verdict| &urls[verdict.step as usize])
        {
            match self.entity_at(url) {
                None => errors.push(("no entity", url.clone())),
                Some(id) => errors.extend((!right.insert(id)).then(|| ("second row", url.clone()))),
            }
        }
        let accepted = FxHashSet::from_iter(
            verdicts.iter().filter_map(|verdict| self.entity_at(&urls[verdict.step as usize].0)),
        );
        for (url, id) in self
            .entities
            .iter()
            .filter_map(|url| Some((url, self.entity_at(url)?)))
            .filter(|(_, id)| !right.contains(id))
        {
            let why = if accepted.contains(id) {
                "merged"
            } else if fetched.contains(id) {
                "rejected"
            } else {
                "not requested"
            };
            errors.push((why, url.clone()));
        }
        let share = |whole: usize| right.len() as f64 / whole.max(1) as f64;
        Trial {
            precision: share(summary.entities),
            recall: share(self.entities.len()),
            fetched: fetched.len(),
            to_90,
            errors,
            summary,
        }
    }
}
