//! A link as one page shows it.

use std::sync::Arc;

use garimpo_base::hash::hash;
use garimpo_fetch::is_action_label;
use garimpo_page::text::{Quantity, fold, tokens};
use garimpo_page::{Holder, Layout, Link, Page, Region, Tag};
use rustc_hash::FxHashMap;
use url::Url;

use crate::address::{self, has_digit, is_digits};
use crate::graph::Shown;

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

/// All the links from one page to one URL, taken together.
#[derive(Debug, Clone)]
pub struct Sighting {
    pub url: Arc<Url>,
    pub anchor: String,
    /// Its places in the page's links. None if only a later state of the page has it.
    pub positions: Vec<usize>,
    /// The same for links that one line of a template made.
    pub place: u64,
    /// `Main` for all content.
    pub region: Region,
    /// Around a picture or in a heading, as the link of a preview is.
    pub is_preview: bool,
    pub near_price: bool,
    pub is_pager: bool,
    pub is_nofollow: bool,
    /// Its text says that it edits a basket or the like.
    pub is_action: bool,
    /// How the page holds it, unless as a plain link.
    pub holder: Option<Holder>,
    /// A form would request it.
    pub is_form: bool,
}

impl Sighting {
    pub fn of(link: &Link, page: &Page, layout: &Layout) -> Self {
        let upward = || link.element.into_iter().flat_map(|at| page.lineage(at));
        let inside = link.element.map_or(&[][..], |at| &page.elements[at..page.elements[at].end]);
        let around = upward().take(2).map(|at| &page.elements[at]);
        let region = link.element.map_or(Region::Boilerplate, |at| layout[at].region);
        let region = if region.is_content() { Region::Main } else { region };
        let is_near = |at: &usize| match region {
            Region::Card => layout[*at].region == Region::Card,
            Region::Boilerplate => false,
            _ => page.elements[*at].text.len() <= NEAR_BYTES,
        };
        let near = upward().take(16).take_while(is_near).last().map(|at| &page.elements[at].text);
        let kinds = upward().take(PLACE_DEPTH).map(|at| page.elements[at].kind);
        Self {
            url: link.url.clone(),
            anchor: link.anchor.clone(),
            positions: Vec::new(),
            place: kinds.fold(0, |place, kind| hash((place, kind))),
            region,
            is_preview: (inside.iter().take(32).chain(around))
                .any(|element| element.tag == Tag::Img || element.tag.heading_level().is_some()),
            near_price: near
                .is_some_and(|text| page.quantities_in(text).iter().any(Quantity::is_price)),
            is_pager: region != Region::Card && is_pager(link),
            is_nofollow: link.is_nofollow,
            // A card's "Add to cart" may be a plain link to the product, but then it has neither of these.
            is_action: (link.is_nofollow || link.url.query().is_some())
                && is_action_label(&link.anchor),
            holder: None,
            is_form: false,
        }
    }

    /// An address that no element shows. Those of one holder and pattern stand in one place.
    pub fn unseen(url: impl Into<Arc<Url>>, holder: Option<Holder>) -> Self {
        let url = url.into();
        Self {
            anchor: String::new(),
            positions: Vec::new(),
            place: hash((holder, address::family(&url))),
            region: Region::Main,
            is_preview: false,
            near_price: false,
            is_pager: address::page_number(&url) > Some(1),
            is_nofollow: false,
            is_action: false,
            holder,
            is_form: false,
            url,
        }
    }

    /// Whether it stands in the content as a card does, or as a record of data.
    pub fn is_card(&self) -> bool {
        self.region == Region::Card
            || self.region == Region::Main && (self.is_preview || self.holder == Some(Holder::Data))
    }

    pub fn add_to(&self, shown: &mut Shown) {
        let (is_card, is_boilerplate) = (self.is_card(), self.region == Region::Boilerplate);
        shown.as_preview |= is_card;
        shown.with_price |= is_card && self.near_price;
        shown.in_boilerplate |= is_boilerplate;
        let prominence = 1
            + u8::from(!is_boilerplate)
            + u8::from(is_card)
            + u8::from(is_card && self.near_price);
        if prominence > shown.prominence {
            (shown.place, shown.prominence) = (self.place, prominence);
            (shown.holder, shown.is_form) = (self.holder, self.is_form);
        }
    }

    fn absorb(&mut self, other: Self) {
        let prominence = |region| {
            [Region::Boilerplate, Region::Main, Region::Card].iter().position(|r| *r == region)
        };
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
        self.is_action &= other.is_action;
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
    let is_page_size = || {
        let is_size = |name: &str| {
            ["limit", "size", "count", "show", "per"]
                .iter()
                .any(|word| name.to_ascii_lowercase().contains(word))
        };
        link.url.query_pairs().any(|(name, value)| value == link.anchor && is_size(&name))
    };
    address::page_number(&link.url).is_some()
        || link.anchor.len() <= 3 && is_digits(&link.anchor) && !is_page_size()
        || (link.is_next || link.anchor.len() <= 24 && says_next()) && is_untitled()
}

/// One sighting for each URL, in order of first appearance.
pub fn merged(all: impl Iterator<Item = Sighting>) -> Vec<Sighting> {
    let (mut sightings, mut positions) = (Vec::<Sighting>::new(), FxHashMap::default());
    for sighting in all {
        let at = *positions.entry(hash(sighting.url.as_str())).or_insert(sightings.len());
        match sightings.get_mut(at) {
            Some(first) => first.absorb(sighting),
            None => sightings.push(sighting),
        }
    }
    sightings
}
