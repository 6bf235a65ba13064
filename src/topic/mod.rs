//! A topic given by example documents: its profile, its search queries, and groups of documents.

pub mod cluster;
pub mod documents;
mod profile;

pub use profile::{Profile, Reading};
