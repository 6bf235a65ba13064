//! Tells a second view of one thing from a second thing that looks like the first.
//!
//! Likeness alone cannot: two flats in one building differ by a number or two. So pages are one
//! only if their own text is exactly the same, or if their addresses tie them and their text
//! or their fields agree.

use garimpo_base::hash::hash;
use garimpo_fields::Fields;
use garimpo_page::text::{is_number, prices, tokens};
use garimpo_page::{Layout, Page, site_of};
use rustc_hash::FxHashMap;
use url::Url;

use super::facts::Facts;
use crate::address::{self, is_digits};
use crate::graph::PageId;
use crate::guard::is_noise;
use crate::sample::Sample;

/// With less text of their own, two pages may be equal only because we missed what they show.
const MIN_OWN_BYTES: usize = 80;
/// How many earlier pages under one key a page is compared with.
const CANDIDATES: usize = 6;

/// What a page is about, leaving out its frame and its previews of other pages.
#[derive(Debug, Clone)]
pub struct Identity {
    /// Of the title and all its own text.
    exact: Option<u64>,
    address: Address,
    canonical: Option<u64>,
    heading: Sample,
    title: Sample,
    first_price: Option<u64>,
    words: Sample,
    numbers: Sample,
    facts: Facts,
}

#[derive(Debug, Clone)]
struct Address {
    /// Host left out: saved and staging sites declare another.
    whole: u64,
    /// The addresses that this one extends by folders or by a parameter.
    stems: Box<[u64]>,
    /// Its longest number, and the pattern around that.
    id: Option<u64>,
    pattern: u64,
    /// Its last segment and query.
    name: u64,
}

impl Address {
    /// `site` keeps like addresses on the different sites of a topic crawl apart.
    fn of(url: &Url, site: u64) -> Self {
        let segments = address::segments(url);
        let mut pairs: Vec<_> = url.query_pairs().filter(|(name, _)| !is_noise(name)).collect();
        pairs.sort_unstable();
        let key = |depth: usize, left_out: Option<usize>| {
            let path = segments[..depth]
                .iter()
                .fold(site, |key, s| hash((key, address::without_ending(s))));
            let kept = pairs.iter().enumerate().filter(|(at, _)| Some(*at) != left_out);
            kept.fold(path, |key, (_, pair)| hash((key, pair)))
        };
        let shorter = (1..segments.len()).rev().take(3).map(|depth| key(depth, None));
        let plainer = (0..pairs.len().min(8)).map(|at| key(segments.len(), Some(at)));
        let values = segments.iter().chain(pairs.iter().map(|(_, value)| value));
        let numbers = values.flat_map(|value| tokens(value)).filter(|token| is_digits(token));
        Self {
            whole: key(segments.len(), None),
            stems: shorter.chain(plainer).collect(),
            id: numbers.max_by_key(|number| number.len()).map(|number| hash(("id", site, number))),
            pattern: hash(address::pattern(url)),
            name: hash((segments.last(), &pairs)),
        }
    }
}

impl Identity {
    pub fn of(page: &Page, layout: &Layout, fields: Option<&Fields>) -> Self {
        let own = layout.runs.iter().filter(|(_, element)| layout.is_own(*element));
        let own: String = own.map(|(text, _)| &page.text[text.clone()]).collect();
        let heading = layout.heading.map_or(&*page.title, |heading| page.text_of(heading));
        let after_heading = own.find(heading).map_or(&*own, |at| &own[at..]);
        let first_price = prices(after_heading).next().map(|amount| hash(&after_heading[amount]));
        let declared = page.declared.canonical.as_ref().or(page.declared.og_url.as_ref());
        let site = hash(page.url.as_ref().map(site_of));
        let nowhere = || Address { whole: 0, stems: [].into(), id: None, pattern: 0, name: 0 };
        Self {
            exact: (own.len() >= MIN_OWN_BYTES).then(|| hash((&page.title, heading, &own))),
            address: page.url.as_ref().map_or_else(nowhere, |url| Address::of(url, site)),
            canonical: declared.map(|url| Address::of(url, site).whole),
            heading: Sample::of(tokens(heading)),
            title: Sample::of(tokens(&page.title).chain(tokens(heading))),
            first_price,
            words: Sample::of(tokens(&own).filter(|token| !is_number(token))),
            numbers: Sample::of(tokens(&own).filter(|token| is_number(token))),
            facts: fields.map(Facts::of).unwrap_or_default(),
        }
    }

    fn is_canonical(&self) -> bool {
        self.canonical == Some(self.address.whole)
    }

    fn is_same(&self, other: &Self) -> bool {
        let (a, b) = (&self.address, &other.address);
        let extends = a.stems.contains(&b.whole) || b.stems.contains(&a.whole);
        // A shop may list two things under one description; it then calls each page canonical.
        let are_declared_apart = self.is_canonical()
            && other.is_canonical()
            && a.pattern == b.pattern
            && a.whole != b.whole
            && a.name != b.name
            && !extends;
        if self.exact.is_some() && self.exact == other.exact && !are_declared_apart {
            return true;
        }
        let is_declared = self.canonical == Some(b.whole) || other.canonical == Some(a.whole);
        let shares_id = a.id.is_some() && a.id == b.id;
        // Some sites declare their home page for all, but hardly a page with the same number.
        if is_declared && shares_id && self.title.overlap(&other.title) >= 0.5 {
            return true;
        }
        let shares_code = self.facts.code.is_some() && self.facts.code == other.facts.code;
        let is_other_view = (shares_id || shares_code) && a.pattern != b.pattern;
        if (extends || is_other_view) && self.facts.agree(&other.facts) {
            return true;
        }
        let headings_agree =
            self.heading.share_in(&other.title).min(other.heading.share_in(&self.title)) >= 0.75;
        let prices_clash = self.first_price.zip(other.first_price).is_some_and(|(a, b)| a != b);
        if !headings_agree || prices_clash {
            return false;
        }
        let numbers = self.numbers.overlap(&other.numbers);
        // Many sites declare `/detail.php` for every `/detail.php?id=`, so only the page that a
        // canonical link names can vouch for it.
        if a.whole == b.whole || is_declared {
            return numbers >= 0.5;
        }
        let same_id = shares_id && a.pattern != b.pattern;
        let same_canonical = self.canonical.is_some() && self.canonical == other.canonical;
        let needed = if extends || same_id { 0.85 } else { 1.0 };
        (extends || same_id || same_canonical)
            && numbers >= needed
            && self.words.overlap(&other.words) >= needed - 0.1
    }

    fn keys(&self) -> impl Iterator<Item = u64> {
        let named = [
            self.exact,
            self.canonical,
            Some(self.address.whole),
            self.address.id,
            self.facts.code,
        ];
        named.into_iter().flatten().chain(self.address.stems.iter().copied())
    }
}

#[derive(Default)]
pub struct Copies {
    /// Each page's identity, and the first page that showed the same.
    pages: Vec<(Identity, PageId)>,
    by_key: FxHashMap<u64, Vec<u32>>,
}

impl Copies {
    /// Adds the next page, and gives the first page that showed the same: itself, if none did.
    pub fn add(&mut self, identity: &Identity) -> PageId {
        let page = self.pages.len();
        let candidates = identity.keys().filter_map(|key| self.by_key.get(&key)).flatten();
        let same = candidates
            .map(|&at| &self.pages[at as usize])
            .find(|(earlier, _)| earlier.is_same(identity));
        let original = same.map_or(page, |(_, original)| *original);
        for key in identity.keys() {
            let latest = self.by_key.entry(key).or_default();
            if latest.len() >= CANDIDATES {
                latest.remove(1);
            }
            latest.push(page as u32);
        }
        self.pages.push((identity.clone(), original));
        original
    }

    /// The greater is the better one to stand for its copies: a print view has fewer fields.
    pub fn merit(&self, page: PageId) -> (bool, usize) {
        let identity = &self.pages[page].0;
        (identity.is_canonical(), identity.facts.filled)
    }
}

#[cfg(test)]
mod tests {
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
            copies.add(&Identity::of(&page, &layout, Some(&Fields::of(&page, &layout))))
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
