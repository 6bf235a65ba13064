//! One engine crawls for every strategy, live or replayed. Its SQLite file is its only truth.

mod address;
mod coverage;
pub mod documents;
mod engine;
mod goal;
mod graph;
mod guard;
mod halt;
pub mod history;
mod outcome;
mod output;
mod plan;
mod reading;
mod recorder;
mod scope;
mod site;
mod sitemaps;
mod spread;
mod start;
mod store;
mod stored;
mod strategy;
mod summary;
mod verdict;

use crate::learn::sigmoid;
pub use address::pattern as url_pattern;
pub use engine::{Sink, Totals, run};
pub use goal::Goal;
pub use graph::Graph;
pub use halt::Halt;
pub use output::{Overview, write_files, write_warc};
pub use plan::{Limits, Plan, Run};
pub use scope::{Reach, Scope};
pub use start::{claim, crawl, runtime, visit};
pub use store::{Mark, Step, Store};
pub use stored::Crawl;
pub use strategy::{Event, Part, Strategy, StrategyName};
pub use summary::{PatternYield, SiteSummary, Stop};
pub use verdict::{Detector, Layouts, Penalties, Skeleton, entity_id};

fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}

/// Log-odds, within bounds: one page that the model is sure of must not outvote its template.
fn logit(probability: f64) -> f64 {
    crate::learn::logit(probability.clamp(1e-3, 1.0 - 1e-3))
}
