//! A strategy is told what the crawl finds, and says which link is next. It does no I/O.

mod adaptive;
mod andaluz;
mod best_first;
mod bfs;
mod focus;
mod random;
mod soares;
mod topic;

use crate::steering::{Hooks, Strategy};
use crate::{Goal, Run, StrategyName};

/// `Goal::check` has seen to it that the strategy serves the goal.
pub fn new(run: &Run, site: &str, goal: &Goal) -> Box<dyn Strategy> {
    // A port that the system picked must not change the order of requests.
    let name = site.rsplit_once(':').map_or(site, |(host, _)| host);
    let rng = garimpo_base::seed::rng(run.seed, name);
    let strategy: Box<dyn Strategy> = match (run.strategy, goal) {
        (StrategyName::Bfs, _) => Box::new(bfs::Bfs::default()),
        (StrategyName::Random, _) => Box::new(random::Random::new(rng)),
        (StrategyName::Soares, Goal::Topic(profile)) => {
            Box::new(soares::Soares::new(profile.clone()))
        }
        (_, Goal::Topic(profile)) => Box::new(topic::Topic::new(profile.clone(), &run.without)),
        (StrategyName::Custom, Goal::Entities(_, Hooks { strategy: Some(make), .. })) => make(site),
        (StrategyName::Andaluz, Goal::Entities(model, _)) => {
            Box::new(andaluz::Andaluz::new(model.clone(), run.penalties.clone(), rng))
        }
        (_, Goal::Entities(model, _)) => {
            Box::new(adaptive::Adaptive::new(model.clone(), &run.without))
        }
    };
    if run.changing_focus { Box::new(focus::ChangingFocus::new(strategy)) } else { strategy }
}
