//! The entity's title, from its heading or the page's `<title>`.

use super::content::Content;
use garimpo_page::GENERIC_HEADING;
use garimpo_page::text::{longest_part, title_parts, without_site};
use garimpo_page::text::{plain, share_in};

pub fn read(content: &Content) -> Option<String> {
    let cells = content.cells[content.heading_cells.clone()].iter();
    let shown: Vec<_> = cells.filter(|cell| !cell.is_hidden).map(|cell| &*cell.written).collect();
    let heading = shown.join(" ");
    if !heading.is_empty() && !GENERIC_HEADING.are_all_of(&plain(&heading)) {
        return Some(heading);
    }
    let name = without_site(&content.page.title);
    (!name.is_empty() && !GENERIC_HEADING.are_all_of(&plain(name))).then(|| name.to_owned())
}

/// The part of the `<title>` that is about the entity. The longest may be the site's slogan.
pub fn own_part<'a>(content: &'a Content) -> &'a str {
    if content.heading.is_none() {
        return longest_part(&content.title);
    }
    let heading = content.heading_text();
    let alike =
        title_parts(&content.title).into_iter().rev().map(|part| (share_in(&heading, part), part));
    let best = alike.max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(share, _)| *share >= 0.3).map_or("", |(_, part)| part)
}
