//! Finds the element that names the entity.

use garimpo_page::{Layout, Page, Region};

use super::standing::OTHERS_HEADING;
use super::title_parts::{longest_part, parts};
use crate::words::{Words, plain, share_in, word_count};

const CARD_LEAD_BYTES: usize = 120;

/// Headings and titles that name no entity.
pub static NO_NAME: Words = Words::new(
    "menu, home, details, property details, product details, description, detalhes, descricao, \
     detalhes do imovel, detalhes do produto, imovel, produto, product, property, \
     about this home, around this home, about this property, sobre o imovel, agent details, property information, detalhes do veiculo, contact, contato",
);

/// The layout's heading if the `<title>` bears it out; else the text that repeats the title.
pub fn find(page: &Page, layout: &Layout, title: &str) -> Option<usize> {
    let text_of = |at: usize| plain(page.text_of(at));
    let name = longest_part(title);
    let is_first_rank = |at: usize| {
        page.elements[at].heading_level() == Some(1)
            && layout.regions[at] == Region::Main
            && !layout.in_link[at]
            && (1..300).contains(&page.elements[at].text.len())
    };
    // The site's name comes last, except in the style `Site :: Page`.
    let is_site_name = |text: &str| {
        text != name && title.ends_with(text) && !title.starts_with(text) && !title.contains(" :: ")
    };
    let is_name = |at: &usize| !NO_NAME.are_all_of(&text_of(*at)) && !is_site_name(&text_of(*at));
    let repeats_title = |at: &usize| {
        let is_fit = layout.is_own(*at) && (8..300).contains(&page.elements[*at].text.len());
        is_fit && {
            let text = text_of(*at);
            word_count(&text) >= 2 && share_in(name, &text) >= 0.6 && share_in(&text, title) >= 0.8
        }
    };
    let headings =
        || (0..page.elements.len()).filter(|&at| page.elements[at].heading_level().is_some());
    let of_rank =
        |rank| headings().filter(move |&at| page.elements[at].heading_level() == Some(rank));
    // Where the title is the same on every page, the first heading that says something is taken.
    let is_descriptive = |at: &usize| {
        let text = text_of(*at);
        (layout.is_own(*at) || heads_false_card(page, layout, *at))
            && (2..30).contains(&word_count(&text))
            && text.split(' ').count() >= 3
            && !text.ends_with(['?', ':'])
            && !OTHERS_HEADING.are_in(&text)
            && is_name(at)
    };
    // A lesser heading that has only a few words of the title yields to a lone, telling `h1`.
    let first_ranks: Vec<_> = headings().filter(|&at| is_first_rank(at)).filter(is_name).collect();
    let is_telling = |at: &usize| {
        let text = text_of(*at);
        let rival = layout.heading.map_or(0.0, |rival| share_in(name, &text_of(rival)));
        first_ranks.len() == 1
            && word_count(&text) >= 4
            && rival < 0.6
            && (layout.heading.is_none() || share_in(&text, title) > 0.0)
            && !title.ends_with(&text)
    };
    // A card's heading may share enough words with the title to be the layout's choice.
    let is_minor = |at: usize| page.elements[at].heading_level() >= Some(3);
    let title_parts = parts(title);
    let is_part = |at: &usize| {
        !layout.in_link[*at]
            && page.elements[*at].text.len() < 300
            && title_parts.contains(&&*text_of(*at))
    };
    let outranks = |at: &usize| {
        layout.heading.is_some_and(|rival| {
            is_minor(rival) && (!is_part(&rival) || text_of(rival) == text_of(*at))
        })
    };
    let exact =
        of_rank(1).chain(of_rank(2)).filter(is_part).max_by_key(|&at| page.elements[at].text.len());
    let headed = exact
        .filter(outranks)
        .or_else(|| first_ranks.first().copied().filter(is_telling))
        .or_else(|| {
            layout.heading.filter(|&at| is_name(&at) && !(is_minor(at) && layout.in_link[at]))
        })
        .or_else(|| first_ranks.first().copied())
        .or_else(|| headings().find(repeats_title));
    if headed.is_some() {
        return headed;
    }
    // What repeats a later part of the title may be the site's slogan.
    let repeater = layout.runs.iter().map(|(_, element)| *element).find(repeats_title);
    (repeater.filter(|&at| share_in(parts(title)[0], &text_of(at)) >= 0.6))
        .or_else(|| of_rank(2).find(is_descriptive))
        .or(repeater)
        .or_else(|| of_rank(3).find(is_descriptive))
}

/// A short advert above one similar listing looks like a card, but a card's linked picture or heading comes early.
fn heads_false_card(page: &Page, layout: &Layout, heading: usize) -> bool {
    let Some(card) = page.ancestors(heading).find(|up| layout.cards.binary_search(up).is_ok())
    else {
        return false;
    };
    let card = &page.elements[card];
    let mut linked = (heading..card.end).filter(|&at| {
        layout.in_link[at]
            && (&*page.elements[at].tag == "img" || page.elements[at].heading_level().is_some())
    });
    linked
        .next()
        .is_some_and(|link| page.elements[link].text.start - card.text.start >= CARD_LEAD_BYTES)
}
