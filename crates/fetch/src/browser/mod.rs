//! Runs a page's scripts in Chromium, which has no network but the [`Visit`](super::Visit).

mod assets;
mod chromium;
mod contact;
mod explore;
mod gate;
mod pipe;
mod render;
mod tab;

pub use chromium::Browser;
