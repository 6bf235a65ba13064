//! What a crawl asks a site for.

use std::sync::Arc;

use garimpo_base::named_enum;
use url::Url;

pub const MAX_ATTEMPTS: u32 = 4;
pub const MAX_REDIRECTS: usize = 10;

named_enum! {
    pub enum Kind("kind of request") {
        Page = "page",
        Sitemap = "sitemap",
        Robots = "robots",
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    pub kind: Kind,
    pub url: Url,
    /// Earlier requests for this URL in this run.
    pub attempt: u32,
    pub depth: u32,
    pub anchor: String,
    /// The page that first linked to it.
    pub source: Option<Arc<Url>>,
}

impl Request {
    /// For a URL that no page links to.
    pub fn unlinked(kind: Kind, url: Url, attempt: u32) -> Self {
        Self { kind, url, attempt, depth: 0, anchor: String::new(), source: None }
    }
}
