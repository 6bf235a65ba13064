//! All that programs can use. It wraps the inner modules, so that those stay free to change.

mod crawler;
mod model;
mod strategy;

pub use crawler::{Crawler, Entity, Found};
pub use model::{Model, Score};
pub use strategy::{Link, LinkId, Page, Strategy};

use crate::error::{Error, Result};

fn parse_url(text: &str) -> Result<url::Url> {
    crate::corpus::parse_url(text)
        .ok_or_else(|| Error::input(format!("{text:?} is not an http or https address")))
}
