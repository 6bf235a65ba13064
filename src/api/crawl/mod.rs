//! Crawls for entities and for a topic.

mod crawler;
mod entity;
mod found;
mod options;
mod strategy;
mod topic;
pub(crate) mod wanted;

pub use crawler::Crawler;
pub use entity::{Change, Entity, FieldChange};
pub use found::{Found, Site, StrategyTotals};
pub use garimpo_crawl::documents::Ranked as Document;
pub use options::CrawlOptions;
pub use strategy::{Link, LinkId, Page, Strategy};
pub use topic::{FoundDocuments, SearchEngine, TopicCrawler, TopicOptions};
