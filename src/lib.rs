//! Garimpo learns what an entity page looks like, measures that on sites it never saw, and steers
//! a crawler to those pages in few requests.

pub mod cli;
mod corpus;
mod crawl;
mod error;
mod eval;
mod experiment;
mod features;
mod fetch;
mod files;
mod learn;
mod model;
mod names;
mod page;
mod progress;
mod report;
mod sandbox;
mod seed;
mod text;

pub use error::{Error, Result};
