//! A set of words, small enough to store with each page.

use garimpo_base::hash::StableHash;
use rustc_hash::FxHashSet;

const SAMPLE: usize = 48;

/// The least hashes of a set: enough to estimate how much of it another set holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Sample(Box<[u32]>);

impl Sample {
    pub fn of<'a>(items: impl Iterator<Item = &'a str>) -> Self {
        let mut hashes: Vec<u32> = items.map(Self::hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(SAMPLE);
        Self(hashes.into())
    }

    fn hash(item: &str) -> u32 {
        (StableHash::default().text(item).value() >> 16) as u32
    }

    /// The share of it that is among these, however many they are; 0 if it is empty.
    pub fn share_among<'a>(&self, items: impl Iterator<Item = &'a str>) -> f64 {
        let all: FxHashSet<u32> = items.map(Self::hash).collect();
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
