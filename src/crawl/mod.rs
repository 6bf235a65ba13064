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

/// Log-odds, kept finite.
fn logit(probability: f64) -> f64 {
    let probability = probability.clamp(1e-3, 1.0 - 1e-3);
    (probability / (1.0 - probability)).ln()
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}
