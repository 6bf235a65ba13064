//! Finds the element that names the page.

use super::asides::OTHERS_HEADING;
use super::cards::Holdings;
use super::names::Named;
use crate::Page;
use crate::text::{Words, longest_part, plain, share_in, title_parts, tokens, word_count};

const MAX_BYTES: usize = 300;
const LEAST_MERIT: f64 = 0.5;
/// A title's further words are not looked at.
const MAX_WORDS: usize = 100;

/// Headings and titles that name no entity.
pub static GENERIC_HEADING: Words = Words::new(
    "menu, home, details, property details, product details, description, detalhes, descricao, \
     detalhes do imovel, detalhes do produto, imovel, produto, product, property, \
     about this home, around this home, about this property, sobre o imovel, agent details, \
     property information, detalhes do veiculo, contact, contato",
);

/// The heading that shares most with the title, since a logo or a slogan is often the first `h1`.
pub fn find(page: &Page, holdings: &Holdings, named: &[Named]) -> Option<usize> {
    let title = plain(&page.title[..page.title.floor_char_boundary(4 * MAX_BYTES)]);
    let (words, parts) = (Vec::from_iter(tokens(&title).take(MAX_WORDS)), title_parts(&title));
    let name = longest_part(&title);
    let site = page.meta("og:site_name").next().map(plain);
    let is_link = |at: usize| holdings[at].is_in_link || holdings[at].first_link.is_some();
    // The site's name comes last, except in the styles `Site :: Page` and `Site. Page`.
    let is_generic = |text: &str| {
        let ends_title =
            title.strip_suffix(text).is_some_and(|rest| !rest.trim_end().ends_with(['.', ':']))
                && !title.starts_with(text)
                && !title.contains(" :: ");
        text != name && ends_title
            || site.as_deref() == Some(text)
            || GENERIC_HEADING.are_all_of(text)
    };
    let headings = Vec::from_iter(page.elements.iter().enumerate().filter_map(|(at, element)| {
        let level = element.tag.heading_level().filter(|level| *level <= 4)?;
        let text =
            (1..=MAX_BYTES).contains(&element.text.len()).then(|| plain(page.text_of(at)))?;
        (!is_generic(&text)).then_some((at, level, text))
    }));
    let merit = |(at, level, text): &(usize, u8, String)| {
        let count = tokens(text).count() as f64;
        let shared = tokens(text).filter(|word| words.contains(word)).count() as f64;
        let signs = [
            (*level == 1, 0.6),
            (*level == 1 && count >= 4.0 && shared > 0.0, 0.15),
            (*level <= 2 && count >= 2.0 && parts.contains(&&**text), 0.25),
            (is_link(*at), -0.55),
            (page.lineage(*at).take(3).any(|up| up > 0 && page.class(up).contains("logo")), -1.5),
            (
                page.lineage(*at).take(6).any(|up| {
                    named[up].is_hidden && page.elements[up].text.len() * 2 < page.text.len()
                }),
                -0.3,
            ),
            (*level >= 3 && holdings[*at].is_in_link, -0.5),
        ];
        let likeness = shared / count.max(1.0) * shared.min(4.0) / 4.0;
        (
            likeness + signs.iter().map(|(holds, weight)| f64::from(*holds) * weight).sum::<f64>(),
            *at,
        )
    };
    let best = headings.iter().rev().map(merit).max_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((_, at)) = best.filter(|(merit, _)| *merit >= LEAST_MERIT) {
        return Some(at);
    }

    let is_own = |at: usize| {
        let is_minor = |up: usize| page.elements[up].text.len() * 2 < page.text.len();
        !is_link(at)
            && !page.lineage(at).any(|up| named[up].is_boilerplate && is_minor(up))
            && !holdings.is_in_preview(page, at)
    };
    let repeats = |part: &str| {
        let lengths = (part.len() / 2).max(8)..=(title.len() * 3 / 2).min(MAX_BYTES);
        let holders = page.runs.iter().map(|(_, at)| *at);
        let mut fitting =
            holders.filter(|&at| lengths.contains(&page.elements[at].text.len()) && !is_link(at));
        fitting.find(|&at| {
            let text = plain(page.text_of(at));
            share_in(part, &text) >= 0.6
                && share_in(&text, &title) >= 0.8
                && word_count(&text) >= 2
                && is_own(at)
        })
    };
    // Where the title is the same on every page, the first heading that says something is taken.
    let first_telling = |rank: u8| {
        let found = headings.iter().find(|(at, level, text)| {
            *level == rank
                && (2..30).contains(&word_count(text))
                && text.split(' ').count() >= 3
                && !text.ends_with(['?', ':'])
                && !OTHERS_HEADING.are_in(text)
                && is_own(*at)
        });
        found.map(|(at, ..)| *at)
    };
    // A short one counts if it has no peer, as a section's would.
    let only_second = || {
        let mut seconds = headings.iter().filter(|(at, level, _)| *level == 2 && is_own(*at));
        let (at, _, text) = seconds.next().filter(|_| seconds.next().is_none())?;
        (word_count(text) == 2 && !OTHERS_HEADING.are_in(text)).then_some(*at)
    };
    // What repeats only a later part of the title may be the site's slogan.
    let repeater = repeats(name);
    (repeater.filter(|&at| share_in(parts[0], &plain(page.text_of(at))) >= 0.6))
        .or_else(|| first_telling(2))
        .or(repeater)
        .or_else(|| only_second().filter(|at| first_telling(3).is_none_or(|third| *at < third)))
        .or_else(|| first_telling(3))
}
