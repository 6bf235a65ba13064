//! Tells a second view of one thing from a second thing that looks like the first.
//!
//! Likeness alone cannot: two flats in one building differ by a number or two. Each sign of
//! sameness is wrong on some site, so they are weighed together.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::identity::Identity;
use crate::fitted::{BUNDLED, Signal, Weights};
use crate::graph::PageId;
use crate::page_index::PageIndex;
use crate::shelf::Shelf;

/// A page is compared with the first page under each of its keys, and with this many of the latest.
const LATEST: usize = 5;
/// A key that this many different things have names none of them.
const CROWD: u8 = 3;

#[derive(Default)]
pub struct Copies {
    identities: Shelf<Identity>,
    /// For each page, the first that showed the same.
    originals: Vec<u32>,
    by_key: PageIndex<LATEST>,
    /// How many things have each key, besides the first.
    others: FxHashMap<u64, u8>,
}

/// For each of some pages, the first of them that shows the same.
pub fn originals<'a>(pages: impl IntoIterator<Item = &'a Identity>) -> Vec<usize> {
    let mut copies = Copies::default();
    pages.into_iter().map(|page| copies.add(page, &BUNDLED.same_entity)).collect()
}

impl Copies {
    /// The earlier pages that may show the same, each with the signs for and against.
    pub fn candidates(&self, identity: &Identity) -> Vec<(PageId, Vec<Signal>)> {
        let mut pages = Vec::from_iter(identity.keys().flat_map(|key| self.by_key.get(key)));
        pages.sort_unstable();
        pages.dedup();
        let trusted = |key| self.others.get(&key).is_none_or(|others| *others < CROWD - 1);
        let compare = |page| {
            let earlier = self.identity(page);
            let shares_key = earlier.keys().any(|key| identity.keys().any(|own| own == key));
            shares_key.then(|| (page, earlier.signals(identity, trusted)))
        };
        pages.into_iter().filter_map(compare).collect()
    }

    /// Adds the next page, and gives the first page that showed the same: itself, if none did.
    pub fn add(&mut self, identity: &Identity, weights: &Weights) -> PageId {
        let page = self.originals.len();
        let scored = self
            .candidates(identity)
            .into_iter()
            .map(|(at, signals)| (weights.log_odds(&signals), at));
        let best = scored.filter(|(odds, _)| *odds > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        let original = best.map_or(page as u32, |(_, at)| self.originals[at]);
        self.identities.push(identity.clone());
        self.originals.push(original);
        for key in identity.keys() {
            let is_own = self.by_key.get(key).map(|at| self.originals[at] == original).max();
            if is_own == Some(false) {
                let others = self.others.entry(key).or_default();
                *others = others.saturating_add(1);
            }
            self.by_key.add(key, page);
        }
        original as PageId
    }

    pub fn identity(&self, page: PageId) -> Cow<'_, Identity> {
        self.identities.get(page)
    }
}

#[cfg(test)]
mod tests {
    use garimpo_fields::{Parts, Reading};
    use garimpo_page::{Layout, Page};
    use url::Url;

    use super::*;

    const TEXT: &str = "A bright flat with 2 rooms, 70 m2 and a wide balcony, close to the river \
        and the market, in a quiet street with trees. R$ 450.000";

    fn are_one(first: (&str, &str), second: (&str, &str)) -> bool {
        let mut copies = Copies::default();
        let originals = [first, second].map(|(path, extra)| {
            let url = Url::parse(&format!("http://a.test{path}")).unwrap();
            let html = format!(
                "<title>Flat in Tower Sol</title><h1>Flat in Tower Sol</h1><p>{TEXT}<p>{extra}"
            );
            let page = Page::parse(html.as_bytes(), Some(&url)).unwrap();
            let layout = Layout::of(&page);
            copies.add(
                &Identity::of(
                    &page,
                    &layout,
                    &[],
                    Some(&Reading::of(&page, &layout, Parts::All).fields),
                ),
                &BUNDLED.same_entity,
            )
        });
        originals == [0, 0]
    }

    #[test]
    fn views_of_one_advert_are_one() {
        let page = ("/flat/3511", "Unit 101 <p>Ask the agent for a visit");
        assert!(are_one(page, ("/contato/contato/x", page.1)));
        assert!(are_one(page, ("/flat/3511/print", "Unit 101")));
        assert!(are_one(page, ("/print.php?id=3511", "Unit 101")));
        assert!(are_one(
            page,
            ("/promo", "Unit 101, seen 77 times <link rel=canonical href=/flat/3511>")
        ));
    }

    #[test]
    fn two_flats_in_one_building_are_two() {
        assert!(!are_one(("/flat/3511", "Unit 101"), ("/flat/3512", "Unit 102")));
        assert!(!are_one(("/tower-7700/a", "Block A"), ("/tower-7700/b", "Block B")));
        let vague = |unit| format!("Unit {unit} <link rel=canonical href=/detail.php>");
        assert!(!are_one(("/detail.php?id=1", &vague(101)), ("/detail.php?id=2", &vague(102))));
    }
}
