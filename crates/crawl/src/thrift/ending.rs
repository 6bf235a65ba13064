//! Leaves the kinds of link that have stopped leading to new entities, and so ends a crawl.
//!
//! Filters, sorts and tags are views of one stock. When view after view shows only known entities,
//! few can be left. A new entity rewards its own kind of link, and those that led to it.

use garimpo_base::hash::hash;
use rustc_hash::FxHashMap;

use crate::address::{has_digit, language_marker, unmarked_segments};
use crate::graph::{Graph, Link, PageId};

/// How many links back from an entity are rewarded.
const CREDITED: usize = 3;
/// This many kinds may each use up their patience before all are left.
const KINDS: f64 = 8.0;

#[derive(Default)]
pub struct Ending {
    /// Requests since the last reward, by kind of link.
    by_kind: FxHashMap<Kind, u32>,
    /// The same over all kinds: in the preferred language, and in the others.
    overall: [u32; 2],
    /// The same over the further pages of listings.
    turned_pages: u32,
}

impl Ending {
    pub fn count(&mut self, kind: Kind, is_foreign: bool, turns_listing: bool) {
        *self.by_kind.entry(kind).or_default() += 1;
        self.overall[usize::from(is_foreign)] += 1;
        self.turned_pages += u32::from(turns_listing);
    }

    /// A list of known entities alone is twice the evidence that another page is.
    pub fn count_repetition(&mut self, kind: Kind) {
        *self.by_kind.entry(kind).or_default() += 1;
    }

    /// Whether it is time to look for witnesses again.
    pub fn is_due(&self) -> bool {
        (self.overall[0] + self.overall[1]) % 8 == 7
    }

    pub fn reward(&mut self, graph: &Graph, entity: PageId) {
        let trail = std::iter::successors(Some(graph.chosen(entity)), |link| {
            Some(graph.chosen(link.source.get()?))
        });
        trail.take(CREDITED).for_each(|link| _ = self.by_kind.remove(&Kind::of(graph, link)));
        (self.overall, self.turned_pages) = Default::default();
    }

    pub fn turned_pages(&self) -> u32 {
        self.turned_pages
    }

    /// The longer the whole site has given nothing, the sooner each kind is left.
    pub fn is_spent(&self, kind: Kind, is_foreign: bool, patience: f64) -> bool {
        let overall = f64::from(self.overall[usize::from(is_foreign)]);
        let own = f64::from(self.by_kind.get(&kind).copied().unwrap_or(0));
        overall >= KINDS * patience || own * (1.0 + overall / (2.0 * patience)) >= patience
    }
}

/// Coarser than a pattern, so that a filter cannot escape by adding a parameter or a folder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind(u64);

impl Kind {
    pub fn of(graph: &Graph, link: &Link) -> Self {
        let url = graph.url(link);
        let (segments, has_query) = (unmarked_segments(&url), url.query().is_some());
        let top = segments.first().filter(|top| segments.len() > 1 && !has_digit(top));
        Self(hash((
            language_marker(&url),
            top,
            segments.len().min(3),
            has_query,
            link.is_pager,
            link.shown.place,
        )))
    }
}
