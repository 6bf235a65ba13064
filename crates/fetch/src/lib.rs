//! One polite request: robots.txt, pace, address policy and limits.
//!
//! A [`Client`] holds what all sites share, and gives each site a [`Visit`], which makes one hop at a
//! time and fails with a typed [`Failure`]. [`sitemap`] and [`warc`] read and write those formats. The
//! feature `browser` adds rendering in Chromium, whose requests obey the same rules.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod actions;
mod address;
mod body;
#[cfg(feature = "browser")]
mod browser;
mod client;
mod cookies;
mod failure;
mod pace;
mod replay;
mod request;
mod response;
mod robots;
mod runtime;
mod scripts;
mod settings;
mod shared;
pub mod sitemap;
mod validators;
mod visit;
mod wall;
pub mod warc;

pub use actions::{is_action, is_action_label, is_search};
pub use address::Zone;
pub use client::Client;
pub use failure::Failure;
pub use response::Response;
pub use robots::robots_allow;
pub use runtime::runtime;
pub use scripts::needs_scripts;
pub use settings::{Settings, parse_header};
pub use validators::Validators;
pub use visit::Visit;
pub use wall::Wall;
