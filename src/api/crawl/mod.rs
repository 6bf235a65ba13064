//! Crawls for entities and for a topic.

mod crawler;
mod entity;
mod found;
mod options;
mod remembered;
mod settings_file;
mod sites;
mod strategy;
mod topic;
pub(crate) mod wanted;
mod why;

pub use crawler::Crawler;
pub use entity::{Change, Entity, FieldChange};
pub use found::{Found, Site, StrategyTotals};
pub use garimpo_crawl::documents::Ranked as Document;
pub use options::CrawlOptions;
pub use remembered::LastVisit;
pub use settings_file::CrawlSettings;
pub use sites::SiteOptions;
pub use strategy::{Link, LinkId, Page, Strategy};
pub use topic::{FoundDocuments, SearchEngine, TopicCrawler, TopicOptions};
pub use why::{Attempt, Explanation, FieldOrigin, why};
