//! Breadth-first: the baseline.

use super::{BestFirst, Event, Strategy};
use crate::crawl::graph::{Graph, LinkId};

#[derive(Default)]
pub struct Bfs(BestFirst);

impl Strategy for Bfs {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        if let Event::Offer(link) = *event {
            self.0.push(link, -f64::from(graph.links[link].depth));
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        self.0.pop()
    }
}
