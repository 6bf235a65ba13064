//! The frozen site `agency.example`. Crawls reach it through a loopback proxy, so that stored URLs
//! hold no port.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::fixtures;
use crate::mock::{Mock, Reply};

pub const ORIGIN: &str = "http://agency.example";
/// What each page came with when the fixtures were made.
const RELEASED_ETAG: &str = "\"released\"";

#[derive(Clone, Copy)]
pub enum Validators {
    /// An unchanged page is answered with 304.
    Honoured,
    /// Every page is sent in full.
    Ignored,
}

#[derive(Clone)]
pub struct Site {
    /// HTML by path.
    pages: BTreeMap<String, String>,
    redirects: BTreeMap<String, String>,
}

impl Site {
    pub fn unchanged() -> Self {
        let pages = fixtures::files_in(&fixtures::path("site")).into_iter().map(|(name, file)| {
            let path = name.trim_end_matches(".html").trim_end_matches("index");
            (format!("/{path}"), fs::read_to_string(file).unwrap())
        });
        Self { pages: pages.collect(), redirects: BTreeMap::new() }
    }

    /// Replaces a text wherever the site has it.
    pub fn replacing(mut self, old: &str, new: &str) -> Self {
        assert!(self.pages.values().any(|html| html.contains(old)), "no page has {old:?}");
        self.pages.values_mut().for_each(|html| *html = html.replace(old, new));
        self
    }

    /// Gives a page a new path, and leaves a 404 at the old one.
    pub fn moving(mut self, old: &str, new: &str) -> Self {
        let html = self.pages.remove(old).unwrap();
        self.pages.insert(new.to_owned(), html);
        self.replacing(&format!("href=\"{old}\""), &format!("href=\"{new}\""))
    }

    pub fn redirecting(mut self, old: &str, new: &str) -> Self {
        self.redirects.insert(old.to_owned(), new.to_owned());
        self.moving(old, new)
    }

    pub fn without(mut self, path: &str) -> Self {
        self.pages.remove(path).unwrap();
        let link = format!("href=\"{path}\"");
        for html in self.pages.values_mut() {
            *html = html.split_inclusive('\n').filter(|line| !line.contains(&link)).collect();
        }
        self
    }

    pub fn serve(self, validators: Validators) -> Proxy {
        let released = Self::unchanged();
        Proxy(Mock::start(move |hit| {
            let path = hit.target.strip_prefix(ORIGIN).unwrap_or_default();
            if let Some(to) = self.redirects.get(path) {
                return Reply::status(301).with("Location", to);
            }
            let Some(html) = self.pages.get(path) else { return Reply::status(404) };
            let is_unchanged = released.pages.get(path) == Some(html);
            match validators {
                Validators::Honoured if is_unchanged => {
                    let is_cached = hit.header("if-none-match") == Some(RELEASED_ETAG);
                    let reply = if is_cached { Reply::status(304) } else { Reply::html(&**html) };
                    reply.with("ETag", RELEASED_ETAG)
                }
                _ => Reply::html(&**html),
            }
        }))
    }
}

pub struct Proxy(Mock);

impl Proxy {
    /// The flags that send a crawl here.
    pub fn flags(&self) -> String {
        format!("--proxy {} --delay 0", self.0.url)
    }

    /// The URLs asked for, without robots.txt and sitemaps.
    pub fn requested(&self) -> BTreeSet<String> {
        self.0.pages().into_iter().collect()
    }

    /// The URLs asked for with the stored validator.
    pub fn revalidated(&self) -> BTreeSet<String> {
        let hits = self.0.hits().into_iter();
        let conditional = hits.filter(|hit| hit.header("if-none-match") == Some(RELEASED_ETAG));
        conditional.map(|hit| hit.target).collect()
    }
}
