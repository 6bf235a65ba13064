//! What a later visit asks for before its strategy has a say.
//!
//! First come the listing pages. Then the known entities, linked or not, take turns
//! with new links that stand where theirs do, so that a budget serves both.

use std::collections::VecDeque;

use garimpo_base::hash::hash;
use garimpo_page::Region;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{Gist, Past};
use crate::graph::{Graph, LinkId, PageId, PatternId, State};
use crate::sighting::Sighting;
use crate::{address, entity_id};

pub enum Lead {
    /// With its depth. No guard holds it.
    Remembered(Url, u32),
    /// Looks like a new entity.
    Fresh(LinkId),
}

#[derive(Default)]
pub struct Leads {
    site: String,
    indexes: VecDeque<(Url, u32)>,
    known: VecDeque<(Url, u32)>,
    fresh: VecDeque<LinkId>,
    is_turn_of_fresh: bool,
    /// By hashes of URLs, and of the entities' URL patterns.
    index_urls: FxHashSet<u64>,
    gists: FxHashMap<u64, Gist>,
    entity_patterns: FxHashSet<u64>,
    /// Hashes of the ids of the pages that earlier visits read.
    read: FxHashSet<u64>,
    /// Where on its pages the site links to known entities.
    spots: FxHashSet<(u64, PatternId)>,
    considered: FxHashSet<LinkId>,
    /// The known entities that a list still links to.
    listed: FxHashSet<LinkId>,
}

impl Leads {
    pub fn new(site: &str, past: Past) -> Self {
        let mut listed = Vec::from_iter(past.entities.into_iter().filter(|e| e.is_listed()));
        // Those unseen for longest go first, so that visits with a small budget cover all in turn.
        listed.sort_by_key(|entity| entity.visit);
        Self {
            site: site.to_owned(),
            index_urls: past.indexes.iter().map(|(url, _)| hash(url.as_str())).collect(),
            gists: listed.iter().map(|e| (hash(e.url.as_str()), e.gist.essence())).collect(),
            entity_patterns: listed.iter().map(|e| hash(address::pattern(&e.url))).collect(),
            read: past.pages.keys().map(hash).collect(),
            indexes: past.indexes.into(),
            known: listed.into_iter().map(|entity| (entity.url, entity.depth)).collect(),
            ..Self::default()
        }
    }

    pub fn remembers(&self, url: &Url) -> bool {
        self.gist_at(url).is_some() || self.index_urls.contains(&hash(url.as_str()))
    }

    /// What the known entity at this URL showed last.
    pub fn gist_at(&self, url: &Url) -> Option<&Gist> {
        (!self.gists.is_empty()).then(|| self.gists.get(&hash(url.as_str())))?
    }

    /// Hashes of the known entities' URLs.
    pub fn entity_urls(&self) -> FxHashSet<u64> {
        self.gists.keys().copied().collect()
    }

    pub fn is_listed(&self, link: LinkId) -> bool {
        self.listed.contains(&link)
    }

    pub fn take_next(&mut self) -> Option<Lead> {
        let remembered = |(url, depth): (Url, u32)| Lead::Remembered(url, depth.max(1));
        if let Some(index) = self.indexes.pop_front() {
            return Some(remembered(index));
        }
        self.is_turn_of_fresh = !self.is_turn_of_fresh && !self.fresh.is_empty();
        if self.is_turn_of_fresh || self.known.is_empty() {
            return self.fresh.pop_front().map(Lead::Fresh);
        }
        self.known.pop_front().map(remembered)
    }

    pub fn note_links(&mut self, graph: &Graph, page: PageId, links: &[(LinkId, &Sighting)]) {
        if self.gists.is_empty() {
            return;
        }
        let spot =
            |(id, sighting): &(LinkId, &Sighting)| (sighting.place, graph.links[*id].pattern);
        let known = Vec::from_iter(links.iter().filter(|(_, s)| self.gist_at(&s.url).is_some()));
        self.spots.extend(known.iter().copied().map(spot));
        let is_index = self.index_urls.contains(&hash(graph.page_url(page).as_str()));
        let in_list = known.iter().filter(|(_, sighting)| {
            sighting.region != Region::Boilerplate
                && (is_index || sighting.is_card() && !graph.pages[page].is_entity)
        });
        self.listed.extend(in_list.map(|(link, _)| *link));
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
        if graph.links[id].state != State::Waiting || !self.considered.insert(id) {
            return;
        }
        let url = graph.link_url(id);
        if !self.remembers(&url) && !self.read.contains(&hash(entity_id(&self.site, &url))) {
            self.fresh.push_back(id);
        }
    }
}
