//! Learns which URLs lead to an entity that is already known, such as its translations.
//!
//! A link is tied to an entity if it has a part that only that entity's URL has. A kind of tie is
//! believed once it has led to copies, and next to never to another entity.

use std::num::NonZeroU32;

use garimpo_base::hash::hash;
use garimpo_page::text::tokens;
use rustc_hash::FxHashMap;
use url::Url;

use crate::address::{is_digits, segments, without_ending};
use crate::graph::{Graph, PageId};

/// Copies that a kind of tie must have led to.
const PROOF: u32 = 3;
/// And this many for each other entity.
const COPIES_PER_ERROR: u32 = 20;

#[derive(Clone, Copy)]
struct Owner {
    page: u32,
    /// A hash of where its URL has the part.
    slot: NonZeroU32,
}

struct Tie {
    kind: u64,
    /// Where the link has the part.
    slot: u64,
    owner: PageId,
}

#[derive(Clone, Copy, Default)]
struct Record {
    copies: u32,
    others: u32,
}

#[derive(Default)]
pub struct Aliases {
    /// By the part's value; none for one that several entities have.
    owners: FxHashMap<u64, Option<Owner>>,
    by_kind: FxHashMap<u64, Record>,
    /// The copies that ties have led to, by the slot of the link.
    by_slot: FxHashMap<u64, u32>,
}

impl Aliases {
    pub fn learn(&mut self, graph: &Graph, page: PageId, is_foreign: bool) {
        let (url, original) = (&graph.page_url(page), graph.pages[page].original);
        for Tie { kind, slot, owner } in self.ties(graph, url, is_foreign) {
            let record = self.by_kind.entry(kind).or_default();
            let is_copy = graph.pages[owner].original == original;
            record.copies += u32::from(is_copy);
            *self.by_slot.entry(slot).or_default() += u32::from(is_copy);
            record.others += u32::from(!is_copy && graph.pages[page].is_entity);
        }
        for (slot, value) in parts(url, true).into_iter().filter(|_| graph.pages[page].is_entity) {
            let own = Owner { page: page as u32, slot: NonZeroU32::MIN | hash(slot) as u32 };
            let owner = self.owners.entry(value).or_insert(Some(own));
            owner.take_if(|owner| graph.pages[owner.page as PageId].original != original);
        }
    }

    /// The entity page that a URL is believed to repeat, and on how many copies that belief rests.
    pub fn repeats(&self, graph: &Graph, url: &Url, is_foreign: bool) -> Option<(PageId, u32)> {
        // A known category beside an unknown product id is a new product.
        let proven = |slot: &u64| self.by_slot.get(slot).copied().unwrap_or(0);
        let best = parts(url, false).iter().map(|(slot, _)| proven(slot)).max()?;
        let mut ties =
            self.ties(graph, url, is_foreign).into_iter().filter(|tie| proven(&tie.slot) == best);
        ties.find_map(|Tie { kind, owner, .. }| {
            let Record { copies, others } = *self.by_kind.get(&kind)?;
            (copies >= PROOF && copies >= others * COPIES_PER_ERROR).then_some((owner, copies))
        })
    }

    /// The entity pages that a URL has a tie to, believed or not.
    pub fn suspects(&self, graph: &Graph, url: &Url) -> impl Iterator<Item = PageId> {
        self.ties(graph, url, false).into_iter().map(|tie| tie.owner)
    }

    fn ties(&self, graph: &Graph, url: &Url, is_foreign: bool) -> Vec<Tie> {
        let tie = |(slot, value)| {
            let owner = (*self.owners.get(&value)?)?;
            let page = owner.page as PageId;
            let known = &graph.page_url(page);
            let alike = (
                known.path() == url.path(),
                known.query() == url.query(),
                segments(known).len() == segments(url).len(),
            );
            Some(Tie { kind: hash((slot, owner.slot, alike, is_foreign)), slot, owner: page })
        };
        parts(url, false).into_iter().filter_map(tie).collect()
    }
}

/// Each as its slot and its value. With `naming`, only those that may name the page.
fn parts(url: &Url, naming: bool) -> Vec<(u64, u64)> {
    let segments = segments(url);
    let names = segments.iter().rev().map(|segment| without_ending(segment)).enumerate();
    let names = names.filter(|(from_end, name)| !naming || *from_end == 0 || is_digits(name));
    let mut parts = Vec::from_iter(names.map(|(from_end, name)| (from_end as u64, hash(name))));
    let values = url.query_pairs().filter(|(_, value)| !value.is_empty());
    parts.extend(values.map(|(name, value)| (hash(&name), hash((name, value)))));
    // A translated title keeps its number.
    let title = segments.last().filter(|last| !is_digits(without_ending(last)));
    let number = title.and_then(|title| {
        tokens(title).filter(|token| is_digits(token)).max_by_key(|number| number.len())
    });
    parts.extend(number.map(|number| (u64::MAX, hash(("number", number)))));
    parts
}
