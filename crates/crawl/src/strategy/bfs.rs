//! Breadth-first: the baseline.

use super::best_first::BestFirst;
use crate::graph::{Graph, LinkId};
use crate::steering::{Event, Strategy};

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
