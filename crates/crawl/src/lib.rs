//! One engine crawls for every strategy, live or replayed.
//!
//! [`crawl`] runs a [`Plan`] for a [`Goal`] in a folder, whose SQLite file, the [`Store`], is the crawl's
//! only truth. A [`Strategy`] is told of each page and picks the next link. It does no I/O, so resuming
//! is only replaying the stored responses. [`history`] compares visits, and [`measures`] compares
//! strategies.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod address;
mod claim;
mod coverage;
mod detector;
pub mod documents;
mod engine;
mod fitted;
pub mod fitting;
mod goal;
mod graph;
mod guard;
mod halt;
mod hidden;
pub mod history;
pub mod inquiry;
mod languages;
pub mod measures;
pub mod memory;
mod method;
mod odds;
mod outcome;
mod output;
mod page_index;
mod penalties;
mod plan;
mod reading;
mod reasons;
mod recent;
mod recorder;
pub mod repeated;
mod request;
mod sample;
mod scope;
mod shelf;
mod sighting;
mod site;
mod sitemaps;
mod sources;
mod spread;
mod start;
mod steering;
mod step;
mod stock;
mod store;
mod stored;
mod strategy;
mod summary;
mod thrift;
mod truth;
mod verdict;

pub use address::pattern as url_pattern;
pub use claim::claim;
pub use engine::run;
pub use goal::Goal;
pub use graph::Graph;
pub use halt::Halt;
pub use method::{Detector, Part, StrategyName};
pub use output::{EntitySink, Overview, REJECTED, rounded, write_files, write_warc};
pub use penalties::Penalties;
pub use plan::{Example, Limits, Plan, Run, SitePlan, Taught, Wanted};
pub use reasons::in_words;
pub use scope::{Reach, Scope};
pub use site::Template;
pub use sources::Sources;
pub use start::crawl;
pub use steering::{Event, Hooks, Strategy};
pub use step::Step;
pub use store::{LabelledCopies, Mark, Store};
pub use stored::Crawl;
pub use summary::{Coverage, Doubt, PatternYield, SiteSummary, Stop};
pub use truth::Truth;
pub use verdict::{Identity, Layouts, Skeleton, entity_id, originals};
