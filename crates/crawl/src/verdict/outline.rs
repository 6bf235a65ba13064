//! What a page is like, whatever kind of entity its site has.

use std::sync::Arc;

use garimpo_base::hash::hash;
use garimpo_page::text::{Quantity, Words, fold, is_number};
use garimpo_page::{Layout, Page, Region, Tag};
use serde_json::Value;

use crate::address::has_digit;

const MAX_PASSAGES: usize = 16;
const MAX_BADGES: usize = 32;
const MAX_SECTIONS: usize = 4;
const MAX_SECTION_BYTES: usize = 20;
const MAX_LINE_BYTES: usize = 90;
static COUNTED: Words = Words::new(
    "results, result, products, items, articles, properties, listings, homes, houses, ads, jobs, \
     recipes, events, vehicles, cars, matches, resultados, produtos, itens, imoveis, anuncios, \
     productos, articulos, inmuebles, propiedades, viviendas, resultats, produits, annonces, \
     biens, ergebnisse, ergebnissen, treffer, produkte, artikel, objekte, immobilien, risultati, \
     prodotti, annunci, immobili, resultaten, producten, woningen, wynikow, produktow, ofert, \
     ogloszen, produse, rezultate, товаров, товара, объектов, объявлении, результатов",
);
static OUT_OF: Words = Words::new("of, de, sur, von, di, van, z, din, из");
/// Before a number these make it a boast, and after it a page size.
static VAGUE: Words =
    Words::new("over, than, de, acima, top, last, first, ultimos, show, per, por, par, pro");
static FOUND: Words = Words::new("found, encontrados, encontramos, найдено");

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// Of its own text, and of its cards.
    pub own_bytes: u32,
    pub card_bytes: u32,
    pub has_price: bool,
    /// Its longest runs of own text, each as a hash and a length.
    pub passages: Box<[(u32, u32)]>,
    /// Hashes of what it calls itself: its declared types, its body's classes and its sections' names.
    pub badges: Arc<[u32]>,
    /// As in "240 results".
    pub stated_total: Option<u32>,
}

impl Outline {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let runs = || page.runs.iter().map(|(text, at)| (&page.text[text.clone()], *at));
        let own = runs().filter(|(_, at)| layout.is_own(*at));
        let mut passages =
            Vec::from_iter(own.map(|(text, _)| (hash(text.trim()) as u32, text.len() as u32)));
        let own_bytes = passages.iter().map(|(_, length)| length).sum();
        passages.sort_unstable_by_key(|&(key, length)| (std::cmp::Reverse(length), key));
        passages.dedup();
        passages.truncate(MAX_PASSAGES);
        let cards = runs().filter(|(_, at)| layout[*at].region == Region::Card);
        Self {
            own_bytes,
            card_bytes: cards.map(|(text, _)| text.len() as u32).sum(),
            has_price: own_prices(page, layout).next().is_some(),
            passages: passages.into(),
            badges: badges(page, layout),
            stated_total: stated_total(page, layout),
        }
    }

    pub fn card_share(&self) -> f64 {
        f64::from(self.card_bytes) / f64::from(self.card_bytes + self.own_bytes + 1)
    }
}

pub fn own_prices<'a>(page: &'a Page, layout: &Layout) -> impl Iterator<Item = &'a Quantity> {
    let prices = page.quantities().iter().filter(|found| found.is_price());
    prices.filter(|price| layout.is_own(page.element_at(price.amount.start)))
}

fn badges(page: &Page, layout: &Layout) -> Arc<[u32]> {
    let (classes, id) =
        (page.class(0).split_ascii_whitespace(), page.attribute(&page.elements[0], "id"));
    let declared = &page.declared;
    let mut in_json = Vec::new();
    page.json_ld().for_each(|value| add_types(value, &mut in_json));
    let types = in_json
        .into_iter()
        .chain(declared.item_types.iter().chain(&declared.og_type).map(String::as_str));
    let sections = page.runs.iter().filter(|(text, at)| {
        let is_heading = page.elements[*at].tag.heading_level().is_some();
        is_heading
            && text.len() <= MAX_SECTION_BYTES
            && layout.is_own(*at)
            && layout.heading != Some(*at)
    });
    let sections = sections.take(MAX_SECTIONS).map(|(text, _)| page.text[text.clone()].trim());
    let all = types.chain(id).chain(classes).chain(sections).filter(|name| !has_digit(name));
    let mut seen = rustc_hash::FxHashSet::default();
    all.map(|name| hash(name) as u32).filter(|badge| seen.insert(*badge)).take(MAX_BADGES).collect()
}

fn add_types<'a>(value: &'a Value, types: &mut Vec<&'a str>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| add_types(value, types)),
        Value::Object(fields) => {
            let own = fields.get("@type").map(|kind| kind.get(0).unwrap_or(kind));
            types.extend(own.and_then(Value::as_str));
            fields.values().for_each(|value| add_types(value, types));
        }
        _ => {}
    }
}

/// The largest count in "240 results", "Results: 240" or "1–20 of 240", outside cards and menus.
fn stated_total(page: &Page, layout: &Layout) -> Option<u32> {
    // Each word, with whether it closely follows the one before. An empty one stands for a long run.
    let (mut words, mut end) = (Vec::<(&str, bool)>::new(), 0);
    let offset = |word: &str| word.as_ptr().addr() - page.text.as_ptr().addr();
    for run in page.worded_runs() {
        let place = layout[run.element];
        if place.region == Region::Card
            || place.is_link
            || page.elements[run.element].tag == Tag::Option
        {
            continue;
        } else if run.text.len() > MAX_LINE_BYTES {
            words.push(("", false));
            continue;
        }
        for word in run.words.iter().map(|word| page.spelling(word)) {
            let gap =
                &page.text[std::mem::replace(&mut end, offset(word) + word.len())..offset(word)];
            match words.last_mut() {
                Some((number, _))
                    if matches!(gap, "." | ",")
                        && is_number(number)
                        && is_number(word)
                        && word.len() == 3 =>
                {
                    *number = &page.text[offset(number)..end];
                }
                _ => words.push((word, matches!(gap.trim_ascii(), "" | ":"))),
            }
        }
    }
    let is_count = |at: usize| words.get(at).is_some_and(|(word, _)| is_number(word));
    let is = |list: &Words, at: usize| {
        words
            .get(at)
            .is_some_and(|(word, _)| !is_number(word) && list.leading(&fold(word)).is_some())
    };
    let follows = |at: usize| words.get(at).is_some_and(|(_, is_adjacent)| *is_adjacent);
    let totals = (0..words.len()).filter(|&at| {
        let before = |steps| at.wrapping_sub(steps);
        let ends_range = || {
            is_count(before(2))
                && is(&OUT_OF, before(1))
                && (is_count(before(3)) || is_count(before(4)) || is(&COUNTED, at + 1))
        };
        let is_counted = || {
            follows(at + 1) && is(&COUNTED, at + 1) && !is(&VAGUE, before(1)) && !is(&VAGUE, at + 2)
        };
        is_count(at) && (ends_range() || is_counted() || follows(at) && is(&FOUND, before(1)))
    });
    let totals = totals.filter_map(|at| words[at].0.replace(['.', ','], "").parse().ok());
    totals.filter(|total| *total < 10_000_000).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_is_told_from_other_numbers() {
        for (html, total) in [
            ("<p>Showing 1–16 of 200 results", Some(200)),
            ("<p><b>1.240</b> imóveis encontrados", Some(1_240)),
            ("<p>Items 1 to 12 of 94 total", Some(94)),
            ("<p>Page 2 of 30", None),
            ("<p>Show 48 items per page", None),
            ("<p>Over 5000 products, 30+ homes", None),
        ] {
            let page = Page::parse(html.as_bytes(), None).unwrap();
            assert_eq!(stated_total(&page, &Layout::of(&page)), total, "{html}");
        }
    }
}
