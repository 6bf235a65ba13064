//! A link takes its page's similarity.

use std::sync::Arc;

use super::super::graph::{Graph, LinkId};
use super::{BestFirst, Event, Strategy};
use crate::crawl::Run;
use crate::topic::Profile;

pub struct Soares(BestFirst);

impl Soares {
    pub fn new(_: Arc<Profile>, _: &Run) -> Self {
        Self(BestFirst::default())
    }
}

impl Strategy for Soares {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        if let Event::Offer(link) = *event {
            let source = graph.links[link].source;
            self.0.push(link, source.map_or(1.0, |page| graph.pages[page].probability));
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        self.0.pop()
    }
}
