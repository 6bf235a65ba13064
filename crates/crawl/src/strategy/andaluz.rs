//! Andaluz (2016): best first, by the link classifier and Algorithm 1.

use std::sync::Arc;

use garimpo_base::seed::Rng;
use garimpo_learn::model::Model;
use rand::Rng as _;

use super::best_first::BestFirst;
use crate::graph::{Graph, LinkId};
use crate::penalties::Penalties;
use crate::steering::{Event, Strategy};

pub struct Andaluz {
    model: Arc<Model>,
    penalties: Penalties,
    frontier: BestFirst,
    rng: Rng,
}

impl Andaluz {
    pub fn new(model: Arc<Model>, penalties: Penalties, rng: Rng) -> Self {
        Self { model, penalties, frontier: BestFirst::default(), rng }
    }
}

impl Strategy for Andaluz {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        if let Event::Offer(id) = *event {
            let link = graph.text(&graph.links[id]);
            let probability = self.model.link_probability(&link.url, &link.anchor);
            self.frontier
                .push(id, self.penalties.link_score(&link.url, probability, self.rng.r#gen()));
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        self.frontier.pop()
    }
}
