//! One run on one site, with no I/O: it gives requests and is given their outcomes.
//!
//! Giving it the stored outcomes again brings it back to where it was, with all that it had learned.

mod choosing;
mod learning;

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use url::Url;

use super::graph::{Graph, LinkId, PageId, State};
use super::guard::Guards;
use super::scope::Bounds;
use super::sitemaps::Sitemaps;
use super::spread::Spread;
use super::verdict::{Verdicts, entity_id};
use super::{Goal, Run, SiteSummary, Stop, coverage, strategy};
use crate::memory::Leads;
use crate::steering::Strategy;
use crate::step::Verdict;

/// What has happened so far, for the limits and the summary.
#[derive(Debug, Default)]
pub struct Tally {
    pub requests: usize,
    pub script_steps: usize,
    pub entities: usize,
    /// Requests since the last new entity.
    pub misses: usize,
    /// Requests in a row that the server did not answer.
    pub outage: usize,
    needing_scripts: usize,
    last_problem: Option<String>,
    drops: BTreeMap<String, usize>,
    failures: BTreeMap<String, usize>,
}

impl Tally {
    /// What counts against the cap on pages.
    pub fn used(&self) -> usize {
        self.requests + self.script_steps
    }
}

pub struct SiteCrawl {
    run: Run,
    bounds: Bounds,
    graph: Graph,
    strategy: Box<dyn Strategy>,
    guards: Option<Guards>,
    verdicts: Verdicts,
    /// Start URLs, redirects and retries, each with its attempt. They go before the strategy's choice.
    urgent: VecDeque<(LinkId, u32)>,
    /// What earlier visits taught. It goes next.
    leads: Leads,
    held: Vec<LinkId>,
    /// Held links that were freed, and are held again only on proof.
    freed: FxHashSet<LinkId>,
    refused: FxHashSet<u64>,
    /// Links whose redirect may be tried again, because a cookie has been set since.
    cookie_gates: FxHashSet<LinkId>,
    /// Only in a topic crawl, whose "site" is all the web.
    pub spread: Option<Spread>,
    pub sitemaps: Sitemaps,
    pub tally: Tally,
}

impl SiteCrawl {
    pub fn new(run: &Run, bounds: &Bounds, goal: &Goal, leads: Leads) -> Self {
        let mut spread = goal.is_topic().then(Spread::default);
        if let Some(spread) = &mut spread {
            bounds.starts.iter().for_each(|url| spread.add(url));
        }
        let mut graph = Graph::default();
        let starts = bounds
            .starts
            .iter()
            .map(|url| graph.find(url).unwrap_or_else(|| graph.add(url.clone(), None, 0)));
        Self {
            urgent: starts.map(|link| (link, 0)).collect(),
            run: run.clone(),
            bounds: bounds.clone(),
            graph,
            strategy: strategy::new(run, &bounds.name, goal),
            guards: run.guards.then(Guards::default),
            verdicts: Verdicts::new(run, goal.model().map(|model| model.page_threshold())),
            leads,
            held: Vec::new(),
            freed: FxHashSet::default(),
            refused: FxHashSet::default(),
            cookie_gates: FxHashSet::default(),
            spread,
            sitemaps: Sitemaps::default(),
            tally: Tally::default(),
        }
    }

    /// The URL of the first page read: the start URL, after its redirects.
    pub fn home(&self) -> Option<&Url> {
        (!self.graph.pages.is_empty()).then(|| &self.graph.link_of(0).url)
    }

    /// The summary, and the final verdict on each page that shows an entity.
    pub fn finish(mut self, stop: Stop) -> (SiteSummary, Vec<Verdict>) {
        let groups = self.verdicts.entities(&mut self.graph);
        let (graph, mut tally) = (&self.graph, self.tally);
        let mut verdicts = Vec::new();
        for group in &groups {
            let entity = entity_id(&self.bounds.name, &graph.link_of(group[0]).url);
            verdicts.extend(group.iter().map(|&page| Verdict {
                step: graph.pages[page].step,
                entity: entity.clone(),
                probability: graph.pages[page].probability,
                is_main: page == group[0],
            }));
        }
        for link in &graph.links {
            if let State::Held(reason) = link.state {
                count(&mut tally.drops, reason);
            }
        }
        let entities: Vec<PageId> = groups.iter().map(|group| group[0]).collect();
        let coverage = coverage::of(graph, &entities);
        let is_dead = graph.pages.is_empty() && tally.last_problem.is_some();
        let stopped = match stop {
            Stop::Exhausted | Stop::ServerDown | Stop::MaxPages if is_dead => Stop::Unreachable,
            stop => stop,
        };
        let summary = SiteSummary {
            site: self.bounds.name,
            run: self.run.name,
            strategy: self.run.strategy,
            requests: tally.requests,
            entities: entities.len(),
            harvest_ratio: entities.len() as f64 / tally.requests.max(1) as f64,
            stopped,
            problem: tally
                .last_problem
                .filter(|_| matches!(stopped, Stop::Unreachable | Stop::ServerDown)),
            pages: graph.pages.len(),
            copies: verdicts.len() - entities.len(),
            sitemap_requests: self.sitemaps.requests,
            script_steps: tally.script_steps,
            pages_needing_scripts: tally.needing_scripts,
            render_problem: None,
            drops: tally.drops,
            failures: tally.failures,
            unvisited: coverage.unvisited,
            estimated_missing: coverage.estimated_missing,
            patterns: coverage.patterns,
        };
        (summary, verdicts)
    }
}

fn count(counts: &mut BTreeMap<String, usize>, reason: &str) {
    *counts.entry(reason.to_owned()).or_default() += 1;
}
