//! Learns on each site which links lead to new detail pages, and which to listing pages.
//!
//! A link has traits: its URL pattern, its place in the page, its words. Two models start from what
//! the link promises, and learn a weight for each trait as pages arrive. Links that share pattern
//! and place wait in one pool, and choosing looks only at the head of each pool.

mod beliefs;
mod candidate;
mod cues;
mod lessons;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use garimpo_learn::model::Model;
use garimpo_page::Region;

use crate::Part;
use crate::graph::{Graph, LinkId, PageId, State};
use crate::odds::sigmoid;
use crate::sighting::Sighting;
use crate::steering::{Event, Strategy};
use candidate::{Candidate, Describer};
use lessons::Lessons;

/// Past this many pools, new links are pooled by their look alone.
const MAX_POOLS: usize = 1_000;
/// Links looked at, at the head of each pool.
const HEAD: usize = 24;
const MAX_PLAN: usize = 64;

pub struct Adaptive {
    describer: Describer,
    lessons: Lessons,
    candidates: Vec<Option<Box<Candidate>>>,
    /// Each pool's links, best promise first.
    pools: BTreeMap<u32, BTreeSet<(i32, LinkId)>>,
    /// The next choices, best last.
    plan: Vec<LinkId>,
    /// Requests in a row that went as expected.
    quiet: usize,
}

impl Adaptive {
    pub fn new(model: Arc<Model>, without: &[Part]) -> Self {
        let describer = Describer::new(model, without);
        let lessons = Lessons::new(describer.uses(Part::Learning), describer.uses(Part::Reveals));
        Self {
            describer,
            lessons,
            candidates: Vec::new(),
            pools: BTreeMap::new(),
            plan: Vec::new(),
            quiet: 0,
        }
    }

    /// Describes a link if it is new, and tells whether it was.
    fn introduce(&mut self, graph: &Graph, id: LinkId) -> bool {
        self.candidates.resize_with(self.candidates.len().max(id + 1), || None);
        let is_new = self.candidates[id].is_none();
        let link = &graph.links[id];
        self.candidates[id]
            .get_or_insert_with(|| self.describer.candidate(link, &graph.text(link)).into());
        is_new
    }

    /// Keeps whichever of a link's places is worth most.
    fn sight(&mut self, graph: &Graph, id: LinkId, sighting: &Sighting, page: PageId) {
        let is_new = self.introduce(graph, id);
        let Some(link) = &self.candidates[id] else { return };
        let is_in_menu = sighting.region == Region::Boilerplate && !sighting.is_pager;
        if !is_new && (!link.is_pooled || is_in_menu) {
            return;
        }
        let view = self.describer.view(link.shape(), sighting, page, self.pools.len() >= MAX_POOLS);
        let is_further_on_pager = view.follows.is_some() && link.view.follows.is_some();
        if is_new
            || is_further_on_pager
            || self.lessons.worth(link, &view) > self.lessons.worth(link, &link.view)
        {
            self.set_pooled(id, false);
            self.candidates[id].iter_mut().for_each(|link| link.view = view);
            self.set_pooled(id, !is_new);
        }
    }

    fn set_pooled(&mut self, id: LinkId, is_pooled: bool) {
        let Some(Some(link)) = self.candidates.get_mut(id) else { return };
        if std::mem::replace(&mut link.is_pooled, is_pooled) == is_pooled {
            return;
        }
        let promise = link.promise(&link.view);
        let entry = ((-1e6 * (sigmoid(promise.detail) + sigmoid(promise.listing))) as i32, id);
        let pool = self.pools.entry(link.pool()).or_default();
        if is_pooled {
            pool.insert(entry);
        } else if pool.remove(&entry) && pool.is_empty() {
            self.pools.remove(&link.pool());
        }
    }

    fn learn(&mut self, graph: &Graph, chosen: LinkId, page: Option<PageId>) {
        self.set_pooled(chosen, false);
        self.quiet += 1;
        if self.lessons.learn(graph, &self.candidates, chosen, page) {
            self.quiet = 0;
            self.plan.clear();
        }
        if let Some(old) = self.lessons.forgotten().and_then(|id| self.candidates.get_mut(id)) {
            old.take_if(|link| !link.is_pooled);
        }
    }

    /// Plans further ahead the longer things have gone as expected, which keeps choosing cheap.
    fn replan(&mut self) {
        let heads = self.pools.values().flat_map(|pool| pool.iter().take(HEAD));
        let worth = |id: LinkId| {
            self.candidates[id].as_ref().map(|link| (self.lessons.worth(link, &link.view), id))
        };
        let mut scored: Vec<_> = heads.filter_map(|&(_, id)| worth(id)).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored.truncate((1 + self.quiet / 8).min(MAX_PLAN));
        self.plan = scored.into_iter().rev().map(|(_, id)| id).collect();
    }
}

impl Strategy for Adaptive {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        match *event {
            Event::Page { chosen, page, links, .. } => {
                for &(id, sighting) in
                    links.iter().filter(|(id, _)| graph.links[*id].state == State::Waiting)
                {
                    self.sight(graph, id, sighting, page);
                }
                self.learn(graph, chosen, Some(page));
            }
            Event::Data { chosen, source, links } => {
                for &(id, sighting) in
                    links.iter().filter(|(id, _)| graph.links[*id].state == State::Waiting)
                {
                    self.sight(graph, id, sighting, source);
                }
                self.set_pooled(chosen, false);
                self.plan.clear();
            }
            Event::Failure(chosen) => self.learn(graph, chosen, None),
            Event::Offer(id) => {
                self.introduce(graph, id);
                self.set_pooled(id, true);
            }
            Event::Revision => {
                self.lessons.revise(graph, &self.candidates);
                self.plan.clear();
            }
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        if self.plan.is_empty() {
            self.replan();
        }
        let link = self.plan.pop()?;
        self.set_pooled(link, false);
        Some(link)
    }
}
