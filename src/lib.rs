//! Garimpo learns what an entity page looks like, measures that on sites it never saw, and steers
//! a crawler to those pages in few requests.
//!
#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

mod api;
#[doc(hidden)]
pub mod cli;
mod corpus;
mod crawl;
mod error;
mod eval;
mod experiment;
mod export;
mod features;
mod fetch;
mod fields;
mod files;
mod fleet;
mod learn;
mod model;
mod names;
mod page;
mod progress;
mod report;
mod review;
mod sandbox;
mod seed;
mod text;
mod topic;

pub use api::{Crawler, Entity, Found, Link, LinkId, Model, Page, Score, Strategy};
pub use error::{Error, Result};
