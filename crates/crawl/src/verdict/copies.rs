//! Tells a second view of one thing from a second thing that looks like the first.
//!
//! Likeness alone cannot: two flats in one building differ by a number or two. Each sign of
//! sameness is wrong on some site, so they are weighed together.

use rustc_hash::FxHashMap;

use super::identity::Identity;
use crate::fitted::{Signal, Weights};
use crate::graph::PageId;

/// How many earlier pages under one key a page is compared with.
const CANDIDATES: usize = 6;
/// A key that this many different things have names none of them.
const CROWD: u8 = 3;

#[derive(Default)]
struct Holders {
    /// The first and the latest.
    pages: Vec<u32>,
    things: u8,
}

#[derive(Default)]
pub struct Copies {
    /// Each page's identity, and the first page that showed the same.
    pages: Vec<(Identity, PageId)>,
    by_key: FxHashMap<u64, Holders>,
}

impl Copies {
    /// The earlier pages that may show the same, each with the signs for and against.
    pub fn candidates(&self, identity: &Identity) -> Vec<(PageId, Vec<Signal>)> {
        let holders = identity.keys().filter_map(|key| self.by_key.get(&key));
        let mut pages =
            Vec::from_iter(holders.flat_map(|holders| &holders.pages).map(|&page| page as PageId));
        pages.sort_unstable();
        pages.dedup();
        let trusted = |key| self.by_key.get(&key).is_none_or(|holders| holders.things < CROWD);
        pages
            .into_iter()
            .map(|page| (page, self.pages[page].0.signals(identity, trusted)))
            .collect()
    }

    /// Adds the next page, and gives the first page that showed the same: itself, if none did.
    pub fn add(&mut self, identity: &Identity, weights: &Weights) -> PageId {
        let page = self.pages.len();
        let scored = self
            .candidates(identity)
            .into_iter()
            .map(|(at, signals)| (weights.log_odds(&signals), at));
        let best = scored.filter(|(odds, _)| *odds > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        let original = best.map_or(page, |(_, at)| self.pages[at].1);
        self.pages.push((identity.clone(), original));
        for key in identity.keys() {
            let holders = self.by_key.entry(key).or_default();
            let is_new = holders.pages.iter().all(|&at| self.pages[at as usize].1 != original);
            holders.things = holders.things.saturating_add(is_new.into());
            if holders.pages.len() >= CANDIDATES {
                holders.pages.remove(1);
            }
            holders.pages.push(page as u32);
        }
        original
    }

    pub fn identity(&self, page: PageId) -> &Identity {
        &self.pages[page].0
    }
}

#[cfg(test)]
mod tests {
    use garimpo_fields::Fields;
    use garimpo_page::{Layout, Page};
    use url::Url;

    use super::*;
    use crate::fitted::BUNDLED;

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
                &Identity::of(&page, &layout, Some(&Fields::of(&page, &layout))),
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
