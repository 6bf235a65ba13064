//! A set of words, small enough to store with each page.

use garimpo_base::hash::StableHash;
use garimpo_page::Word;
use rustc_hash::FxHashSet;

const SAMPLE: usize = 48;

/// The least hashes of a set: enough to estimate how much of it another set holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Sample(Box<[u32]>);

impl Sample {
    pub fn of<'a>(items: impl Iterator<Item = &'a str>) -> Self {
        Self::of_hashes(items.map(|item| StableHash::default().text(item).value()))
    }

    /// The same as of their spellings.
    pub fn of_words<'a>(words: impl Iterator<Item = &'a Word>) -> Self {
        Self::of_hashes(words.map(|word| word.hash))
    }

    fn of_hashes(hashes: impl Iterator<Item = u64>) -> Self {
        let (mut least, mut limit) = (Vec::with_capacity(SAMPLE + 1), u32::MAX);
        for hash in hashes.map(shortened) {
            if hash <= limit
                && let Err(at) = least.binary_search(&hash)
            {
                least.insert(at, hash);
                least.truncate(SAMPLE);
                limit = least.get(SAMPLE - 1).copied().unwrap_or(limit);
            }
        }
        Self(least.into())
    }

    /// The share of it that is among these, however many they are; 0 if it is empty.
    pub fn share_among<'a>(&self, words: impl Iterator<Item = &'a Word>) -> f64 {
        let all = FxHashSet::from_iter(words.map(|word| shortened(word.hash)));
        self.0.iter().filter(|item| all.contains(item)).count() as f64 / self.0.len().max(1) as f64
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn share_in(&self, other: &Self) -> f64 {
        let limit = other.0.get(SAMPLE - 1).copied().unwrap_or(u32::MAX);
        let comparable = &self.0[..self.0.partition_point(|item| *item <= limit)];
        let held = comparable.iter().filter(|item| other.0.binary_search(item).is_ok());
        if comparable.is_empty() { 1.0 } else { held.count() as f64 / comparable.len() as f64 }
    }

    /// How much of the smaller is in the larger: a print view says less than the page.
    pub fn overlap(&self, other: &Self) -> f64 {
        self.share_in(other).max(other.share_in(self))
    }
}

fn shortened(hash: u64) -> u32 {
    (hash >> 16) as u32
}
