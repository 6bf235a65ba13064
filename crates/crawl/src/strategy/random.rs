//! Each link gets a random score.

use garimpo_base::seed::Rng;
use rand::Rng as _;

use super::best_first::BestFirst;
use crate::graph::{Graph, LinkId};
use crate::steering::{Event, Strategy};

pub struct Random {
    frontier: BestFirst,
    rng: Rng,
}

impl Random {
    pub fn new(rng: Rng) -> Self {
        Self { frontier: BestFirst::default(), rng }
    }
}

impl Strategy for Random {
    fn observe(&mut self, _: &Graph, event: &Event) {
        // Drawing here and not in `next` lets a resumed crawl repeat the draws.
        if let Event::Offer(link) = *event {
            self.frontier.push(link, self.rng.r#gen());
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        self.frontier.pop()
    }
}
