//! The one way in which a crawl for entities ends, whoever ran it.

use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result};
use garimpo_crawl::measures::{Comparison, Measures, Pooled};
use garimpo_crawl::{Coverage, Crawl, Doubt, Stop, write_warc};
use garimpo_report::changes;
use garimpo_report::crawl::{self as report, Published};

use super::{Change, Entity};
use crate::api::Job;

/// Above this, the table by site is left to the report.
const ROWS_SUMMARISED: usize = 40;

/// What a crawl found. Its folder has all the files of `toolkit crawl`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// The lines of `entities.jsonl`.
    pub entities: Vec<Entity>,
    /// Page requests over all sites, without the baseline's.
    pub requests: usize,
    /// What to know before trusting the crawl, such as a site that did not answer.
    pub warnings: Vec<String>,
    /// The path of `report.html`.
    pub report: PathBuf,
    /// In the order of the start URLs.
    pub sites: Vec<Site>,
    /// The crawl's own strategy, then those compared with it.
    pub strategies: Vec<StrategyTotals>,
    /// The lines of `changes.jsonl`; `None` unless this is a refresh that has ended.
    pub changes: Option<Vec<Change>>,
    /// It was cancelled, so it is incomplete. The same job again resumes it.
    pub was_interrupted: bool,
    /// The tables or the line that `toolkit crawl` prints.
    pub summary: String,
    /// Whether the sites are complete, as the last line that `toolkit crawl` prints.
    pub coverage: String,
}

/// How the crawl of one site went.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// Its registrable domain; for an IP address or localhost, the host and port.
    pub name: String,
    /// Page requests, with redirects, failures and retries.
    pub requests: usize,
    /// Its rows among the entities.
    pub entities: usize,
    /// Whether it has every entity.
    pub coverage: Coverage,
    /// Why it may not.
    pub doubts: Vec<Doubt>,
    /// How many entities it probably lacks.
    pub estimated_missing: usize,
    /// The least and the most that are likely. There is no most if nothing bounds the stock.
    pub estimated_missing_range: (usize, Option<usize>),
    /// Why its crawl ended.
    pub stopped: Stop,
    /// Why [`Found::check`] fails on it.
    pub alarm: Option<String>,
}

/// One strategy over all sites. With true labels the figures rest on those, else on the model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StrategyTotals {
    /// The strategy's name, or `baseline`.
    pub name: String,
    /// Page requests.
    pub requests: usize,
    /// Distinct entities reported.
    pub entities: usize,
    /// Distinct entities for each request.
    pub harvest_ratio: f64,
    /// Requests until half of each site's entities were found; `None` if it fell short on a site.
    pub requests_to_50: Option<usize>,
    /// The same for 90%.
    pub requests_to_90: Option<usize>,
    /// Of the entities reported; `None` without true labels.
    pub precision: Option<f64>,
    /// Of the entities reported; `None` without true labels.
    pub recall: Option<f64>,
}

impl Found {
    /// Reads the finished crawl in `folder`, and writes its files again. It requests nothing.
    pub fn open(folder: impl AsRef<Path>) -> Job<Self> {
        let folder = folder.as_ref().to_owned();
        Job::new("read crawl", move |progress| {
            let crawl = Crawl::open(&folder)?;
            if crawl.is_topic()? {
                return Err(Error::in_file(
                    &folder,
                    "holds a topic crawl, and --check is for entities",
                ));
            }
            if crawl.store.latest_visit()?.is_open {
                return Err(unfinished());
            }
            Self::publish(&crawl, true, progress)
        })
    }

    /// Fails with [`Error::CheckFailed`] if a site is dead, refused or failed many requests or gave no
    /// entity, or if its entities or filled fields fell by half.
    pub fn check(&self) -> Result<()> {
        if self.was_interrupted {
            return Err(unfinished());
        }
        let line = |site: &Site| Some(format!("{}: {}", site.name, site.alarm.as_ref()?));
        let problems = Vec::from_iter(self.sites.iter().filter_map(line));
        if problems.is_empty() {
            return Ok(());
        }
        let summary = format!("check failed on {} of {} sites", problems.len(), self.sites.len());
        Err(Error::CheckFailed { summary, problems })
    }

    /// Writes the files of a crawl that has stopped, and closes its visit unless it was cut off.
    pub(crate) fn finish(
        crawl: &Crawl,
        warc: bool,
        keeps_entities: bool,
        progress: &Progress,
    ) -> Result<Self> {
        if warc {
            write_warc(&crawl.store)?;
        }
        let found = Self::publish(crawl, keeps_entities, progress)?;
        if !found.was_interrupted {
            let is_refresh = found.changes.is_some();
            let failed = found
                .sites
                .iter()
                .filter(|site| is_refresh && site.doubts.iter().any(Doubt::may_pass));
            crawl.store.close_visit(&Vec::from_iter(failed.map(|site| &*site.name)))?;
        }
        if found.sites.iter().all(|site| site.stopped == Stop::Unreachable) {
            return Err(Error::Unreachable { problems: found.warnings });
        }
        Ok(found)
    }

    fn publish(crawl: &Crawl, keeps_entities: bool, progress: &Progress) -> Result<Self> {
        // A cancelled crawl still gets its files.
        progress.uncancelled().step("writing the files", 0, 1)?;
        let mut entities = Vec::new();
        let Published { comparison, overview, report } =
            report::publish(crawl, &mut |site, entity| {
                entities.extend(keeps_entities.then(|| Entity::of(site, entity)));
            })?;
        let was_interrupted = crawl.was_interrupted();
        let has_changes = overview.visit.is_refresh && !was_interrupted;
        let sites = comparison.of_run(0).zip(&overview.sites);
        let sites = sites.map(|(Measures { summary, .. }, health)| Site {
            name: summary.site.clone(),
            requests: summary.requests,
            entities: health.entities,
            coverage: summary.coverage,
            doubts: summary.doubts.clone(),
            estimated_missing: summary.estimated_missing,
            estimated_missing_range: summary.estimated_missing_range,
            stopped: summary.stopped,
            alarm: health.alarm.clone(),
        });
        let runs = 0..comparison.runs.len();
        Ok(Self {
            entities,
            requests: comparison.pooled(0).requests,
            warnings: [report::warnings(&comparison), changes::caveats(&overview)].concat(),
            report,
            sites: sites.collect(),
            strategies: runs.map(|run| StrategyTotals::of(comparison.pooled(run))).collect(),
            was_interrupted,
            coverage: garimpo_report::coverage::headline(&comparison),
            // A weekly job's log then names a site only if something is wrong with it.
            summary: if has_changes {
                changes::headline(&overview) + "\n"
            } else {
                tables(&comparison)
            },
            changes: has_changes.then(|| overview.changes.into_iter().map(Change::of).collect()),
        })
    }
}

impl StrategyTotals {
    fn of(pooled: Pooled) -> Self {
        Self {
            name: pooled.run,
            requests: pooled.requests,
            entities: pooled.entities,
            harvest_ratio: pooled.harvest_ratio,
            requests_to_50: pooled.requests_to_50,
            requests_to_90: pooled.requests_to_90,
            precision: pooled.precision,
            recall: pooled.recall,
        }
    }
}

fn unfinished() -> Error {
    let problem = "the last visit has not ended; run its command again to finish it";
    Error::CheckFailed { summary: "check failed".to_owned(), problems: vec![problem.to_owned()] }
}

fn tables(comparison: &Comparison) -> String {
    let by_site =
        Some(report::sites_table(comparison)).filter(|t| t.row_count() <= ROWS_SUMMARISED);
    let mut text = by_site.map(|table| table.terminal()).unwrap_or_default();
    if comparison.sites.len() > 1 {
        text += &format!("\n{}", report::runs_table(comparison).terminal());
    }
    text
}
