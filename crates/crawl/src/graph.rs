//! What one run knows of one site: its links, and the pages read so far.

use std::borrow::Cow;
use std::num::NonZeroU32;

use garimpo_base::hash::hash;
use garimpo_base::named_enum;
use garimpo_page::Holder;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use url::Url;

use super::address;
use crate::shelf::Shelf;

pub type LinkId = usize;
pub type PageId = usize;
pub type PatternId = usize;

/// The text of at least this many of the latest links stays in memory.
const TEXTS_AT_HAND: usize = 16_384;

/// An optional link or page in four bytes, since a large crawl holds millions.
#[derive(Debug, Clone, Copy, Default)]
pub struct MaybeId(Option<NonZeroU32>);

impl MaybeId {
    pub fn new(id: Option<usize>) -> Self {
        Self(id.and_then(|id| NonZeroU32::new(id as u32 + 1)))
    }

    #[inline]
    pub fn get(self) -> Option<usize> {
        self.0.map(|id| id.get() as usize - 1)
    }
}

named_enum! {
    /// Why a link is set aside, by its name among a summary's `drops`.
    pub enum Hold("reason to hold a link") {
        NotAPage = "not_a_page",
        RepeatingUrl = "repeating_url",
        UrlVariant = "url_variant",
        LinkOfACopy = "link_of_a_copy",
        /// It is in a part of the site that only repeats itself.
        Repetitive = "barren_region",
        /// This and the next two are `adaptive`'s, for links that the guards would let through.
        Duplicate = "known_entity",
        Fruitless = "nothing_new",
        Foreign = "other_language",
        SiteFull = "site_full",
        SiteDown = "site_down",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Waiting,
    /// Set aside by a guard, for this reason. It is judged again when nothing else is left.
    Held(Hold),
    Taken,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// 404 or 410.
    Missing,
    /// The server would not show it to us.
    Refused,
    /// The server or the network broke.
    Broken,
    Disallowed,
    /// It redirects out of scope, or to a page that was read.
    Diverted,
    NoPage,
}

/// How a link has been shown, on all pages but its own.
#[derive(Debug, Clone, Copy, Default)]
pub struct Shown {
    pub as_preview: bool,
    pub with_price: bool,
    pub in_boilerplate: bool,
    pub in_sitemap: bool,
    /// Its most prominent place, and how prominent that is. Both are 0 if no page shows it.
    pub place: u64,
    pub prominence: u8,
    /// How it was held there, unless by a plain link.
    pub holder: Option<Holder>,
    pub is_form: bool,
}

/// It takes most of a link's memory and is seldom read, so it is kept apart.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LinkText {
    #[serde(serialize_with = "Url::serialize_internal")]
    #[serde(deserialize_with = "Url::deserialize_internal")]
    pub url: Url,
    /// As on the page where it was first seen.
    pub anchor: Box<str>,
}

#[derive(Debug)]
pub struct Link {
    id: u32,
    /// The page that first showed it.
    pub source: MaybeId,
    pub depth: u32,
    pub pattern: PatternId,
    /// A hash of its pattern, the same in every language.
    pub family: u64,
    pub shown: Shown,
    /// Why it gave no page.
    pub fault: Option<Fault>,
    pub is_pager: bool,
    pub state: State,
    pub attempts: u32,
    /// The link whose request was redirected here.
    pub redirected_from: MaybeId,
    pub page: MaybeId,
}

#[derive(Debug)]
pub struct Visited {
    pub link: LinkId,
    /// Its row in the store.
    pub step: i64,
    /// The first page that showed the same thing; itself, unless it is a copy.
    pub original: PageId,
    /// The detector's verdict as it stands now, which later pages may revise.
    pub probability: f64,
    pub is_entity: bool,
    /// It is the first entity page among those that show the same thing.
    pub is_first: bool,
    /// The links of its longest list.
    pub items: Box<[u32]>,
}

#[derive(Debug, Default)]
pub struct Graph {
    pub links: Vec<Link>,
    pub pages: Vec<Visited>,
    pub patterns: Vec<String>,
    texts: Shelf<LinkText, TEXTS_AT_HAND>,
    link_ids: FxHashMap<u64, LinkId>,
    pattern_ids: FxHashMap<u64, PatternId>,
}

impl Graph {
    pub fn find(&self, url: &Url) -> Option<LinkId> {
        self.link_ids.get(&hash(url.as_str())).copied()
    }

    /// Adds a waiting link whose URL is not yet known.
    pub fn add(&mut self, url: Url, source: Option<PageId>, depth: u32) -> LinkId {
        let text = address::pattern(&url);
        let pattern = *self.pattern_ids.entry(hash(&text)).or_insert_with(|| {
            self.patterns.push(text);
            self.patterns.len() - 1
        });
        self.link_ids.insert(hash(url.as_str()), self.links.len());
        self.links.push(Link {
            family: hash(address::family(&url)),
            shown: Shown::default(),
            fault: None,
            id: self.links.len() as u32,
            source: MaybeId::new(source),
            depth,
            pattern,
            is_pager: false,
            state: State::Waiting,
            attempts: 0,
            redirected_from: MaybeId::default(),
            page: MaybeId::default(),
        });
        self.texts.push(LinkText { url, anchor: "".into() });
        self.links.len() - 1
    }

    /// Says how the link that was just added is shown.
    pub fn describe_newest(&mut self, anchor: &str, is_pager: bool) {
        if let Some((link, text)) = self.links.last_mut().zip(self.texts.last_mut()) {
            (text.anchor, link.is_pager) = (anchor.into(), is_pager);
        }
    }

    /// On a large site this reads a file, so a loop over all links should ask for it last.
    pub fn text(&self, link: &Link) -> Cow<'_, LinkText> {
        self.texts.get(link.id as usize)
    }

    pub fn url(&self, link: &Link) -> Cow<'_, Url> {
        match self.text(link) {
            Cow::Borrowed(text) => Cow::Borrowed(&text.url),
            Cow::Owned(text) => Cow::Owned(text.url),
        }
    }

    pub fn link_url(&self, link: LinkId) -> Cow<'_, Url> {
        self.url(&self.links[link])
    }

    pub fn page_url(&self, page: PageId) -> Cow<'_, Url> {
        self.url(self.link_of(page))
    }

    pub fn link_of(&self, page: PageId) -> &Link {
        &self.links[self.pages[page].link]
    }

    pub fn is_new_entity(&self, page: PageId) -> bool {
        self.pages[page].is_first
    }

    /// The link that was chosen to reach a page, before any redirect.
    pub fn chosen(&self, page: PageId) -> &Link {
        let link = self.pages[page].link;
        &self.links[self.redirect_chain(link).last().unwrap_or(link)]
    }

    /// The link itself, then each one that redirected to it, back to the one that was chosen.
    pub fn redirect_chain(&self, link: LinkId) -> impl Iterator<Item = LinkId> + Clone {
        std::iter::successors(Some(link), |&later| self.links[later].redirected_from.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_keeps_its_text_on_a_large_site() {
        let hosts = ["http://127.0.0.1:81", "https://me:x@bücher.test", "http://[::1]"];
        let url = |at: usize| Url::parse(&format!("{}/é/{at}?a={at}", hosts[at % 3])).unwrap();
        let (mut graph, count) = (Graph::default(), 3 * TEXTS_AT_HAND + 1);
        for at in 0..count {
            graph.add(url(at), None, 1);
            graph.describe_newest(&format!("nº {at}"), false);
        }
        assert!(matches!(graph.link_url(0), Cow::Owned(_)), "the oldest is still in memory");
        for at in (0..count).step_by(7) {
            let (text, url) = (graph.text(&graph.links[at]), url(at));
            assert_eq!((&text.url, &*text.anchor), (&url, &*format!("nº {at}")));
            assert_eq!((text.url.host(), text.url.query()), (url.host(), url.query()));
            assert_eq!(graph.find(&url), Some(at));
        }
    }
}
