//! Labelling and auditing pages in the browser.
//!
//! A key press only writes the label and takes the next page from a queue. Reading pages,
//! retraining and rewriting the crawl's report go on in the background.

mod actions;
mod coach;
mod copies;
mod folder;
mod journal;
mod labels;
mod pages;
mod plain;
mod sample;
mod server;
mod state;
mod teaching;
mod templates;
mod view;

pub use labels::Counts;
pub use server::Server;
pub use state::{Review, Settings};
