//! A crawl as its store has it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use garimpo_base::{Error, Result};

use super::{Run, SiteSummary, Stop, Store};
use crate::step::Step;

/// A finished or interrupted crawl.
pub struct Crawl {
    pub store: Arc<Store>,
    pub runs: Vec<Run>,
    /// By site in the order given, then by run. A topic crawl has the one site `web`.
    pub summaries: Vec<Vec<SiteSummary>>,
}

impl Crawl {
    /// Opens the crawl in `folder`, for this process alone, and requests nothing.
    pub fn open(folder: &Path) -> Result<Self> {
        if !Store::is_in(folder) {
            return Err(no_crawl(folder));
        }
        Self::of(Arc::new(Store::open(folder)?))
    }

    /// The summaries are as the person's labels now leave them.
    pub fn of(store: Arc<Store>) -> Result<Self> {
        let (runs, sites): (Vec<Run>, Vec<String>) =
            store.get("runs")?.zip(store.get("sites")?).ok_or_else(|| no_crawl(store.folder()))?;
        let has_labels = store.has_labels()?;
        let summary = |site: &String, run: &Run| {
            let stored = store.summary(&run.name, site)?;
            let mut summary = stored.unwrap_or_else(|| SiteSummary::unfinished(site, run));
            if has_labels {
                count_entities(&mut summary, &store.page_steps(&run.name, site)?);
            }
            Ok(summary)
        };
        let summaries =
            sites.iter().map(|site| runs.iter().map(|run| summary(site, run)).collect());
        Ok(Self { summaries: summaries.collect::<Result<_>>()?, store, runs })
    }

    pub fn is_topic(&self) -> Result<bool> {
        let identity: Option<serde_json::Value> = self.store.get("crawl")?;
        Ok(identity.is_some_and(|identity| identity.get("topic").is_some()))
    }

    /// Where a run's files go.
    pub fn folder_of(&self, run: usize) -> PathBuf {
        let folder = self.store.folder();
        if run == 0 { folder.to_owned() } else { folder.join(&self.runs[run].name) }
    }

    pub fn was_interrupted(&self) -> bool {
        self.summaries.iter().flatten().any(|summary| summary.stopped == Stop::Interrupted)
    }
}

fn no_crawl(folder: &Path) -> Error {
    Error::in_file(folder, "holds no crawl; give the --out folder of `toolkit crawl`")
}

fn count_entities(summary: &mut SiteSummary, steps: &[Step]) {
    let verdicts = || steps.iter().filter_map(|step| step.verdict.as_ref());
    summary.entities = verdicts().filter(|verdict| verdict.is_main).count();
    summary.copies = verdicts().count() - summary.entities;
    summary.harvest_ratio = summary.entities as f64 / steps.len().max(1) as f64;
}
