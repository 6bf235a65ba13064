//! The sitemaps that a run has yet to read.

use std::collections::VecDeque;

use garimpo_page::site_of;
use rustc_hash::FxHashSet;
use url::Url;

use super::outcome::Outcome;
use super::scope::Bounds;
use crate::graph::Fault;
use crate::request::{Kind, MAX_ATTEMPTS, Request};

const MAX_SITEMAPS: usize = 1_000;

#[derive(Default)]
pub struct Sitemaps {
    queue: VecDeque<(Url, u32)>,
    /// Each (URL, attempt) that was requested.
    taken: FxHashSet<(Url, u32)>,
    /// The customary one, and where it redirects. Its absence is no failure.
    guessed: Vec<Url>,
    /// Each that could not be read, with the reason.
    pub failed: Vec<(Url, String)>,
    has_begun: bool,
    pub requests: usize,
}

impl Sitemaps {
    /// Begins with those that robots.txt names, on any host, or else tries the customary one.
    pub fn begin(&mut self, named: Vec<Url>, home: &Url) {
        self.has_begun = true;
        self.guessed.extend(home.join("/sitemap.xml").ok().filter(|_| named.is_empty()));
        let all = named.into_iter().chain(self.guessed.iter().cloned());
        self.queue.extend(all.take(MAX_SITEMAPS).map(|url| (url, 0)));
    }

    /// An index may list sitemaps on its own site, or on the one that is crawled.
    fn add<'a>(&mut self, urls: impl IntoIterator<Item = &'a Url>, index: &Url, bounds: &Bounds) {
        let own = urls
            .into_iter()
            .filter(|url| bounds.has_host_of(url) || site_of(url) == site_of(index));
        self.queue.extend(own.take(MAX_SITEMAPS).map(|url| (url.clone(), 0)));
    }

    pub fn are_read(&self) -> bool {
        self.queue.is_empty()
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
        // On resuming, steps are replayed before robots.txt is read.
        let is_guess = self.guessed.contains(&request.url)
            || !self.has_begun && request.url.path() == "/sitemap.xml";
        let mut fail = |why: &str| self.failed.push((request.url.clone(), why.to_owned()));
        match outcome {
            Outcome::Sitemap(sitemap)
                if !(sitemap.is_whole || is_guess && sitemap.pages.is_empty()) =>
            {
                fail("it is damaged, or is no sitemap");
                self.add(&sitemap.sitemaps, &request.url, bounds);
                return &sitemap.pages;
            }
            Outcome::Sitemap(sitemap) => {
                self.add(&sitemap.sitemaps, &request.url, bounds);
                return &sitemap.pages;
            }
            Outcome::Redirect { to, .. } if !is_guess => self.queue.push_back((to.clone(), 0)),
            Outcome::Redirect { to, .. } => {
                self.guessed.push(to.clone());
                self.add([to], &request.url, bounds);
            }
            Outcome::Failed { is_transient: true, .. }
                if request.attempt + 1 < MAX_ATTEMPTS / 2 =>
            {
                self.queue.push_back((request.url.clone(), request.attempt + 1));
            }
            Outcome::Failed { message, fault, .. } if !is_guess || *fault == Fault::Broken => {
                fail(message)
            }
            Outcome::Unsent(failure) if !is_guess => fail(&failure.to_string()),
            _ => {}
        }
        &[]
    }
}
