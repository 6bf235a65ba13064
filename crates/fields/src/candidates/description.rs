//! The text that describes the entity.

use garimpo_page::Region;
use garimpo_page::text::Words;

use crate::Source;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::Declared;
use crate::declared::values::cleaned;

const MAX_BYTES: usize = 2_000;
const LEAST_WORDS: usize = 10;

static NAMES: Words = Words::new(
    "descri*, beschreibung, objektbeschreibung, produktbeschreibung, omschrijving, beschrijving, opis, popis, описание, \
     overview, about this, about the property, sobre o imovel, sobre o produto, remarks",
);

pub fn all(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let mut all =
        Vec::from_iter(declared.texts(&["description"]).take(1).map(|(source, _, text)| {
            sized(Candidate::new(cut(&text), source, "declared", 2.0), &text)
        }));
    let social = declared.meta(&["og:description"]).find_map(cleaned);
    all.extend(social.map(|text| {
        sized(Candidate::new(cut(&text), Source::OpenGraph, "the Open Graph summary", 0.2), &text)
    }));

    let (page, mut end) = (cells.page, 0);
    let prose = cells.near(300).filter(|(at, cell)| {
        cell.words >= LEAST_WORDS && !cells.heading.contains(at) && !cell.place.is_link
    });
    for (at, cell) in prose.take(40) {
        if at < end || all.len() > 5 {
            continue;
        }
        let is_apart = |up: &usize| {
            *up > 0 && cells.layout.heading.is_none_or(|heading| !page.holds(*up, heading))
        };
        let named = page
            .lineage(cell.element)
            .take(4)
            .take_while(is_apart)
            .find(|&up| NAMES.are_in(&cells.names(up)));
        // A block that nothing names is a paragraph, with the paragraphs that follow it.
        let paragraph = page
            .lineage(cell.element)
            .find(|&up| page.elements[up].tag.is_block())
            .filter(is_apart)
            .unwrap_or(cell.element);
        let is_more = |other: usize| {
            let holder = cells[other].element;
            page.holds(named.unwrap_or(paragraph), holder)
                || named.is_none()
                    && page.elements[holder].parent == page.elements[paragraph].parent
                    && cells[other].words >= LEAST_WORDS
        };
        end = (at + 1..cells.len()).find(|&other| !is_more(other)).unwrap_or(cells.len());
        let parts = cells[at..end]
            .iter()
            .filter(|cell| cell.place.region == Region::Main && !cell.place.is_control);
        let text = Vec::from_iter(parts.map(|cell| &*cell.written)).join(" ");
        let is_captioned = cells[at.saturating_sub(2)..at]
            .iter()
            .any(|cell| cell.words <= 4 && NAMES.leading(&cell.text).is_some());
        let candidate = Candidate::shown(cells, at, cut(&text), "a block of prose", 1.0, -0.4)
            .when("its class names a description", named.is_some(), 2.0)
            .when("under a heading that names a description", is_captioned, 2.5);
        all.push(sized(candidate, &text));
    }
    all
}

fn sized(candidate: Candidate, text: &str) -> Candidate {
    candidate.by("long", (text.len().min(MAX_BYTES) as f64 / 100.0).ln_1p(), 0.8).when(
        "cut short",
        text.ends_with("...") || text.ends_with('…'),
        -1.5,
    )
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_BYTES)]
}
