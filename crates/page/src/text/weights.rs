//! Counts of terms, and their TF-IDF weights. Terms are kept in order, so sums are repeatable.

use rustc_hash::FxHashMap;

use super::Term;

/// How often a text has each term.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bag(Vec<(Term, u32)>);

impl FromIterator<Term> for Bag {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let mut terms = Vec::from_iter(terms);
        terms.sort_unstable();
        Self(terms.chunk_by(Term::eq).map(|same| (same[0], same.len() as u32)).collect())
    }
}

impl Bag {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each distinct term with its count.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Term, u32)> {
        self.0.iter().copied()
    }
}

/// How many documents have each term.
#[derive(Debug, Clone, Default)]
pub struct Frequencies {
    documents: u32,
    holders: FxHashMap<Term, u32>,
}

impl Frequencies {
    pub fn add(&mut self, document: &Bag) {
        self.documents += 1;
        for (term, _) in document.iter() {
            *self.holders.entry(term).or_default() += 1;
        }
    }

    /// The number of documents that have this term.
    pub fn holders(&self, term: Term) -> u32 {
        self.holders.get(&term).copied().unwrap_or(0)
    }

    /// ln((documents + 1) / (holders + ½)): next to nothing for a term that every document has,
    /// yet never 0, and the same for all terms before any document is added.
    pub fn idf(&self, term: Term) -> f32 {
        ((self.documents as f32 + 1.0) / (self.holders(term) as f32 + 0.5)).ln()
    }

    /// Weighs each term by (1 + ln count) × idf.
    pub fn vector(&self, bag: &Bag) -> Vector {
        let weigh =
            |(term, count): (Term, u32)| (term, (1.0 + (count as f32).ln()) * self.idf(term));
        bag.iter().map(weigh).collect()
    }
}

/// Weights of terms, of length 1 unless there are none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vector(Vec<(Term, f32)>);

/// Sums the weights of each term, drops sums that are not positive, and scales to length 1.
/// Chaining several vectors' weights therefore gives their centroid.
impl FromIterator<(Term, f32)> for Vector {
    fn from_iter<I: IntoIterator<Item = (Term, f32)>>(weights: I) -> Self {
        let mut weights = Vec::from_iter(weights);
        weights.sort_by_key(|(term, _)| *term);
        weights.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0.0 };
            is_same
        });
        weights.retain(|(_, weight)| *weight > 0.0);
        let length = weights.iter().map(|(_, w)| f64::from(*w).powi(2)).sum::<f64>().sqrt() as f32;
        weights.iter_mut().for_each(|(_, weight)| *weight /= length);
        Self(weights)
    }
}

impl Vector {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Term, f32)> {
        self.0.iter().copied()
    }

    pub fn weight(&self, term: Term) -> f32 {
        self.0.binary_search_by_key(&term, |each| each.0).map_or(0.0, |at| self.0[at].1)
    }

    /// The heaviest terms, heaviest first.
    pub fn top(&self, count: usize) -> Vec<(Term, f32)> {
        let mut weights = self.0.clone();
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(count);
        weights
    }

    /// From 0, with no term in common, to 1.
    pub fn cosine(&self, other: &Self) -> f64 {
        let (short, long) =
            if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let (mut sum, mut rest) = (0.0, &long.0[..]);
        // An anchor has a few terms and a topic thousands: search then, and otherwise walk.
        let is_far_shorter = short.0.len() * 16 < long.0.len();
        for (term, weight) in short.iter() {
            let is_before = |each: &(Term, f32)| each.0 < term;
            rest = &rest[if is_far_shorter {
                rest.partition_point(is_before)
            } else {
                rest.iter().take_while(|each| is_before(each)).count()
            }..];
            if let Some((_, same)) = rest.first().filter(|each| each.0 == term) {
                sum += f64::from(weight) * f64::from(*same);
            }
        }
        f64::min(sum, 1.0)
    }
}
