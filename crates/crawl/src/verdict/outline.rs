//! What a page is like, whatever kind of entity its site has.

use garimpo_base::hash::hash;
use garimpo_page::text::{fold, is_number, tokens};
use garimpo_page::{Layout, Page, Region};

use crate::address::has_digit;

const MAX_PASSAGES: usize = 16;
const MAX_BADGES: usize = 32;
const COUNTED: &str = "results result products items articles properties listings homes houses ads jobs recipes events vehicles cars \
    matches resultados produtos itens imoveis anuncios productos articulos inmuebles propiedades viviendas resultats produits annonces biens \
    ergebnisse ergebnissen treffer produkte artikel objekte immobilien risultati prodotti annunci immobili resultaten producten woningen \
    wynikow produktow ofert ogloszen produse rezultate товаров товара объектов объявлении результатов";
const OUT_OF: &str = "of de sur von di van z din из";
/// Before a number these make it a boast, and after it a page size.
const VAGUE: &str = "over than de acima top last first ultimos show per por par pro";

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// Of its own text, and of its cards.
    pub own_bytes: u32,
    pub card_bytes: u32,
    pub has_price: bool,
    /// Its longest runs of own text, each as a hash and a length.
    pub passages: Box<[(u32, u32)]>,
    /// Hashes of what it calls itself: the classes of its body, and its declared types.
    pub badges: Box<[u32]>,
    /// As in "240 results".
    pub stated_total: Option<u32>,
}

impl Outline {
    /// `prices` has the start of each price in the page's text.
    pub fn of(page: &Page, layout: &Layout, prices: &[usize]) -> Self {
        let runs = || layout.runs.iter().map(|(text, at)| (&page.text[text.clone()], *at));
        let own = runs().filter(|(_, at)| layout.is_own(*at));
        let mut passages =
            Vec::from_iter(own.map(|(text, _)| (hash(text.trim()) as u32, text.len() as u32)));
        let own_bytes = passages.iter().map(|(_, length)| length).sum();
        passages.sort_unstable_by_key(|&(key, length)| (std::cmp::Reverse(length), key));
        passages.dedup();
        passages.truncate(MAX_PASSAGES);
        let cards = runs().filter(|(_, at)| layout.regions[*at] == Region::Card);
        Self {
            own_bytes,
            card_bytes: cards.map(|(text, _)| text.len() as u32).sum(),
            has_price: prices.iter().any(|&start| layout.is_own(layout.element_at(start))),
            passages: passages.into(),
            badges: badges(page),
            stated_total: stated_total(page, layout),
        }
    }

    pub fn card_share(&self) -> f64 {
        f64::from(self.card_bytes) / f64::from(self.card_bytes + self.own_bytes + 1)
    }
}

fn badges(page: &Page) -> Box<[u32]> {
    let classes =
        page.elements.first().into_iter().flat_map(|body| body.class.split_ascii_whitespace());
    let id = page.marks.ids.first().filter(|(element, _)| *element == 0).map(|(_, id)| &**id);
    let declared = &page.declared;
    let in_json = declared
        .json_ld
        .iter()
        .flat_map(|json| json.split("\"@type\"").skip(1))
        .filter_map(|rest| rest.split('"').nth(1));
    let types =
        in_json.chain(declared.item_types.iter().chain(&declared.og_type).map(String::as_str));
    let all = types.chain(id).chain(classes).filter(|name| !has_digit(name));
    let mut seen = rustc_hash::FxHashSet::default();
    all.map(|name| hash(name) as u32).filter(|badge| seen.insert(*badge)).take(MAX_BADGES).collect()
}

/// The largest count in "240 results", "Results: 240" or "1–20 of 240", outside cards and menus.
fn stated_total(page: &Page, layout: &Layout) -> Option<u32> {
    let short = layout.runs.iter().filter(|(_, at)| {
        layout.regions[*at] != Region::Card
            && !layout.in_link[*at]
            && &*page.elements[*at].tag != "option"
    });
    let text = String::from_iter(
        short.map(|(text, _)| if text.len() <= 90 { &page.text[text.clone()] } else { " | long " }),
    );
    let text = fold(&text);
    let mut words: Vec<(String, bool)> = Vec::new();
    let mut end = 0;
    for token in tokens(&text) {
        let start = token.as_ptr().addr() - text.as_ptr().addr();
        let gap = &text[std::mem::replace(&mut end, start + token.len())..start];
        match words.last_mut() {
            Some((number, _))
                if is_number(number)
                    && is_number(token)
                    && token.len() == 3
                    && matches!(gap, "." | ",") =>
            {
                *number += token
            }
            _ => words.push((token.to_owned(), gap.trim().is_empty() || gap.trim() == ":")),
        }
    }
    let is = |list: &str, at: usize| {
        words.get(at).is_some_and(|(word, _)| list.split(' ').any(|each| each == word))
    };
    let is_count = |at: usize| words.get(at).is_some_and(|(word, _)| is_number(word));
    let follows = |at: usize| words.get(at).is_some_and(|(_, is_adjacent)| *is_adjacent);
    let totals = (0..words.len()).filter(|&at| {
        let before = |steps| at.wrapping_sub(steps);
        let ends_range = || {
            is(OUT_OF, before(1))
                && is_count(before(2))
                && (is_count(before(3)) || is_count(before(4)) || is(COUNTED, at + 1))
        };
        let is_counted = || {
            follows(at + 1) && is(COUNTED, at + 1) && !is(VAGUE, before(1)) && !is(VAGUE, at + 2)
        };
        let is_found = || follows(at) && is("found encontrados encontramos наидено", before(1));
        is_count(at) && (ends_range() || is_counted() || is_found())
    });
    totals.filter_map(|at| words[at].0.parse().ok()).filter(|total| *total < 10_000_000).max()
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
