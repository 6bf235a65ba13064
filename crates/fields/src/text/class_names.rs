//! Classes, ids and file names as words that cue lists can match.

use garimpo_page::Page;

/// An element's class and id as lower-case words.
pub fn names_of(page: &Page, element: usize) -> String {
    let ids = &page.marks.ids;
    let id = ids.binary_search_by_key(&element, |(at, _)| *at).map_or("", |at| &ids[at].1);
    names(&page.elements[element].class) + &names(id)
}

/// `oldPrice price_box` gives `old price price box`.
pub fn names(written: &str) -> String {
    let mut words = String::with_capacity(written.len() + 4);
    let mut was_lower = false;
    for c in written.chars() {
        if was_lower && c.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        was_lower = c.is_ascii_lowercase();
    }
    words + " "
}
