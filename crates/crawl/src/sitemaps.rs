//! The sitemaps that a run has yet to read.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use url::Url;

use super::outcome::Outcome;
use super::scope::Bounds;
use crate::request::{Kind, MAX_ATTEMPTS, Request};

const MAX_SITEMAPS: usize = 1_000;

#[derive(Default)]
pub struct Sitemaps {
    queue: VecDeque<(Url, u32)>,
    /// Each (URL, attempt) that was requested.
    taken: FxHashSet<(Url, u32)>,
    pub requests: usize,
}

impl Sitemaps {
    pub fn add<'a>(&mut self, urls: impl IntoIterator<Item = &'a Url>, bounds: &Bounds) {
        let own = urls.into_iter().filter(|url| bounds.has_host_of(url));
        self.queue.extend(own.take(MAX_SITEMAPS).map(|url| (url.clone(), 0)));
    }

    pub fn next(&mut self) -> Option<Request> {
        while self.taken.len() < MAX_SITEMAPS {
            let (url, attempt) = self.queue.pop_front()?;
            if self.taken.insert((url.clone(), attempt)) {
                return Some(Request::unlinked(Kind::Sitemap, url, attempt));
            }
        }
        None
    }

    /// Takes in a sitemap's outcome, and gives the pages that it lists.
    pub fn record<'a>(
        &mut self,
        request: &Request,
        outcome: &'a Outcome,
        bounds: &Bounds,
    ) -> &'a [Url] {
        self.taken.insert((request.url.clone(), request.attempt));
        self.requests += usize::from(!matches!(outcome, Outcome::Unsent(_)));
        match outcome {
            Outcome::Sitemap(sitemap) => {
                self.add(&sitemap.sitemaps, bounds);
                return &sitemap.pages;
            }
            Outcome::Redirect { to, .. } => self.add([to], bounds),
            Outcome::Failed { is_transient: true, .. }
                if request.attempt + 1 < MAX_ATTEMPTS / 2 =>
            {
                self.queue.push_back((request.url.clone(), request.attempt + 1));
            }
            _ => {}
        }
        &[]
    }
}
