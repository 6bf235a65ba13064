//! One engine crawls for every strategy, live or replayed. Its SQLite file is its only truth.

mod address;
mod coverage;
mod engine;
mod graph;
mod guard;
mod outcome;
mod output;
mod plan;
mod reading;
mod recorder;
mod scope;
mod site;
mod sitemaps;
mod store;
mod strategy;
mod summary;
mod verdict;

use crate::learn::sigmoid;
pub use engine::{Crawl, Sink, Totals, crawl};
pub use output::{write_files, write_warc};
pub use plan::{Limits, Plan, Run};
pub use scope::{Reach, Scope};
pub use store::{Step, Store};
pub use strategy::{Part, StrategyName};
pub use summary::{PatternYield, SiteSummary, Stop};
pub use verdict::{Detector, Penalties};

fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}

/// Log-odds, within bounds: one page that the model is sure of must not outvote its template.
fn logit(probability: f64) -> f64 {
    crate::learn::logit(probability.clamp(1e-3, 1.0 - 1e-3))
}
