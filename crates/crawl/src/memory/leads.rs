//! What a later visit asks for before its strategy has a say.
//!
//! First come the listing pages. Then the known entities, linked or not, take turns
//! with new links that stand where theirs do, so that a budget serves both.

use std::collections::VecDeque;

use garimpo_base::hash::hash;
use rustc_hash::FxHashSet;
use url::Url;

use super::Past;
use crate::graph::{Graph, LinkId, PatternId, State};
use crate::sighting::Sighting;
use crate::{address, entity_id};

/// When the last known entities fail to show, this many in a row, the site may have gone down.
const LOSSES_TO_DOUBT: usize = 3;

pub enum Lead {
    /// With its depth. No guard holds it.
    Remembered(Url, u32),
    /// Looks like a new entity.
    Fresh(LinkId),
    /// An entity that this visit has read, to ask for again.
    Control(LinkId),
}

#[derive(Default)]
pub struct Leads {
    site: String,
    indexes: VecDeque<(Url, u32)>,
    known: VecDeque<(Url, u32)>,
    fresh: VecDeque<LinkId>,
    is_turn_of_fresh: bool,
    /// Hashes of URLs, and of the entities' URL patterns.
    index_urls: FxHashSet<u64>,
    entity_urls: FxHashSet<u64>,
    entity_patterns: FxHashSet<u64>,
    /// Hashes of the ids of the pages that earlier visits read.
    read: FxHashSet<u64>,
    /// Where on its pages the site links to known entities.
    spots: FxHashSet<(u64, PatternId)>,
    considered: FxHashSet<LinkId>,
    /// The latest entity read, and the known ones asked for since.
    witness: Option<LinkId>,
    losses: usize,
}

impl Leads {
    pub fn new(site: &str, past: Past) -> Self {
        let mut listed = Vec::from_iter(past.entities.into_iter().filter(|e| e.is_listed()));
        // Those unseen for longest go first, so that visits with a small budget cover all in turn.
        listed.sort_by_key(|entity| entity.visit);
        Self {
            site: site.to_owned(),
            index_urls: past.indexes.iter().map(|(url, _)| hash(url.as_str())).collect(),
            entity_urls: listed.iter().map(|entity| hash(entity.url.as_str())).collect(),
            entity_patterns: listed.iter().map(|e| hash(address::pattern(&e.url))).collect(),
            read: past.pages.keys().map(hash).collect(),
            indexes: past.indexes.into(),
            known: listed.into_iter().map(|entity| (entity.url, entity.depth)).collect(),
            ..Self::default()
        }
    }

    pub fn remembers(&self, url: &Url) -> bool {
        let key = hash(url.as_str());
        self.entity_urls.contains(&key) || self.index_urls.contains(&key)
    }

    pub fn take_next(&mut self) -> Option<Lead> {
        let remembered = |(url, depth): (Url, u32)| Lead::Remembered(url, depth.max(1));
        if let Some(index) = self.indexes.pop_front() {
            return Some(remembered(index));
        }
        if self.known.is_empty() && self.losses >= LOSSES_TO_DOUBT {
            self.losses = 0;
            if let Some(witness) = self.witness.take() {
                return Some(Lead::Control(witness));
            }
        }
        self.is_turn_of_fresh = !self.is_turn_of_fresh && !self.fresh.is_empty();
        if self.is_turn_of_fresh || self.known.is_empty() {
            return self.fresh.pop_front().map(Lead::Fresh);
        }
        self.known.pop_front().map(remembered)
    }

    /// Takes note of a first request for a link, whatever comes of it.
    pub fn note_request(&mut self, url: &Url) {
        self.losses += usize::from(self.entity_urls.contains(&hash(url.as_str())));
    }

    pub fn note_entity(&mut self, link: LinkId) {
        (self.witness, self.losses) = (Some(link), 0);
    }

    pub fn note_links(&mut self, graph: &Graph, links: &[(LinkId, &Sighting)]) {
        if self.entity_urls.is_empty() {
            return;
        }
        let spot =
            |(id, sighting): &(LinkId, &Sighting)| (sighting.place, graph.links[*id].pattern);
        let known = links.iter().filter(|(_, s)| self.entity_urls.contains(&hash(s.url.as_str())));
        self.spots.extend(known.map(spot));
        for link in links {
            if self.spots.contains(&spot(link)) {
                self.consider(graph, link.0);
            }
        }
    }

    pub fn note_sitemap_link(&mut self, graph: &Graph, link: LinkId) {
        if self.entity_patterns.contains(&hash(&graph.patterns[graph.links[link].pattern])) {
            self.consider(graph, link);
        }
    }

    fn consider(&mut self, graph: &Graph, id: LinkId) {
        let link = &graph.links[id];
        if link.state == State::Waiting
            && self.considered.insert(id)
            && !self.remembers(&link.url)
            && !self.read.contains(&hash(entity_id(&self.site, &link.url)))
        {
            self.fresh.push_back(id);
        }
    }
}
