//! Shares a topic crawl's one frontier among its sites: each has its own cap and its own turn.

use garimpo_page::site_of;
use rustc_hash::FxHashMap;
use url::Url;

use super::Stop;
use crate::graph::Hold;

/// Unanswered requests in a row after which a server is left alone.
pub const MAX_OUTAGE: usize = 40;

pub enum Turn {
    Free,
    /// Its site has as many requests in flight as it may.
    Busy,
    /// Its site gets no more requests, for this reason.
    Closed(Hold),
}

#[derive(Default)]
struct Load {
    requests: usize,
    in_flight: usize,
    outage: usize,
}

#[derive(Default)]
pub struct Spread {
    sites: FxHashMap<String, Load>,
    /// Neither is set while stored steps are replayed.
    pub concurrency: Option<usize>,
    pub max_pages: Option<usize>,
}

impl Spread {
    fn load(&mut self, url: &Url) -> &mut Load {
        self.sites.entry(site_of(url)).or_default()
    }

    pub fn add(&mut self, url: &Url) {
        self.load(url);
    }

    pub fn send(&mut self, url: &Url) {
        self.load(url).in_flight += 1;
    }

    pub fn receive(&mut self, url: &Url) {
        self.load(url).in_flight -= 1;
    }

    pub fn count(&mut self, url: &Url, requests: usize, is_outage: bool) {
        let load = self.load(url);
        load.requests += requests;
        load.outage = if is_outage { load.outage + 1 } else { 0 };
    }

    /// Requests made to the URL's site, with those in flight.
    pub fn used(&self, url: &Url) -> usize {
        self.sites.get(&site_of(url)).map_or(0, |load| load.requests + load.in_flight)
    }

    pub fn turn(&self, url: &Url) -> Turn {
        self.sites.get(&site_of(url)).map_or(Turn::Free, |load| self.turn_of(load))
    }

    fn turn_of(&self, load: &Load) -> Turn {
        let reaches = |count: usize, most: Option<usize>| most.is_some_and(|most| count >= most);
        if reaches(load.requests, self.max_pages) {
            Turn::Closed(Hold::SiteFull)
        } else if load.outage >= MAX_OUTAGE && self.concurrency.is_some() {
            Turn::Closed(Hold::SiteDown)
        } else if reaches(load.in_flight, self.concurrency)
            || reaches(load.requests + load.in_flight, self.max_pages)
        {
            Turn::Busy
        } else {
            Turn::Free
        }
    }

    pub fn has_free_site(&self) -> bool {
        self.sites.values().any(|load| matches!(self.turn_of(load), Turn::Free))
    }

    /// Why no link is left to take. A closed site may have more for a resumed crawl.
    pub fn stop(&self) -> Stop {
        let any_closed = |reason| {
            self.sites
                .values()
                .any(|load| matches!(self.turn_of(load), Turn::Closed(r) if r == reason))
        };
        if any_closed(Hold::SiteFull) {
            Stop::MaxPages
        } else if any_closed(Hold::SiteDown) {
            Stop::ServerDown
        } else {
            Stop::Exhausted
        }
    }
}
