//! Changing focus, around any strategy: when entities stop coming, follow only links found on
//! entity pages, which leads out of endless index pages.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::graph::{Graph, LinkId};
use crate::steering::{Event, Strategy};

/// Requests in a row without an entity after which a site that has given one switches.
const PATIENCE: usize = 50;

pub struct ChangingFocus {
    inner: Box<dyn Strategy>,
    /// Requests since the last entity; `None` until there is one, and after parked links return.
    misses: Option<usize>,
    is_focused: bool,
    on_entity_pages: FxHashSet<LinkId>,
    parked: BTreeSet<LinkId>,
}

impl ChangingFocus {
    pub fn new(inner: Box<dyn Strategy>) -> Self {
        let (on_entity_pages, parked) = Default::default();
        Self { inner, misses: None, is_focused: false, on_entity_pages, parked }
    }
}

impl Strategy for ChangingFocus {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        self.inner.observe(graph, event);
        match *event {
            Event::Page { page, links, .. } if graph.pages[page].is_entity => {
                self.misses = Some(0);
                for &(link, _) in links {
                    self.on_entity_pages.insert(link);
                    if self.parked.remove(&link) {
                        self.inner.observe(graph, &Event::Offer(link));
                    }
                }
            }
            Event::Page { .. } | Event::Data { .. } | Event::Failure(_) => {
                self.misses = self.misses.map(|misses| misses + 1);
                self.is_focused |= self.misses >= Some(PATIENCE);
            }
            Event::Offer(_) | Event::Revision => {}
        }
    }

    fn next(&mut self, graph: &Graph) -> Option<LinkId> {
        while let Some(link) = self.inner.next(graph) {
            if !self.is_focused || self.on_entity_pages.contains(&link) {
                return Some(link);
            }
            self.parked.insert(link);
        }
        if self.is_focused {
            (self.is_focused, self.misses) = (false, None);
        }
        for link in std::mem::take(&mut self.parked) {
            self.inner.observe(graph, &Event::Offer(link));
        }
        self.inner.next(graph)
    }
}
