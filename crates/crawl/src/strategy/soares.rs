//! Soares (2008): best first, and a link takes the similarity of the best page that links to it.

use std::sync::Arc;

use garimpo_page::text::{Frequencies, Vector};
use garimpo_topic::{Profile, weigh};

use super::best_first::BestFirst;
use crate::graph::{Graph, LinkId};
use crate::steering::{Event, Strategy};

pub struct Soares {
    profile: Arc<Profile>,
    /// Of the examples and the pages so far.
    frequencies: Frequencies,
    topic: Vector,
    /// The number of pages at which the topic is next weighed anew.
    reweigh_at: usize,
    /// By link: its score, and whether it is in the frontier.
    links: Vec<(f64, bool)>,
    frontier: BestFirst,
}

impl Soares {
    pub fn new(profile: Arc<Profile>) -> Self {
        Self {
            frequencies: profile.frequencies(),
            profile,
            topic: Vector::default(),
            reweigh_at: 0,
            links: Vec::new(),
            frontier: BestFirst::default(),
        }
    }
}

impl Strategy for Soares {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        self.links.resize(graph.links.len(), (0.0, false));
        match *event {
            Event::Page { page, reading, links, .. } => {
                let Some(reading) = &reading.topic else { return };
                self.frequencies.add(&reading.bag);
                if page >= self.reweigh_at {
                    self.topic = self.profile.vector(&self.frequencies);
                    self.reweigh_at = page + page / 10;
                }
                let similarity = weigh(&reading.bag, &self.frequencies).cosine(&self.topic);
                for &(link, _) in links {
                    let (score, is_offered) = &mut self.links[link];
                    if *is_offered && similarity > *score {
                        self.frontier.push(link, similarity);
                    }
                    *score = score.max(similarity);
                }
            }
            Event::Offer(link) => {
                self.links[link].1 = true;
                self.frontier.push(link, self.links[link].0);
            }
            Event::Failure(_) | Event::Data { .. } | Event::Revision => {}
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        // A link whose score rose is in the heap more than once.
        let mut best = std::iter::from_fn(|| self.frontier.pop());
        best.find(|&link| std::mem::take(&mut self.links[link].1))
    }
}
