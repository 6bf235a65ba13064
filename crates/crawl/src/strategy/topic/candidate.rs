//! What is known of a link that has not been followed, and the score that makes.
//!
//! The weights were tuned on eight subjects of Wikispeedia; docs/topics.md has the other seven.

use garimpo_page::text::Term;
use garimpo_topic::LinkWords;
use garimpo_topic::embedding::Embedding;

use super::relevance::Relevance;
use crate::Part;

const MAX_MENTIONS: usize = 4;
/// The links of a usual page.
const USUAL_LINKS: f32 = 30.0;
/// Every page of a site has its menu, so a place there says little.
const FRAME_VOTE: f32 = 0.1;

/// Of a URL and its anchors, the share of the one that names the page less surely.
const LESSER_NAME: f32 = 0.15;
const MEANING_WEIGHT: f32 = 2.0;
const NAME_WEIGHT: f32 = 0.7;
const NAME_PROMISE: f32 = 1.4;
const CONTEXT_WEIGHT: f32 = 1.5;
const CONTEXT_PROMISE: f32 = 2.0;
/// One strong word near a link must not speak for all of them.
const MAX_CONTEXT_WORD: f32 = 0.2;
/// A context counts for half when it has this many terms.
const CONTEXT_DOUBT: f32 = 5.0;
const SOURCE_RELEVANCE: f32 = 0.5;
const SOURCE_FOCUS: f32 = 0.1;

#[derive(Default)]
pub struct Candidate {
    /// The name in its URL.
    pub name: Box<[Term]>,
    /// That name is the page's own, as `/moon` is and `/article/7` is not. It then says more than an
    /// anchor, which is often a word of someone else's sentence.
    pub is_named: bool,
    /// Its kind of page: the site and the URL pattern.
    pub kind: u64,
    mentions: Vec<LinkWords>,
    pub votes: Votes,
}

/// Sums over the pages that link to it. A page with few links gives each a greater share.
#[derive(Default)]
pub struct Votes {
    count: f32,
    shares: f32,
    relevant_shares: f32,
}

impl Votes {
    pub fn add(&mut self, relevance: f32, links: usize, is_in_frame: bool) {
        let vote = if is_in_frame { FRAME_VOTE } else { 1.0 };
        let share = vote * (USUAL_LINKS / links as f32).sqrt().min(3.0);
        self.count += 1.0;
        self.shares += share;
        self.relevant_shares += share * relevance;
    }

    fn score(&self, mean: f32) -> f32 {
        let surplus = (self.relevant_shares - mean * self.shares) / (self.shares + 1.0);
        let focus = if self.count > 0.0 { self.shares / self.count } else { 1.0 };
        SOURCE_RELEVANCE * surplus + SOURCE_FOCUS * focus.ln()
    }
}

impl Candidate {
    pub fn mention(&mut self, words: &LinkWords) {
        let is_news = !words.context.is_empty() || self.mentions.is_empty();
        if is_news && self.mentions.len() < MAX_MENTIONS {
            self.mentions.reserve_exact(1);
            self.mentions.push(words.clone());
        }
    }

    pub fn embeddings(&self) -> impl Iterator<Item = &Embedding> {
        self.mentions.iter().filter_map(|mention| mention.embedding.as_ref())
    }

    /// The words alone can carry a link on an off-topic page to the front, which is how a crawl
    /// crosses such pages.
    pub fn score(&self, relevance: &Relevance, without: &[Part]) -> f32 {
        let uses = |part| f32::from(u8::from(!without.contains(&part)));
        let judge = |term: &Term| {
            let (weight, promise) = relevance.of_term(*term);
            (weight, promise * uses(Part::Learning))
        };
        let of_name = |terms: &[Term]| {
            let (weight, promise) = terms.iter().map(judge).fold((0.0, 0.0), add);
            let (weight, length) = (weight / (terms.len() as f32).sqrt(), terms.len() as f32);
            NAME_WEIGHT * weight.abs().sqrt().copysign(weight) + NAME_PROMISE * promise / length
        };
        let anchors = self.mentions.iter().map(|m| &m.anchor).filter(|terms| !terms.is_empty());
        let by_anchor = mean(anchors.map(|terms| of_name(terms)));
        let by_url = (!self.name.is_empty()).then(|| of_name(&self.name));
        let names = match (by_anchor, by_url) {
            (Some(anchor), Some(url)) if self.is_named => url + LESSER_NAME * (anchor - url),
            (Some(anchor), Some(url)) => anchor + LESSER_NAME * (url - anchor),
            _ => by_anchor.or(by_url).unwrap_or(0.0),
        };

        let around = self.mentions.iter().flat_map(|mention| &mention.context).map(judge);
        let around = around.map(|(weight, promise)| {
            let weight = weight.clamp(-MAX_CONTEXT_WORD, MAX_CONTEXT_WORD);
            (CONTEXT_WEIGHT * weight + CONTEXT_PROMISE * promise, 1.0)
        });
        let (context, length) = around.fold((0.0, CONTEXT_DOUBT), add);

        let meaning = relevance.meaning.as_ref();
        let meant = meaning.and_then(|own| mean(self.embeddings().map(|link| own.of_link(link))));

        uses(Part::Anchors) * (names + MEANING_WEIGHT * meant.unwrap_or(0.0))
            + uses(Part::Context) * context / length
            + uses(Part::Votes) * self.votes.score(relevance.mean)
    }
}

fn add(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (a.0 + b.0, a.1 + b.1)
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.map(|value| (value, 1.0)).fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}
