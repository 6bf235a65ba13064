//! How relevant each fetched page is, and what that says of each term. Nobody labels anything:
//! the examples judge the pages, and the pages then judge the words.

use std::sync::Arc;

use garimpo_page::text::{Bag, Frequencies, Term, Vector};
use garimpo_topic::embedding::Embedding;
use garimpo_topic::{Profile, Reading, weigh};
use rustc_hash::FxHashMap;

use super::meaning::Meaning;
use crate::Part;

/// A page is its heaviest terms. The rest are passing mentions.
const TERMS_A_PAGE: usize = 400;
const THIN_PAGE_TERMS: usize = 20;
/// The first pages are weighed again at each revision, since IDF was a guess when they came.
const EARLY_PAGES: usize = 40;
/// The page at this rank, and all above it, have relevance 1.
const FULLY_RELEVANT: f32 = 0.75;
/// The best of pages that are all off the topic must not pass for relevant.
const LEAST_FULL_MATCH: f32 = 0.15;
/// The pull of the best pages, and the push of the worst, against 1 for the examples.
const FEEDBACK: f32 = 8.0;
/// Feedback is weak until it rests on many more pages than this.
const FEEDBACK_DOUBT: f32 = 5.0;
const EXAMPLE_RELEVANCE: f32 = 1.5;
/// A term's promise counts for half when its weights in the pages sum to this.
const TERM_DOUBT: f32 = 0.3;
/// An encoder's share in a page's relevance; the rest is its words'.
const ENCODER_SHARE: f32 = 0.4;

#[derive(Default)]
struct Word {
    /// In the topic as feedback has left it.
    weight: f32,
    /// Its weights in the pages, and those times each page's relevance.
    mass: f32,
    relevant_mass: f32,
}

pub struct Relevance {
    profile: Arc<Profile>,
    without: Vec<Part>,
    pub meaning: Option<Meaning>,
    frequencies: Frequencies,
    early: Vec<Bag>,
    pages: Vec<Vector>,
    words: FxHashMap<Term, Word>,
    /// The match with the topic at which a page is fully relevant: by its words, by its meaning, and
    /// by both together, which is under 1 when the examples are in another language.
    scales: [f32; 3],
    /// By page, from 0 to 1.
    pub of_page: Vec<f32>,
    pub mean: f32,
}

impl Relevance {
    pub fn new(profile: Arc<Profile>, without: &[Part]) -> Self {
        Self {
            frequencies: profile.frequencies(),
            meaning: Meaning::new(&profile.embeddings),
            profile,
            without: without.to_vec(),
            early: Vec::new(),
            pages: Vec::new(),
            words: FxHashMap::default(),
            scales: [1.0; 3],
            of_page: Vec::new(),
            mean: 0.0,
        }
    }

    /// Judges the next page by the topic as it stands. `link` is the one that led to it.
    pub fn add(&mut self, Reading { bag, embedding, .. }: &Reading, link: Option<Embedding>) {
        if let Some(meaning) = &mut self.meaning {
            meaning.add_page(embedding.clone(), link);
        }
        self.frequencies.add(bag);
        if self.early.len() < EARLY_PAGES {
            self.early.push(bag.clone());
        }
        self.pages.push(heaviest(bag, &self.frequencies));
        let page = self.pages.len() - 1;
        let relevance = (self.mixed(self.matches(page, 0.0)) / self.scales[2]).min(1.0);
        credit(&mut self.words, &self.pages[page], relevance);
        self.of_page.push(relevance);
    }

    /// Judges all pages again. It starts from the examples each time, so errors cannot build on
    /// one another and carry the crawl off its topic.
    pub fn revise(&mut self) {
        for (page, bag) in self.pages.iter_mut().zip(&self.early) {
            *page = heaviest(bag, &self.frequencies);
        }
        self.words.clear();
        for (term, weight) in self.profile.vector(&self.frequencies).iter() {
            self.words.entry(term).or_default().weight = weight;
        }
        self.meaning.iter_mut().for_each(|meaning| meaning.reset(&self.of_page));
        self.judge(&vec![0.0; self.pages.len()]);
        if !self.without.contains(&Part::Feedback) {
            let pulls = pulls(&self.of_page);
            for (page, pull) in self.pages.iter().zip(&pulls) {
                for (term, weight) in page.iter() {
                    self.words.entry(term).or_default().weight += pull * weight;
                }
            }
            self.meaning.iter_mut().for_each(|meaning| meaning.feed_back(&pulls));
            self.judge(&pulls);
        }
        if let Some(meaning) = &mut self.meaning {
            meaning.take_aim(
                &self.of_page,
                self.scales[1],
                !self.without.contains(&Part::Learning),
            );
        }
        for bag in &self.profile.bags {
            credit(&mut self.words, &weigh(bag, &self.frequencies), EXAMPLE_RELEVANCE);
        }
        for (page, relevance) in self.pages.iter().zip(&self.of_page) {
            credit(&mut self.words, page, *relevance);
        }
    }

    /// `pulls` is what each page has added to the topic, and may not count in its own favour.
    fn judge(&mut self, pulls: &[f32]) {
        let matches =
            Vec::from_iter((0..).zip(pulls).map(|(page, pull)| self.matches(page, *pull)));
        for way in 0..2 {
            self.scales[way] = full_match(matches.iter().map(|own| own[way])).max(LEAST_FULL_MATCH);
        }
        let mixed = Vec::from_iter(matches.into_iter().map(|own| self.mixed(own)));
        if self.meaning.is_some() {
            self.scales[2] = full_match(mixed.iter().copied()).max(ENCODER_SHARE);
        }
        self.of_page = mixed.iter().map(|each| (each / self.scales[2]).min(1.0)).collect();
        self.mean = self.of_page.iter().sum::<f32>() / mixed.len() as f32;
    }

    /// By its words, and by its meaning.
    fn matches(&self, page: usize, pull: f32) -> [f32; 2] {
        let terms = self.pages[page].iter();
        let by_words =
            terms.filter_map(|(term, weight)| Some(self.words.get(&term)?.weight * weight));
        [
            by_words.sum::<f32>() - pull,
            self.meaning.as_ref().map_or(0.0, |own| own.matching(page, pull)),
        ]
    }

    fn mixed(&self, matches: [f32; 2]) -> f32 {
        let [words, meaning] = [0, 1].map(|way| (matches[way] / self.scales[way]).clamp(0.0, 1.0));
        if self.meaning.is_some() { words + ENCODER_SHARE * (meaning - words) } else { words }
    }

    /// A term's weight in the topic, on the scale of relevance, and its promise: how much more
    /// relevant than others the pages that use it are.
    pub fn of_term(&self, term: Term) -> (f32, f32) {
        self.words.get(&term).map_or((0.0, 0.0), |word| {
            let surplus = word.relevant_mass - self.mean * word.mass;
            (word.weight / self.scales[0], surplus / (word.mass + TERM_DOUBT))
        })
    }
}

fn full_match(matches: impl Iterator<Item = f32>) -> f32 {
    let mut matches = Vec::from_iter(matches);
    let rank = ((matches.len() - 1) as f32 * FULLY_RELEVANT).round() as usize;
    *matches.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// A term that no other page has can match nothing, and would only weaken the rest. A thin page keeps
/// them, or its few other terms would have too much say.
fn heaviest(bag: &Bag, frequencies: &Frequencies) -> Vector {
    let all = weigh(bag, frequencies);
    let shared = Vec::from_iter(all.iter().filter(|(term, _)| frequencies.holders(*term) > 1));
    let kept = if shared.len() < THIN_PAGE_TERMS { all } else { shared.into_iter().collect() };
    kept.top(TERMS_A_PAGE).into_iter().collect()
}

fn credit(words: &mut FxHashMap<Term, Word>, page: &Vector, relevance: f32) {
    for (term, weight) in page.iter() {
        let word = words.entry(term).or_default();
        word.mass += weight;
        word.relevant_mass += weight * relevance;
    }
}

/// Rocchio's weights. Cubes leave the doubtful pages in the middle with next to no say.
fn pulls(relevances: &[f32]) -> Vec<f32> {
    let (good, bad) = (|r: &f32| r.powi(3), |r: &f32| (1.0 - r).powi(3));
    let all_good = relevances.iter().map(good).sum::<f32>() + FEEDBACK_DOUBT;
    let all_bad = relevances.iter().map(bad).sum::<f32>() + FEEDBACK_DOUBT;
    relevances.iter().map(|r| FEEDBACK * (good(r) / all_good - bad(r) / all_bad)).collect()
}
