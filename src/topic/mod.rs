//! A topic given by example documents: its profile, its search queries, and groups of documents.

pub mod cluster;
pub mod documents;
pub mod examples;
mod profile;
mod queries;
mod reading;
mod retry;
pub mod search;

pub use profile::{Example, Profile, weigh};
pub use queries::{QUERY_TERMS, queries};
pub use reading::{LinkWords, Reading};
