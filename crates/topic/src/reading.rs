//! A page as a topic crawl sees it: its terms, and the terms in and around each of its links.

use std::ops::Range;

use garimpo_page::text::{Bag, Frequencies, Term};
use garimpo_page::{Layout, Page, Region};

use super::documents::main_text;
use super::{Profile, weigh};

/// Terms on each side of a link.
const WINDOW: usize = 8;
const MAX_ANCHOR_TERMS: usize = 12;

#[derive(Debug)]
pub struct Reading {
    /// The cosine with the examples without IDF, which is known only when other pages are.
    pub similarity: f64,
    /// Of the main text.
    pub bag: Bag,
    /// For each of the page's links.
    pub links: Vec<LinkWords>,
}

#[derive(Debug, Clone, Default)]
pub struct LinkWords {
    pub anchor: Box<[Term]>,
    /// Empty in a menu, whose items say nothing of each other.
    pub context: Box<[Term]>,
}

impl Profile {
    pub fn read(&self, page: &Page, layout: &Layout) -> Reading {
        let found = self.analyser.terms(&page.text);
        let offset = |word: &str| word.as_ptr().addr() - page.text.as_ptr().addr();
        let within = |text: &Range<usize>| {
            let before = |end: usize| found.partition_point(|(_, word)| offset(word) < end);
            before(text.start)..before(text.end)
        };
        let terms = |range: Range<usize>| found[range].iter().map(|(term, _)| *term);
        let bag = self.analyser.bag(&main_text(page, layout));

        let context = |element: usize| {
            let bounds = match layout[element].region {
                Region::Boilerplate => return Box::default(),
                Region::Main | Region::Banner | Region::Aside => 0,
                // The next card is about something else.
                Region::Card => layout.cards[layout.cards.partition_point(|c| *c <= element) - 1],
            };
            let [bounds, own] = [bounds, element].map(|at| within(&page.elements[at].text));
            let before = own.start.saturating_sub(WINDOW).max(bounds.start)..own.start;
            terms(before).chain(terms(own.end..bounds.end.min(own.end + WINDOW))).collect()
        };
        let links = page.links.iter().map(|link| LinkWords {
            anchor: self.name_terms(&link.anchor),
            context: link.element.map(context).unwrap_or_default(),
        });
        Reading {
            similarity: weigh(&bag, &Frequencies::default()).cosine(&self.unweighted),
            links: links.collect(),
            bag,
        }
    }

    /// The first terms of an anchor, or of a name in a URL.
    pub fn name_terms(&self, name: &str) -> Box<[Term]> {
        self.analyser.terms(name).iter().take(MAX_ANCHOR_TERMS).map(|(term, _)| *term).collect()
    }
}
