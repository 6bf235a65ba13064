//! A page as a topic crawl sees it: its terms, and the terms in and around each of its links.

use std::ops::Range;

use garimpo_page::text::{Bag, Frequencies, Term};
use garimpo_page::{Layout, Page};

use super::documents::main_text;
use super::embedding::{Embedding, lead};
use super::{Profile, link_text, weigh};

/// Terms on each side of a link.
const WINDOW: usize = 8;
const MAX_ANCHOR_TERMS: usize = 12;
/// A page's later links are judged by their words alone, which bounds its cost.
const MAX_EMBEDDED_LINKS: usize = 1_000;

#[derive(Debug)]
pub struct Reading {
    /// The cosine with the examples without IDF, which is known only when other pages are.
    pub similarity: f64,
    /// Of the main text.
    pub bag: Bag,
    pub embedding: Option<Embedding>,
    /// For each of the page's links.
    pub links: Vec<LinkWords>,
}

#[derive(Debug, Clone, Default)]
pub struct LinkWords {
    pub anchor: Box<[Term]>,
    /// Empty in a menu, whose items say nothing of each other.
    pub context: Box<[Term]>,
    pub embedding: Option<Embedding>,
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
        let text = main_text(page, layout);
        let (bag, mut embeddings) =
            (self.analyser.bag(&text), self.embed(&text, page, layout).into_iter());
        let embedding = embeddings.next();

        let context = |element: usize| {
            let Some(bounds) = link_text::bounds(layout, element) else { return Box::default() };
            let [bounds, own] = [bounds, element].map(|at| within(&page.elements[at].text));
            let before = own.start.saturating_sub(WINDOW).max(bounds.start)..own.start;
            terms(before).chain(terms(own.end..bounds.end.min(own.end + WINDOW))).collect()
        };
        let links = page.links.iter().map(|link| LinkWords {
            anchor: self.name_terms(&link.anchor),
            context: link.element.map(context).unwrap_or_default(),
            embedding: embeddings.next(),
        });
        Reading {
            similarity: weigh(&bag, &Frequencies::default()).cosine(&self.unweighted),
            links: links.collect(),
            bag,
            embedding,
        }
    }

    /// The page, then its links; none without an embedder.
    fn embed(&self, text: &str, page: &Page, layout: &Layout) -> Vec<Embedding> {
        let Some(embedder) = &self.embedder else { return Vec::new() };
        let links = link_text::all(page, layout).into_iter().take(MAX_EMBEDDED_LINKS);
        let texts =
            Vec::from_iter([text.to_owned()].into_iter().chain(links).map(|text| lead(&text)));
        let embedded = embedder.embed(&texts);
        embedded
            .inspect_err(|error| tracing::warn!("{error}; a page is judged by its words alone"))
            .unwrap_or_default()
    }

    /// The first terms of an anchor, or of a name in a URL.
    pub fn name_terms(&self, name: &str) -> Box<[Term]> {
        self.analyser.terms(name).iter().take(MAX_ANCHOR_TERMS).map(|(term, _)| *term).collect()
    }
}
