//! All that the engine needs of a page, worked out on the CPU pool.

use garimpo_base::hash::hash;
use garimpo_page::text::{fold, prices, tokens};
use garimpo_page::{Layout, Link, Page, Region};
use garimpo_topic as topic;
use rustc_hash::FxHashMap;
use url::Url;

use super::address::{self, has_digit, is_digits};
use super::guard::Wording;
use super::verdict::{Identity, Skeleton};
use crate::memory::Gist;

/// Few pages that score less turn out to be entities, and the store reads those again.
pub const LEAST_FOR_GIST: f64 = 0.01;
const MAX_TITLE_BYTES: usize = 500;
/// How many elements above a link describe its place.
const PLACE_DEPTH: usize = 4;
/// The most text that a link and "its" price can share.
const NEAR_BYTES: usize = 400;
const NEXT_WORDS: [&str; 12] = [
    "next",
    "proxima",
    "proximo",
    "seguinte",
    "siguiente",
    "suivant",
    "suivante",
    "weiter",
    "avanti",
    "successiva",
    "volgende",
    "nastepna",
];

#[derive(Debug)]
pub struct Reading {
    pub title: String,
    /// The model's score of this page alone, or its similarity to the topic.
    pub probability: f64,
    pub topic: Option<topic::Reading>,
    pub gist: Option<Gist>,
    pub sightings: Vec<Sighting>,
    pub wording: Wording,
    pub identity: Identity,
    pub skeleton: Skeleton,
}

/// All the links from one page to one URL, taken together.
#[derive(Debug, Clone)]
pub struct Sighting {
    pub url: Url,
    pub anchor: String,
    /// Its places in the page's links. None if only a later state of the page has it.
    pub positions: Vec<usize>,
    /// The same for links that one line of a template made.
    pub place: u64,
    pub region: Region,
    /// Around a picture or in a heading, as the link of a preview is.
    pub is_preview: bool,
    pub near_price: bool,
    pub is_pager: bool,
    pub is_nofollow: bool,
}

impl Reading {
    /// `probability` is the page's score, and `topic` is given in a topic crawl.
    pub fn of(
        page: &Page,
        layout: &Layout,
        probability: f64,
        topic: Option<topic::Reading>,
    ) -> Self {
        let prices: Vec<usize> = prices(&page.text).map(|price| price.start).collect();
        let may_be_entity = topic.is_none() && probability >= LEAST_FOR_GIST;
        let gist = may_be_entity.then(|| Gist::of(page, layout));
        let identity = Identity::of(page, layout, gist.as_ref().map(|gist| &gist.fields));
        let mut reading = Self {
            title: page.title[..page.title.floor_char_boundary(MAX_TITLE_BYTES)].to_owned(),
            probability,
            gist,
            topic,
            sightings: Vec::new(),
            wording: Wording::of(page, layout),
            identity,
            skeleton: Skeleton::of(page, layout),
        };
        reading
            .add_sightings((0..page.links.len()).map(|at| Sighting::of(at, page, layout, &prices)));
        reading
    }

    /// Takes in the links of a later state of the same page, as after a script's "load more".
    pub fn extend(&mut self, later: Self) {
        self.wording.extend(later.wording);
        let unplaced = |sighting| Sighting { positions: Vec::new(), ..sighting };
        self.add_sightings(later.sightings.into_iter().map(unplaced));
    }

    fn add_sightings(&mut self, more: impl Iterator<Item = Sighting>) {
        let mut positions = FxHashMap::<u64, usize>::default();
        for sighting in std::mem::take(&mut self.sightings).into_iter().chain(more) {
            let at = *positions.entry(hash(sighting.url.as_str())).or_insert(self.sightings.len());
            match self.sightings.get_mut(at) {
                Some(first) => first.absorb(sighting),
                None => self.sightings.push(sighting),
            }
        }
    }
}

impl Sighting {
    fn of(position: usize, page: &Page, layout: &Layout, prices: &[usize]) -> Self {
        let link = &page.links[position];
        let upward =
            || link.element.into_iter().flat_map(|at| [at].into_iter().chain(page.ancestors(at)));
        let inside = link.element.map_or(&[][..], |at| &page.elements[at..page.elements[at].end]);
        let around = upward().take(2).map(|at| &page.elements[at]);
        let region = link.element.map_or(Region::Frame, |at| layout.regions[at]);
        let is_near = |at: &usize| match region {
            Region::Card => layout.regions[*at] == Region::Card,
            Region::Main => page.elements[*at].text.len() <= NEAR_BYTES,
            Region::Frame => false,
        };
        let near = upward().take(16).take_while(is_near).last().map(|at| &page.elements[at].text);
        let first_price = |from: usize| prices.get(prices.partition_point(|at| *at < from));
        let kinds = upward().take(PLACE_DEPTH).map(|at| page.elements[at].kind());
        Self {
            url: link.url.clone(),
            anchor: link.anchor.clone(),
            positions: vec![position],
            place: kinds.fold(0, |place, kind| hash((place, kind))),
            region,
            is_preview: (inside.iter().take(32).chain(around))
                .any(|element| &*element.tag == "img" || element.heading_level().is_some()),
            near_price: near
                .is_some_and(|text| first_price(text.start).is_some_and(|at| *at < text.end)),
            is_pager: region != Region::Card && is_pager(link),
            is_nofollow: link.is_nofollow,
        }
    }

    fn absorb(&mut self, other: Self) {
        let prominence =
            |region| [Region::Frame, Region::Main, Region::Card].iter().position(|r| *r == region);
        if prominence(other.region) > prominence(self.region) {
            (self.place, self.region) = (other.place, other.region);
        }
        if other.anchor.len() > self.anchor.len() {
            self.anchor = other.anchor;
        }
        self.positions.extend(other.positions);
        self.is_preview |= other.is_preview;
        self.near_price |= other.near_price;
        self.is_pager |= other.is_pager;
        self.is_nofollow &= other.is_nofollow;
    }
}

fn is_pager(link: &Link) -> bool {
    if !has_digit(&link.url[url::Position::BeforePath..]) {
        return false;
    }
    let says_next = || {
        let anchor = fold(&link.anchor);
        matches!(&*anchor, ">" | ">>" | "›" | "»" | "→")
            || tokens(&anchor).count() <= 2
                && tokens(&anchor).any(|word| NEXT_WORDS.contains(&word))
    };
    // "Next" also leads from one advert or article to another, whose URL is a title.
    let is_untitled =
        || address::segments(&link.url).last().is_none_or(|last| tokens(last).count() <= 4);
    address::page_number(&link.url).is_some()
        || link.anchor.len() <= 3 && is_digits(&link.anchor)
        || (link.is_next || link.anchor.len() <= 24 && says_next()) && is_untitled()
}
