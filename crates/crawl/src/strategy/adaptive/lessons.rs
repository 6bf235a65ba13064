//! What the site has taught so far, and what a link is worth by it.

use std::collections::VecDeque;
use std::ops::Range;

use super::beliefs::Beliefs;
use super::candidate::{Candidate, Promise, View};
use super::cues::Cues;
use crate::graph::{Graph, LinkId, PageId, State};
use crate::odds::{logit, sigmoid};
use crate::recent::Recent;

/// Requests that the beliefs are taught again when they are rebuilt.
const MAX_HISTORY: usize = 2_000;
/// They are rebuilt each time the requests have grown by one part in this many.
const REBUILD_STEP: usize = 16;
/// A page that is first to show this many entities counts as half a listing page.
const HALF_A_LISTING: f64 = 2.0;
/// An index only shows where entities are, so the best is worth a little less than one in sight.
const INDEX_WORTH: f64 = 0.9;

pub type Candidates = [Option<Box<Candidate>>];

pub struct Lessons {
    learns: bool,
    seeks_indexes: bool,
    detail: Beliefs,
    listing: Beliefs,
    /// The latest requests, each with its page, and the one before those.
    history: VecDeque<(LinkId, Option<PageId>)>,
    requests: usize,
    rebuilt_at: usize,
    /// For each page, the links that it was first to show, and how far that makes it a listing page.
    pages: Vec<(Range<u32>, f64)>,
    entity_folders: Recent<u64, ()>,
    /// Each entity's path and number, with the shape of its URL.
    entity_kin: Recent<u64, u32>,
}

impl Lessons {
    pub fn new(learns: bool, seeks_indexes: bool) -> Self {
        let (history, pages, entity_folders, entity_kin) = Default::default();
        // Indexes are used up, so what was learned of them fades faster.
        let (detail, listing) = (Beliefs::new(0.95), Beliefs::new(0.8));
        Self {
            learns,
            seeks_indexes,
            detail,
            listing,
            history,
            requests: 0,
            rebuilt_at: 0,
            pages,
            entity_folders,
            entity_kin,
        }
    }

    pub fn worth(&self, link: &Candidate, view: &View) -> f64 {
        let Promise { detail, listing } = self.odds(link, view);
        // Hope, and more of it for a kind of link that is untried.
        let listing = sigmoid(listing + 1.0 + 0.5 * self.listing.doubt(link.traits(view)).sqrt());
        let detail = sigmoid(detail);
        if self.seeks_indexes {
            detail + (1.0 - 0.7 * detail) * INDEX_WORTH * listing
        } else {
            detail
        }
    }

    fn odds(&self, link: &Candidate, view: &View) -> Promise {
        let Promise { detail, listing } = self.prior(link, view);
        Promise {
            detail: detail + self.detail.shift(link.traits(view)),
            listing: listing + self.listing.shift(link.traits(view)),
        }
    }

    /// A link's promise, in the light of the entities found and of the page whose pager it is on.
    fn prior(&self, link: &Candidate, view: &View) -> Promise {
        let Promise { mut detail, mut listing } = link.promise(view);
        if link
            .kin
            .iter()
            .filter_map(|key| self.entity_kin.get(key))
            .any(|shape| *shape != link.shape())
        {
            detail -= 3.0;
        }
        if let Some(page) = view.follows {
            let listed = self.pages.get(page).map_or(0.0, |(_, listed)| *listed);
            listing = 0.2 * listing + logit(listed.max(0.1)) + 1.5;
        } else if self.entity_folders.get(&link.folder).is_some() {
            listing += 2.0;
        }
        Promise { detail, listing }
    }

    /// Learns from a request, and tells whether it went otherwise than expected or listed many entities.
    pub fn learn(
        &mut self,
        graph: &Graph,
        links: &Candidates,
        chosen: LinkId,
        page: Option<PageId>,
    ) -> bool {
        let link = links.get(chosen).and_then(Option::as_ref);
        let expected = link.map_or(0.0, |link| sigmoid(self.odds(link, &link.view).detail));
        if let Some(page) = page {
            let first_new = graph
                .links
                .iter()
                .rposition(|link| link.source.get() != Some(page))
                .map_or(0, |at| at + 1);
            self.pages.push((first_new as u32..graph.links.len() as u32, 0.0));
        }
        let entity = page.filter(|&page| graph.is_new_entity(page));
        if let Some((page, link)) = entity.zip(link) {
            let Cues { mut folders, id, .. } = Cues::of(&graph.text(graph.link_of(page)));
            for key in folders.pop().into_iter().chain(id).filter(|key| *key != 0) {
                self.entity_kin.entry(key).or_insert(link.shape());
            }
            folders.iter().skip(1).for_each(|folder| _ = self.entity_folders.insert(*folder));
        }
        if self.history.len() > MAX_HISTORY {
            self.history.pop_front();
        }
        self.history.push_back((chosen, page));
        self.requests += 1;
        if self.learns && (self.requests - self.rebuilt_at) * REBUILD_STEP > self.requests {
            self.rebuild(graph, links);
        } else {
            self.learn_gift(graph, links, (chosen, page));
            self.learn_listing(graph, links, (chosen, page));
        }
        (gain(graph, page) - expected).abs() > 0.3
            || entity.is_none() && page.is_some_and(|page| self.pages[page].1 > 0.2)
    }

    /// The link of the request that has just become too old to be learned from again.
    pub fn forgotten(&self) -> Option<LinkId> {
        (self.history.len() > MAX_HISTORY).then(|| self.history[0].0)
    }

    /// Early on, revised verdicts cannot wait for the next rebuilding.
    pub fn revise(&mut self, graph: &Graph, links: &Candidates) {
        if self.learns && self.history.len() < MAX_HISTORY {
            self.rebuild(graph, links);
        }
    }

    /// Learns again from the start: verdicts change, and so does the worth of what a page listed.
    fn rebuild(&mut self, graph: &Graph, links: &Candidates) {
        self.rebuilt_at = self.requests;
        let recent = self.history.len().saturating_sub(MAX_HISTORY)..self.history.len();
        self.detail.forget();
        recent.clone().for_each(|at| self.learn_gift(graph, links, self.history[at]));
        self.listing.forget();
        recent.for_each(|at| self.learn_listing(graph, links, self.history[at]));
    }

    fn learn_gift(
        &mut self,
        graph: &Graph,
        links: &Candidates,
        (id, page): (LinkId, Option<PageId>),
    ) {
        if let Some(Some(link)) = links.get(id).filter(|_| self.learns) {
            self.detail.learn(
                self.prior(link, &link.view).detail,
                link.traits(&link.view),
                gain(graph, page),
            );
        }
    }

    fn learn_listing(
        &mut self,
        graph: &Graph,
        links: &Candidates,
        (id, page): (LinkId, Option<PageId>),
    ) {
        let listed = page.map_or(0.0, |page| {
            self.pages[page].1 = self.listed(graph, links, page);
            self.pages[page].1
        });
        // That an advert shows no others says nothing about the indexes that look like it.
        let is_entity = page.is_some_and(|page| graph.is_new_entity(page));
        if let Some(Some(link)) = links.get(id).filter(|_| self.learns && !is_entity) {
            self.listing.learn(
                self.prior(link, &link.view).listing,
                link.traits(&link.view),
                listed,
            );
        }
    }

    /// From 0 to 1, by what is now known of the links that the page was first to show. Chances are
    /// squared, so that fifty doubtful links do not pass for two entities.
    fn listed(&self, graph: &Graph, links: &Candidates, page: PageId) -> f64 {
        let (mut entities, mut indexes) = (0.0, 0.0);
        for id in self.pages[page].0.clone().map(|id| id as LinkId) {
            match links.get(id) {
                Some(Some(link)) if graph.links[id].state == State::Waiting => {
                    let Promise { detail, listing } = self.odds(link, &link.view);
                    entities += sigmoid(detail).powi(2);
                    indexes +=
                        if link.view.follows.is_none() { sigmoid(listing).powi(2) } else { 0.0 };
                }
                _ => entities += gain(graph, graph.links[id].page.get()).powi(2),
            }
        }
        let total = entities + f64::min(indexes, 3.0);
        total / (total + HALF_A_LISTING)
    }
}

/// What a request earns its link, from 0 to 1. A copy or a failure earns nothing.
fn gain(graph: &Graph, page: Option<PageId>) -> f64 {
    let original =
        page.filter(|&page| graph.pages[page].original == page || graph.is_new_entity(page));
    original.map_or(0.0, |page| sigmoid(1.5 * logit(graph.pages[page].probability) - 0.5))
}
