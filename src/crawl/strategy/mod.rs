//! A strategy is told what the crawl finds, and says which link is next. It does no I/O.

mod adaptive;
mod andaluz;
mod bfs;
mod focus;
mod random;
mod soares;
mod topic;

use std::collections::BinaryHeap;
use std::sync::Arc;

use super::graph::{Graph, LinkId, PageId};
use super::reading::{Reading, Sighting};
use super::{Goal, Run};

use crate::names::named_enum;

named_enum! {
    pub enum StrategyName("strategy") {
        Adaptive = "adaptive",
        Bfs = "bfs",
        Random = "random",
        Andaluz = "andaluz",
        Topic = "topic",
        Soares = "soares",
        /// A program's own, through the library.
        Custom = "custom",
    }
}

named_enum! {
    /// A part of `adaptive` or of `topic` that can be left out, to measure what it earns.
    pub enum Part("part") {
        LinkModel = "link-model",
        Previews = "previews",
        IndexWords = "index-words",
        Learning = "learning",
        Reveals = "reveals",
        Pagers = "pagers",
        Copies = "copies",
        Anchors = "anchors",
        Context = "context",
        Votes = "votes",
        Feedback = "feedback",
    }
}

impl Part {
    pub(super) fn serves(self, is_topic: bool) -> bool {
        match self {
            Self::Learning | Self::Copies => true,
            Self::Anchors | Self::Context | Self::Votes | Self::Feedback => is_topic,
            _ => !is_topic,
        }
    }
}

pub enum Event<'a> {
    /// The request for `chosen` gave a page, with these links. Comes before they are offered.
    Page { chosen: LinkId, page: PageId, reading: &'a Reading, links: &'a [(LinkId, &'a Sighting)] },
    /// The request for this link gave no page.
    Failure(LinkId),
    /// A link may be chosen: it is new, or it is given back after `next` gave it.
    Offer(LinkId),
    /// Verdicts on earlier pages have changed.
    Revision,
}

pub trait Strategy: Send {
    fn observe(&mut self, graph: &Graph, event: &Event);

    /// An offered link, each at most once. The engine skips those that no longer wait.
    fn next(&mut self, graph: &Graph) -> Option<LinkId>;
}

/// Makes a program's own strategy for the site of this name.
pub type Maker = Arc<dyn Fn(&str) -> Box<dyn Strategy> + Send + Sync>;

/// `Goal::check` has seen to it that the strategy serves the goal.
pub fn new(run: &Run, site: &str, goal: &Goal) -> Box<dyn Strategy> {
    // A port that the system picked must not change the order of requests.
    let name = site.rsplit_once(':').map_or(site, |(host, _)| host);
    let rng = crate::seed::rng(run.seed, name);
    let strategy: Box<dyn Strategy> = match (run.strategy, goal) {
        (StrategyName::Bfs, _) => Box::new(bfs::Bfs::default()),
        (StrategyName::Random, _) => Box::new(random::Random::new(rng)),
        (StrategyName::Soares, Goal::Topic(profile)) => {
            Box::new(soares::Soares::new(profile.clone()))
        }
        (_, Goal::Topic(profile)) => Box::new(topic::Topic::new(profile.clone(), &run.without)),
        (StrategyName::Custom, Goal::Steered(_, make)) => make(site),
        (StrategyName::Andaluz, Goal::Entities(model) | Goal::Steered(model, _)) => {
            Box::new(andaluz::Andaluz::new(model.clone(), run.penalties.clone(), rng))
        }
        (_, Goal::Entities(model) | Goal::Steered(model, _)) => {
            Box::new(adaptive::Adaptive::new(model.clone(), &run.without))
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
