//! A strategy is told what the crawl finds, and says which link is next. It does no I/O.

mod adaptive;
mod andaluz;
mod bfs;
mod focus;
mod random;

use std::collections::BinaryHeap;
use std::sync::Arc;

use super::Run;
use super::graph::{Graph, LinkId, PageId};
use super::reading::Sighting;
use crate::model::Model;
use crate::names::named_enum;

named_enum! {
    pub enum StrategyName("strategy") {
        Adaptive = "adaptive",
        Bfs = "bfs",
        Random = "random",
        Andaluz = "andaluz",
    }
}

named_enum! {
    /// A part of the `adaptive` method that can be left out, to measure what it earns.
    pub enum Part("part") {
        LinkModel = "link-model",
        Previews = "previews",
        IndexWords = "index-words",
        Learning = "learning",
        Reveals = "reveals",
        Pagers = "pagers",
        Copies = "copies",
    }
}

pub enum Event<'a> {
    /// The request for `chosen` gave a page, with these links. Comes before they are offered.
    Page { chosen: LinkId, page: PageId, links: &'a [(LinkId, &'a Sighting)] },
    /// The request for this link gave no page.
    Failure(LinkId),
    /// A link may be chosen: it is new, or it is given back after being held.
    Offer(LinkId),
    /// Verdicts on earlier pages have changed.
    Revision,
}

pub trait Strategy: Send {
    fn observe(&mut self, graph: &Graph, event: &Event);

    /// An offered link, each at most once. The engine skips those that no longer wait.
    fn next(&mut self, graph: &Graph) -> Option<LinkId>;
}

pub fn new(run: &Run, site: &str, model: &Arc<Model>) -> Box<dyn Strategy> {
    // A port that the system picked must not change the order of requests.
    let name = site.rsplit_once(':').map_or(site, |(host, _)| host);
    let rng = crate::seed::rng(run.seed, name);
    let strategy: Box<dyn Strategy> = match run.strategy {
        StrategyName::Adaptive => Box::new(adaptive::Adaptive::new(model.clone(), &run.without)),
        StrategyName::Bfs => Box::new(bfs::Bfs::default()),
        StrategyName::Random => Box::new(random::Random::new(rng)),
        StrategyName::Andaluz => {
            Box::new(andaluz::Andaluz::new(model.clone(), run.penalties.clone(), rng))
        }
    };
    if run.changing_focus { Box::new(focus::ChangingFocus::new(strategy)) } else { strategy }
}

/// Links by score, best first; among equals, the one found first.
#[derive(Default)]
struct BestFirst(BinaryHeap<(i64, std::cmp::Reverse<LinkId>)>);

impl BestFirst {
    fn push(&mut self, link: LinkId, score: f64) {
        self.0.push(((score * 1e9) as i64, std::cmp::Reverse(link)));
    }

    fn pop(&mut self) -> Option<LinkId> {
        self.0.pop().map(|(_, link)| link.0)
    }
}
