//! A topic given by example documents.
//!
//! [`documents`] reads text, Markdown, HTML and PDF, and [`examples`] gathers them. A [`Profile`] scores
//! pages and links against them, [`search`] gets start URLs from a search engine, and [`cluster`]
//! groups documents.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

pub mod cluster;
pub mod documents;
pub mod embedding;
pub mod examples;
mod link_text;
mod profile;
mod queries;
mod reading;
mod retry;
pub mod search;

pub use profile::{Example, Profile, weigh};
pub use queries::{QUERY_TERMS, queries};
pub use reading::{LinkWords, Reading};
