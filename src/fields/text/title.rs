//! The element that names the entity, and the entity's title.

use super::content::Content;
use super::standing::OTHERS_HEADING;
use crate::fields::words::{Words, plain, share_in, word_count};
use crate::page::{Layout, Page, Region};

const SEPARATORS: [&str; 7] = [" | ", " - ", " – ", " — ", " :: ", " » ", "｜"];
static NO_NAME: Words = Words::new(
    "menu, home, details, property details, product details, description, detalhes, descricao, \
     detalhes do imovel, detalhes do produto, imovel, produto, product, property, \
     about this home, about this property, sobre o imovel, agent details, property information, detalhes do veiculo, contact, contato",
);

/// The layout's heading if the `<title>` bears it out; else the text that repeats the title.
pub fn heading(page: &Page, layout: &Layout, title: &str) -> Option<usize> {
    let text_of = |at: usize| plain(page.text_of(at));
    let name = longest_part(title);
    let is_first_rank = |at: usize| {
        page.elements[at].heading_level() == Some(1)
            && layout.regions[at] == Region::Main
            && !layout.in_link[at]
            && (1..300).contains(&page.elements[at].text.len())
    };
    let is_site_name =
        |text: &str| text != name && title.ends_with(text) && !title.starts_with(text);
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
    // Where the title is the same on every page, the first heading that says something is taken.
    let is_descriptive = |at: &usize| {
        let text = text_of(*at);
        page.elements[*at].heading_level() <= Some(3)
            && layout.is_own(*at)
            && (3..30).contains(&word_count(&text))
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
    (first_ranks.first().copied().filter(is_telling))
        .or_else(|| layout.heading.filter(is_name))
        .or_else(|| first_ranks.first().copied())
        .or_else(|| headings().find(repeats_title))
        .or_else(|| layout.runs.iter().map(|(_, element)| *element).find(repeats_title))
        .or_else(|| headings().find(is_descriptive))
}

pub fn read(content: &Content) -> Option<String> {
    let cells = content.cells[content.heading_cells.clone()].iter();
    let shown: Vec<_> = cells.filter(|cell| !cell.is_hidden).map(|cell| &*cell.written).collect();
    let heading = shown.join(" ");
    if !heading.is_empty() && !NO_NAME.are_all_of(&plain(&heading)) {
        return Some(heading);
    }
    let name = without_site(&content.page.title);
    (!name.is_empty() && !NO_NAME.are_all_of(&plain(name))).then(|| name.to_owned())
}

/// A `<title>` without a last part that is shorter than the rest, which is the site's name.
pub fn without_site(title: &str) -> &str {
    let cut = SEPARATORS.iter().find_map(|separator| title.rsplit_once(separator));
    cut.filter(|(name, site)| name.len() >= site.len()).map_or(title, |(name, _)| name).trim()
}

pub fn parts(title: &str) -> Vec<&str> {
    SEPARATORS.iter().fold(vec![title], |parts, separator| {
        parts.into_iter().flat_map(|part| part.split(separator)).collect()
    })
}

pub fn longest_part(title: &str) -> &str {
    parts(title).into_iter().rev().max_by_key(|part| part.len()).unwrap_or(title).trim()
}
