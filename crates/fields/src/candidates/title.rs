//! The entity's name.

use garimpo_page::GENERIC_HEADING;
use garimpo_page::text::{longest_part, plain, share_in, title_parts, without_site};

use crate::Source;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::values::{cleaned, text_in};
use crate::declared::{Declared, is_thing};

pub fn all(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let things = declared.nodes().filter(|(_, node)| is_thing(node)).take(3);
    let names = things.filter_map(|(source, node)| {
        Some(Candidate::new(text_in(node, "name")?, source, "a declared name", 4.5))
    });
    let mut all = Vec::from_iter(names);
    let shown = cells[cells.heading.clone()].iter().filter(|cell| !cell.place.is_hidden);
    let heading = Vec::from_iter(shown.map(|cell| &*cell.written)).join(" ");
    if let Some(element) = cells.layout.heading.filter(|_| !heading.is_empty()) {
        all.push(Candidate::new(heading, Source::Text, "the heading", 4.0).within(cells, element));
    }
    // It is written for social networks, with slogans.
    let social = declared.meta(&["og:title"]).find_map(cleaned);
    all.extend(social.map(|title| {
        Candidate::new(without_site(&title), Source::OpenGraph, "the Open Graph title", 1.0)
    }));
    let own = Some(without_site(&cells.page.title)).filter(|title| !title.is_empty());
    all.extend(own.map(|title| Candidate::new(title, Source::Text, "the title element", 0.5)));

    let site = declared.meta(&["og:site_name"]).next().map(plain);
    for candidate in &mut all {
        let text = plain(candidate.choice.datum.text().unwrap_or(""));
        let is_generic = GENERIC_HEADING.are_all_of(&text) || site.as_ref() == Some(&text);
        candidate.add("names the site, or any page", is_generic.into(), -9.0);
        candidate.add(
            "shares no word with the title",
            (share_in(&text, &cells.title) == 0.0 && !cells.title.is_empty()).into(),
            -0.3,
        );
    }
    all
}

/// The part of the folded `<title>` that is about the entity. The longest may be the site's slogan.
pub fn own_part<'a>(cells: &'a Cells) -> &'a str {
    if cells.heading.is_empty() {
        return longest_part(&cells.title);
    }
    let alike = title_parts(&cells.title)
        .into_iter()
        .rev()
        .map(|part| (share_in(&cells.heading_text, part), part));
    let best = alike.max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(share, _)| *share >= 0.3).map_or("", |(_, part)| part)
}
