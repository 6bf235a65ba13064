//! The requests that `adaptive` saves: other languages, known entities, and views that repeat them.
//!
//! As with the guards, a link is only held, and is judged again when nothing else is left.

mod aliases;
mod ending;

use garimpo_base::hash::hash;
use rustc_hash::FxHashMap;
use url::{Position, Url};

use self::aliases::Aliases;
use self::ending::{Ending, Kind};
use crate::graph::{Graph, Hold, Link, LinkId, LinkText, PageId};
use crate::languages::Languages;
use crate::reading::Reading;
use crate::shelf::Shelf;
use crate::stock::{Stock, is_mapped};

/// For this many pages, other languages wait even though the preferred one has given no entity.
pub const PAGES_FOR_LANGUAGE: usize = 40;
/// While a stated total is not reached, patience is this many times as long.
const WHILE_SHORT: f64 = 3.0;
/// And once the sitemap or a stated total vouches for the entities found, this many.
const ONCE_VOUCHED: f64 = 0.25;
/// To see whether they do takes a look at every page, so it waits a request for this many pages.
const PAGES_A_REQUEST: usize = 600;

pub struct Thrift {
    patience: u32,
    /// With `--exhaustive`, the poor links only go last.
    is_exhaustive: bool,
    avoids_duplicates: bool,
    aliases: Aliases,
    /// The page that first named each URL, by its hash, as its translation.
    translations: FxHashMap<u64, PageId>,
    ending: Ending,
    /// Whether each page has been rewarded as a new entity.
    rewarded: Vec<bool>,
    titles: Shelf<Box<str>>,
    is_vouched: bool,
    requests_since_look: usize,
    swept: Vec<LinkId>,
}

/// What is known of the site.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub graph: &'a Graph,
    pub stock: &'a Stock,
    pub languages: &'a Languages,
    pub entities: usize,
}

impl Known<'_> {
    pub fn is_foreign(&self, link: &Link) -> bool {
        self.languages.is_foreign(&self.graph.url(link))
    }
}

impl Thrift {
    pub fn new(patience: u32, is_exhaustive: bool, avoids_duplicates: bool) -> Self {
        let (aliases, translations, ending, rewarded, titles) = Default::default();
        Self {
            patience,
            is_exhaustive,
            avoids_duplicates,
            aliases,
            translations,
            ending,
            rewarded,
            titles,
            is_vouched: false,
            requests_since_look: 0,
            swept: Vec::new(),
        }
    }

    /// Takes note of a request, whatever came of it.
    pub fn count(&mut self, known: Known, chosen: LinkId) {
        let link = &known.graph.links[chosen];
        self.ending.count(
            Kind::of(known.graph, link),
            known.is_foreign(link),
            turns_listing(known, link),
        );
        self.requests_since_look += 1;
        if self.ending.is_due()
            && self.requests_since_look * PAGES_A_REQUEST >= known.graph.pages.len()
        {
            self.requests_since_look = 0;
            self.is_vouched = known.stock.whole_total(known.graph, known.entities).is_some()
                || is_mapped(known.graph);
        }
    }

    pub fn learn(&mut self, known: Known, page: PageId, reading: &Reading, was_revised: bool) {
        for (_, url) in &reading.alternates {
            self.translations.entry(hash(url.as_str())).or_insert(page);
        }
        self.rewarded.push(false);
        if was_revised {
            self.aliases = Aliases::default();
        }
        let graph = known.graph;
        self.titles.push(reading.title.as_str().into());
        if known.stock.is_listing(graph, page) {
            self.ending.count_repetition(Kind::of(graph, graph.chosen(page)));
        }
        for page in if was_revised { 0 } else { page }..=page {
            self.aliases.learn(graph, page, known.languages.is_foreign(&graph.page_url(page)));
            if graph.is_new_entity(page) && !std::mem::replace(&mut self.rewarded[page], true) {
                self.ending.reward(graph, page);
            }
        }
    }

    pub fn hold(&self, known: Known, id: LinkId, last_chance: bool) -> Option<Hold> {
        let link = &known.graph.links[id];
        let is_foreign = known.is_foreign(link);
        let lets_all_go = last_chance && (self.is_exhaustive || self.swept.contains(&id));
        if link.depth == 0 || lets_all_go {
            None
        } else if self.duplicate(known, link).is_some_and(|copies| {
            !(last_chance
                && (is_spot_check(&known.graph.url(link), copies)
                    || self.may_hide_more(known, link)))
        }) || !last_chance && self.is_named_as_known(known, link)
        {
            Some(Hold::Duplicate)
        } else if is_foreign
            && !last_chance
            && (known.entities > 0 || known.graph.pages.len() < PAGES_FOR_LANGUAGE)
        {
            Some(Hold::Foreign)
        } else {
            self.is_fruitless(known, link, is_foreign).then_some(Hold::Fruitless)
        }
    }

    /// If a link is believed to repeat a known entity, on how many copies that belief rests.
    pub fn duplicate(&self, known: Known, link: &Link) -> Option<u32> {
        let (graph, url) = (known.graph, known.graph.url(link));
        let is_foreign = known.languages.is_foreign(&url);
        let declared =
            self.translations.get(&hash(url.as_str())).filter(|page| graph.pages[**page].is_entity);
        let (page, copies) = declared
            .map(|page| (*page, u32::MAX))
            .or_else(|| self.aliases.repeats(graph, &url, is_foreign))?;
        let is_better = !is_foreign && known.languages.is_foreign(&graph.page_url(page));
        (self.avoids_duplicates && !is_better).then_some(copies)
    }

    /// A tie needs no proof to put a link last, if the link has that entity's name too.
    fn is_named_as_known(&self, known: Known, link: &Link) -> bool {
        let LinkText { url, anchor } = &*known.graph.text(link);
        let is_named = |page: PageId| {
            self.titles.get(page).contains(&**anchor)
                && !known.languages.is_foreign(&known.graph.page_url(page))
        };
        self.avoids_duplicates
            && anchor.len() > 3
            && self.aliases.suspects(known.graph, url).any(is_named)
    }

    /// While a stated total is not reached, even a second view of an entity may link to the rest.
    pub fn may_hide_more(&self, known: Known, link: &Link) -> bool {
        !known.is_foreign(link)
            && known.stock.stated_total(known.graph, known.entities + 1).is_some()
            && !self.ending.is_spent(Kind::of(known.graph, link), false, self.patience.into())
    }

    /// Lets these fruitless links go after all, if they are so few that certainty is cheap. It does so once.
    pub fn sweep(&mut self, links: &[LinkId]) -> bool {
        let is_cheap = self.swept.is_empty() && links.len() as u32 <= self.patience / 2;
        self.swept.extend(links.iter().filter(|_| is_cheap));
        is_cheap && !links.is_empty()
    }

    fn is_fruitless(&self, known: Known, link: &Link, is_foreign: bool) -> bool {
        if self.is_exhaustive || known.entities == 0 {
            return false;
        }
        let usual = f64::from(self.patience);
        let is_short = known.stock.stated_total(known.graph, known.entities + 1).is_some();
        // Beside the cost of a large stock, looking a little longer costs next to nothing.
        let factor = if is_short {
            WHILE_SHORT
        } else if self.is_vouched {
            ONCE_VOUCHED
        } else {
            1.0
        };
        let patience = usual * (known.entities as f64 / 400.0).sqrt().max(1.0) * factor;
        // A list of known entities may still end in some that are not, so one is read to its end.
        let pages_of_a_list = (2.0 * usual).max(known.entities as f64 / 8.0) * factor;
        self.ending.is_spent(Kind::of(known.graph, link), is_foreign, patience)
            && known.stock.chance(link) * usual < 1.0
            && !(turns_listing(known, link)
                && f64::from(self.ending.turned_pages()) < pages_of_a_list)
    }
}

fn turns_listing(known: Known, link: &Link) -> bool {
    link.is_pager && link.source.get().is_some_and(|page| known.stock.is_listing(known.graph, page))
}

/// A few believed duplicates are requested all the same, and the fewer the better the belief stands.
fn is_spot_check(url: &Url, copies: u32) -> bool {
    let lot = hash(&url[Position::BeforePath..]) as u32;
    f64::from(lot) / f64::from(u32::MAX) < 4.0 / f64::from(copies).powi(2)
}
