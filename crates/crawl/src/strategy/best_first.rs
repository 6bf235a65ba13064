use std::collections::BinaryHeap;

use crate::graph::LinkId;

/// Links by score, best first; among equals, the one found first.
#[derive(Default)]
pub struct BestFirst(BinaryHeap<(i64, std::cmp::Reverse<LinkId>)>);

impl BestFirst {
    pub fn push(&mut self, link: LinkId, score: f64) {
        self.0.push(((score * 1e9) as i64, std::cmp::Reverse(link)));
    }

    pub fn pop(&mut self) -> Option<LinkId> {
        self.0.pop().map(|(_, link)| link.0)
    }
}
