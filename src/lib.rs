//! Garimpo learns what an entity page looks like, measures that on sites it never saw, and steers
//! a crawler to those pages in few requests.
//!
#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

mod api;
#[doc(hidden)]
pub mod cli;
mod encoder;
mod experiment;
mod import;
mod models;
mod review;

pub use api::*;
#[doc(inline)]
pub use cli::bindings as flags;
