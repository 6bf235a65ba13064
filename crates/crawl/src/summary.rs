//! What one run did on one site, as `summary.json` gives it.

use std::collections::BTreeMap;

use garimpo_base::named_enum;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::graph::Hold;

named_enum! {
    /// Why the crawl of a site ended.
    pub enum Stop("stop") {
        /// No link was left that might lead to a new entity.
        Exhausted = "exhausted",
        /// The site's cap on requests was reached.
        MaxPages = "max_pages",
        /// The cap over all sites was reached.
        MaxTotal = "max_total",
        /// The site's time was up.
        MaxTime = "max_time",
        /// Too many requests in a row gave no new entity.
        DriedUp = "dried_up",
        /// No start URL gave a page.
        Unreachable = "unreachable",
        /// The server gave pages, and then stopped answering.
        ServerDown = "server_down",
        /// It was cancelled.
        Interrupted = "interrupted",
    }
}

named_enum! {
    /// Whether a crawl has every entity of a site.
    pub enum Coverage("coverage") {
        /// There is evidence that it has, and no doubt.
        Complete = "complete",
        /// There is evidence that it has not.
        Partial = "partial",
        /// There is evidence for neither.
        Unknown = "unknown",
    }
}

/// A reason to think that a site's table lacks rows, or has the wrong ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Doubt {
    /// Such as `blocked` or `stated_total`; the manual lists them.
    pub kind: String,
    /// The cause, then the remedy.
    pub message: String,
    /// A page that shows the cause.
    pub url: String,
}

impl Doubt {
    /// Whether its cause may be gone if the site is crawled afresh.
    pub fn may_pass(&self) -> bool {
        ["vanished", "blocked", "challenge", "parked", "failures", "sitemap"].contains(&&*self.kind)
    }
}

fn unknown() -> Coverage {
    Coverage::Unknown
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SiteSummary {
    pub site: String,
    pub run: String,
    pub strategy: super::StrategyName,
    /// Page requests, with redirects, failures and retries.
    pub requests: usize,
    pub entities: usize,
    pub harvest_ratio: f64,
    pub stopped: Stop,
    /// What went wrong, when the site was unreachable or went down.
    pub problem: Option<String>,
    pub pages: usize,
    /// Pages that showed an entity that another page had shown.
    pub copies: usize,
    pub sitemap_requests: usize,
    /// Clicks and scrolls in the browser.
    pub script_steps: usize,
    /// Pages that seemed to need scripts, and were not rendered.
    pub pages_needing_scripts: usize,
    /// The first reason why the browser failed.
    pub render_problem: Option<String>,
    /// Distinct links that were not requested, by reason.
    pub drops: BTreeMap<String, usize>,
    /// Requests that gave no page, by reason.
    pub failures: BTreeMap<String, usize>,
    pub unvisited: usize,
    pub estimated_missing: usize,
    /// The least and the most that are likely; there is no most if nothing bounds the stock.
    #[serde(default)]
    pub estimated_missing_range: (usize, Option<usize>),
    #[serde(default = "unknown")]
    pub coverage: Coverage,
    /// Why it is `complete`.
    #[serde(default)]
    pub evidence: Option<String>,
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// Those with most entities first.
    pub patterns: Vec<PatternYield>,
    /// For the comparison with the last visit. It is no part of `summary.json`.
    #[serde(default, skip_serializing_if = "Losses::is_empty")]
    pub losses: Losses,
}

/// What speaks against believing that the known entities which a visit did not find are gone.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Losses {
    /// The visit ended before all were asked for a second time, with the site up.
    pub is_unchecked: bool,
    /// Those that a list still links to.
    pub listed: Vec<url::Url>,
}

impl Losses {
    fn is_empty(&self) -> bool {
        !self.is_unchecked && self.listed.is_empty()
    }
}

impl SiteSummary {
    /// Whether `--exhaustive` would have requested more.
    pub fn has_spared_links(&self) -> bool {
        [Hold::Duplicate, Hold::Fruitless]
            .iter()
            .any(|reason| self.drops.contains_key(reason.name()))
    }

    /// For a run that was cut off before it could sum the site up.
    pub(super) fn unfinished(site: &str, run: &Run) -> Self {
        Self {
            site: site.to_owned(),
            run: run.name.clone(),
            strategy: run.strategy,
            requests: 0,
            entities: 0,
            harvest_ratio: 0.0,
            stopped: Stop::Interrupted,
            problem: None,
            pages: 0,
            copies: 0,
            sitemap_requests: 0,
            script_steps: 0,
            pages_needing_scripts: 0,
            render_problem: None,
            drops: BTreeMap::new(),
            failures: BTreeMap::new(),
            unvisited: 0,
            estimated_missing: 0,
            estimated_missing_range: (0, None),
            coverage: Coverage::Unknown,
            evidence: None,
            doubts: Vec::new(),
            patterns: Vec::new(),
            losses: Losses::default(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PatternYield {
    pub pattern: String,
    pub requested: usize,
    pub entities: usize,
    /// Entities whose link was first seen on a page of this pattern.
    pub revealed: usize,
    pub unvisited: usize,
}
