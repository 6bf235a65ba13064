//! What a run makes of a site when it ends.

use super::{SiteCrawl, count};
use crate::coverage::{self, Assessment, Facts};
use crate::graph::{Link, PageId, State};
use crate::step::Verdict;
use crate::stock::is_mapped;
use crate::summary::{Losses, SiteSummary, Stop};
use crate::verdict::entity_id;

/// A page with more text of its own is no empty frame for a list.
const BARE_BYTES: u32 = 600;
/// More are not looked into.
const MOST_SCRIPTED: usize = 500;

impl SiteCrawl {
    /// The summary, and the final verdict on each page that shows an entity.
    pub fn finish(mut self, stop: Stop) -> (SiteSummary, Vec<Verdict>) {
        // Their memory goes to the verdicts.
        self.guards = None;
        self.verdicts.revise(&mut self.graph);
        self.stock.revise(&self.graph);
        self.tally.entities = self.verdicts.count();
        if self.spread.is_none() {
            let scripted = std::mem::take(&mut self.notes.scripted).into_iter();
            self.notes.scripted = scripted
                .filter(|&page| !self.graph.pages[page].is_entity)
                .take(MOST_SCRIPTED)
                .filter(|&page| self.hides_list(page))
                .collect();
        }
        let (graph, groups) = (&self.graph, self.verdicts.entities(&self.graph, &self.languages));
        let mut verdicts = Vec::new();
        for group in &groups {
            let entity = entity_id(&self.bounds.name, &graph.page_url(group[0]));
            verdicts.extend(group.iter().map(|&page| Verdict {
                step: graph.pages[page].step,
                entity: entity.clone(),
                probability: graph.pages[page].probability,
                is_main: page == group[0],
            }));
        }
        for link in &graph.links {
            if let State::Held(reason) = link.state {
                count(&mut self.tally.drops, reason.name());
            }
        }
        let entities: Vec<PageId> = groups.iter().map(|group| group[0]).collect();
        let is_dead = graph.pages.is_empty() && self.tally.last_problem.is_some();
        let stopped = match stop {
            Stop::Exhausted | Stop::ServerDown | Stop::MaxPages if is_dead => Stop::Unreachable,
            stop => stop,
        };
        let problem = self
            .tally
            .last_problem
            .take()
            .filter(|_| matches!(stopped, Stop::Unreachable | Stop::ServerDown));
        // The web has no stock to cover.
        let assessment = if self.spread.is_some() {
            Assessment::none()
        } else {
            self.assess(&entities, stopped, problem.as_deref())
        };
        let losses = Losses { is_unchecked: self.recheck.is_open(), listed: self.still_listed() };
        let tally = self.tally;
        let summary = SiteSummary {
            site: self.bounds.name,
            run: self.run.name,
            strategy: self.run.strategy,
            requests: tally.requests,
            entities: entities.len(),
            harvest_ratio: entities.len() as f64 / tally.requests.max(1) as f64,
            stopped,
            problem,
            pages: graph.pages.len(),
            copies: verdicts.len() - entities.len(),
            sitemap_requests: self.sitemaps.requests,
            script_steps: tally.script_steps,
            pages_needing_scripts: self.notes.scripted.len(),
            render_problem: None,
            drops: tally.drops,
            failures: tally.failures,
            unvisited: graph.links.iter().filter(|link| link.state == State::Waiting).count(),
            estimated_missing: assessment.missing,
            estimated_missing_range: assessment.range,
            coverage: assessment.coverage,
            evidence: assessment.evidence,
            doubts: assessment.doubts,
            patterns: coverage::patterns(graph, &entities),
            losses,
        };
        (summary, verdicts)
    }

    /// Whether a page that seemed to need scripts may still hide a list.
    fn hides_list(&self, page: PageId) -> bool {
        let graph = &self.graph;
        let is_held_here = |link: &&Link| {
            link.source.get() == Some(page) && (link.shown.holder.is_some() || link.shown.is_form)
        };
        let shows_news = |at: PageId| {
            self.stock.is_listing(graph, at)
                && graph.pages[at]
                    .items
                    .iter()
                    .any(|&item| graph.links[item as usize].source.get() == Some(at))
        };
        let gave = |link: &Link| {
            link.page
                .get()
                .is_some_and(|at| graph.is_new_entity(at) || link.is_pager && shows_news(at))
        };
        let own = graph.chosen(page);
        if own.is_pager && (own.shown.holder.is_some() || own.shown.is_form) && shows_news(page) {
            return false;
        }
        let is_bare = self.verdicts.evidence.pages[page].own_bytes < BARE_BYTES;
        let is_in_menu =
            graph.link_of(page).depth <= 1 && graph.pages[page].items.len() < 3 && is_bare;
        let may_list = self.tally.entities == 0 || is_in_menu || self.stock.is_listing(graph, page);
        may_list && !graph.links.iter().filter(is_held_here).any(gave)
    }

    fn assess(&self, entities: &[PageId], stop: Stop, problem: Option<&str>) -> Assessment {
        let graph = &self.graph;
        coverage::assess(&Facts {
            graph,
            stock: &self.stock,
            evidence: &self.verdicts.evidence,
            sitemaps: &self.sitemaps,
            notes: &self.notes,
            start: &self.bounds.starts[0],
            stop,
            problem,
            entities,
            listings: (0..graph.pages.len())
                .filter(|&page| self.stock.is_listing(graph, page))
                .collect(),
            languages: &self.languages,
            is_mapped: self.sitemaps.failed.is_empty() && is_mapped(graph),
            is_duplicate: &|link| {
                self.thrift
                    .as_ref()
                    .is_some_and(|thrift| thrift.duplicate(self.known(), link).is_some())
            },
        })
    }
}
