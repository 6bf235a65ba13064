//! Finds the content that speaks of other things than the page's subject, and so may rotate
//! between visits.

use url::Url;

use super::cards::{Holdings, MAX_CARD_BYTES};
use crate::text::{Words, plain, word_count};
use crate::{Link, Page, Tag};

const MAX_LINE_BYTES: usize = 400;

pub static OTHERS_HEADING: Words = Words::new(
    "similar*, semelhante*, relacionad*, related, parecid*, recommended, recomendad*, \
     see also, you may like, most viewed, mais vistos, outras opcoes, destaques, you may also, \
     you might also, also like, also viewed, also bought, recently viewed, \
     recently sold, recent listings, latest listings, more properties, other properties, \
     other listings, more listings, featured properties, featured listings, featured products, \
     nearby homes, nearby properties, veja tambem, confira tambem, tambem pode, pode gostar, \
     outros imoveis, mais imoveis, outros anuncios, em destaque, ultimos imoveis, \
     tambien te, otras propiedades, destacad*, similaire*, simili, ahnliche*, weitere angebote, \
     vergelijkbare, gelijkaardige, gerelateerde, podobne, похожие, схожі, おすすめ, 似た",
);

/// For each element. One that `is_major` holds the subject.
pub fn mark(page: &Page, holdings: &Holdings, is_major: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut marks = vec![false; page.elements.len()];
    mark_boxes_of_others(page, holdings, &is_major, &mut marks);
    mark_teasers(page, holdings, &is_major, &mut marks);
    marks
}

/// Marks what follows a heading such as "Similar listings", to the end of its box.
fn mark_boxes_of_others(
    page: &Page,
    holdings: &Holdings,
    is_major: impl Fn(usize) -> bool,
    marks: &mut [bool],
) {
    for (at, element) in page.elements.iter().enumerate() {
        let is_caption = || {
            element.tag.heading_level().is_some()
                || matches!(element.tag, Tag::Strong | Tag::B | Tag::Legend)
                || page.class(at).contains("title")
        };
        let is_free = !marks[at] && !is_major(at) && !holdings[at].is_in_link;
        if !((1..=90).contains(&element.text.len()) && is_free && is_caption()) {
            continue;
        }
        let text = plain(page.text_of(at));
        if word_count(&text) > 8 || !OTHERS_HEADING.are_in(&text) {
            continue;
        }
        let has_more = |up: &usize| page.elements[*up].text.end > element.text.end + 30;
        let Some(holder) = page.ancestors(at).find(has_more) else { continue };
        let mut end = page.elements[holder].end;
        if is_major(holder) {
            // With no box of their own, the others run to the next heading of that rank.
            let rank = element.tag.heading_level().unwrap_or(6);
            let ends = |next: &usize| {
                let level = page.elements[*next].tag.heading_level();
                is_major(*next)
                    || level.is_some_and(|level| level <= rank)
                        && page.elements[*next].parent == element.parent
            };
            end = (element.end..end).find(ends).unwrap_or(end);
        }
        marks[at..end].fill(true);
    }
}

/// Marks the short block with a price or an area around a link to a page like this one. It is
/// not taken for a card when it has no picture, or few like it.
fn mark_teasers(
    page: &Page,
    holdings: &Holdings,
    is_major: impl Fn(usize) -> bool,
    marks: &mut [bool],
) {
    let Some(own) = page.url.as_ref().or(page.declared.canonical.as_ref()) else { return };
    let is_beside_quantity = |link: &&Link| {
        link.element.and_then(|at| block_around(page, at)).is_some_and(|block| {
            let text = &page.elements[block].text;
            text.len() <= MAX_CARD_BYTES && !page.quantities_in(text).is_empty()
        })
    };
    let links = Vec::from_iter(
        page.links.iter().filter(is_beside_quantity).filter(|link| is_sibling(own, &link.url)),
    );
    let length = |at: usize| page.elements[at].text.len();
    for (nth, link) in links.iter().enumerate() {
        let Some(block) = link.element.and_then(|at| block_around(page, at)) else { continue };
        if marks[block] || is_major(block) {
            continue;
        }
        let inside = block..page.elements[block].end;
        // A product's colours are pictures that lead to several such pages.
        let mut around = links[nth.saturating_sub(2)..].iter().take(5);
        let is_card = around.all(|other| {
            other.url == link.url || other.element.is_none_or(|at| !inside.contains(&at))
        }) && holdings[block].image;
        let is_line = length(block) <= MAX_LINE_BYTES && word_count(&link.anchor) >= 2;
        marks[block] = is_card || is_line;
    }
}

/// The innermost element that has more text than this one.
fn block_around(page: &Page, at: usize) -> Option<usize> {
    page.ancestors(at).find(|&up| page.elements[up].text.len() > page.elements[at].text.len())
}

/// Whether two different URLs look like pages of one kind.
fn is_sibling(own: &Url, other: &Url) -> bool {
    fn path(url: &Url) -> &str {
        url.path().trim_end_matches("index.html").trim_matches('/')
    }
    if own.host_str() != other.host_str() {
        return false;
    }
    let (ours, theirs) = (path(own), path(other));
    if ours == theirs {
        let keys =
            |url: &Url| url.query_pairs().map(|(key, _)| key.into_owned()).collect::<Vec<_>>();
        return own.query() != other.query() && keys(own) == keys(other);
    }
    let has_number = |path: &str| path.contains(|c: char| c.is_ascii_digit());
    ours.matches('/').count() == theirs.matches('/').count()
        && match (ours.split_once('/'), theirs.split_once('/')) {
            (Some((our_folder, _)), Some((their_folder, _))) => our_folder == their_folder,
            _ => has_number(ours) && has_number(theirs),
        }
}
