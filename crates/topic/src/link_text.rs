//! What an encoder is told of each link.

use garimpo_page::text::{is_number, tokens};
use garimpo_page::{Layout, Link, Page, Region};
use rustc_hash::FxHashMap;
use url::Url;

const MAX_NAME_WORDS: usize = 12;
/// On each side of a link whose own text says nothing.
const CONTEXT_WORDS: usize = 12;

/// The words of each link's anchor and URL. An anchor that is empty, or that leads to several pages
/// as "read more" does, gives way to the words around it.
pub fn all(page: &Page, layout: &Layout) -> Vec<String> {
    let mut sole_targets = FxHashMap::<&str, Option<&Url>>::default();
    for Link { anchor, url, .. } in &page.links {
        sole_targets.entry(anchor).or_insert(Some(url)).take_if(|target| *target != &**url);
    }
    let text = |link: &Link| {
        let mut words = words_of(&link.anchor);
        if words.is_empty() || sole_targets[&*link.anchor].is_none() {
            words = link.element.map_or(words, |element| around(page, layout, element));
        }
        let mut name = name_in(&link.url);
        words.retain(|word| !name.contains(word));
        name.extend(words);
        name.join(" ")
    };
    page.links.iter().map(text).collect()
}

fn words_of(text: &str) -> Vec<String> {
    tokens(text)
        .filter(|word| !is_number(word))
        .take(MAX_NAME_WORDS)
        .map(str::to_lowercase)
        .collect()
}

/// The last part of the path that has words, without its ending.
fn name_in(url: &Url) -> Vec<String> {
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let names = path.rsplit('/').take(3).map(|segment| match segment.rsplit_once('.') {
        Some((name, ending)) if ending.len() <= 4 => words_of(name),
        _ => words_of(segment),
    });
    names.into_iter().find(|words| !words.is_empty() && *words != ["index"]).unwrap_or_default()
}

/// The element whose text may speak of a link: its card, or the page. None in a menu.
pub fn bounds(layout: &Layout, element: usize) -> Option<usize> {
    match layout[element].region {
        Region::Boilerplate => None,
        Region::Main | Region::Banner | Region::Aside => Some(0),
        // The next card is about something else.
        Region::Card => {
            Some(layout.cards[layout.cards.partition_point(|card| *card <= element) - 1])
        }
    }
}

fn around(page: &Page, layout: &Layout, element: usize) -> Vec<String> {
    let Some(bounds) = bounds(layout, element) else { return words_of(page.text_of(element)) };
    let own = &page.elements[element].text;
    let has_more = |up: &usize| page.elements[*up].text.len() > own.len();
    let block = page.ancestors(element).find(has_more).unwrap_or(0);
    let block = &page.elements[if bounds > 0 { bounds } else { block }].text;
    let before = page.text[block.start..own.start].split_whitespace().rev().take(CONTEXT_WORDS);
    let after = page.text[own.start..block.end].split_whitespace().take(CONTEXT_WORDS);
    Vec::from_iter(before).into_iter().rev().chain(after).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_says_nothing_is_told_by_its_surroundings() {
        let html = "<p>A <a href=/wiki/Viola_da_gamba.html>bowed viola</a>
            <p>Owls hunt at night. <a href=/7>More</a><p>Tea is a drink. <a href=/8>More</a>";
        let page = Page::parse(html.as_bytes(), Some(&"http://a.test".parse().unwrap())).unwrap();
        let expected = ["viola da gamba bowed", "owls hunt at night. more", "tea is a drink. more"];
        assert_eq!(all(&page, &Layout::of(&page)), expected);
    }
}
