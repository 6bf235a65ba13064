//! What is taken from a page or a link once, before anything is fitted.

use rustc_hash::FxHashMap;

/// Longer runs are identifiers or unspaced text, and never repeat.
const MAX_TERM_BYTES: usize = 64;

/// Terms with their counts, and measurements.
#[derive(Debug, Clone, Default)]
pub struct Observation {
    /// Each term's [`key`], so that no fold hashes a string again.
    keys: Box<[u64]>,
    counts: Box<[u16]>,
    /// The terms in the same order, each followed by a line end.
    terms: Box<str>,
    numbers: Box<[f32]>,
}

impl Observation {
    /// Measurements as [`number_names`](super::number_names) lists them; an unknown one is NaN.
    pub fn numbers(&self) -> &[f32] {
        &self.numbers
    }

    pub(super) fn counts(&self) -> impl Iterator<Item = (u64, u16)> {
        self.keys.iter().copied().zip(self.counts.iter().copied())
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = (u64, &str)> {
        self.keys.iter().copied().zip(self.terms.split_terminator('\n'))
    }
}

/// 64-bit FNV-1a. Among a million terms, the chance that any two share a key is 1 in 30 million.
pub fn key(term: &str) -> u64 {
    term.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// Counts terms on the way to an [`Observation`].
#[derive(Default)]
pub struct Tally {
    places: FxHashMap<u64, usize>,
    keys: Vec<u64>,
    counts: Vec<u16>,
    terms: String,
}

impl Tally {
    /// Counts the term `origin:word`, with the word in lower case.
    pub fn add(&mut self, origin: &str, word: &str) {
        if word.is_empty() || word.len() > MAX_TERM_BYTES {
            return;
        }
        let start = self.terms.len();
        self.terms.extend([origin, ":"]);
        let word_start = self.terms.len();
        if word.is_ascii() {
            self.terms.push_str(word);
            self.terms[word_start..].make_ascii_lowercase();
        } else {
            self.terms.extend(word.chars().flat_map(char::to_lowercase));
        }
        self.count_from(start);
    }

    /// Counts a number by its length alone: `1400` is `origin:4DIGITS`.
    pub fn add_digits(&mut self, origin: &str, number: &str) {
        use std::fmt::Write;
        let start = self.terms.len();
        write!(self.terms, "{origin}:{}DIGITS", number.len()).expect("a string takes any text");
        self.count_from(start);
    }

    /// Counts the term just written, which stays only if it is new.
    fn count_from(&mut self, start: usize) {
        let key = key(&self.terms[start..]);
        let place = *self.places.entry(key).or_insert(self.keys.len());
        if let Some(count) = self.counts.get_mut(place) {
            *count = count.saturating_add(1);
            self.terms.truncate(start);
        } else {
            self.keys.push(key);
            self.counts.push(1);
            self.terms.push('\n');
        }
    }

    pub fn finish(self, numbers: impl IntoIterator<Item = f32>) -> Observation {
        Observation {
            keys: self.keys.into(),
            counts: self.counts.into(),
            terms: self.terms.into(),
            numbers: numbers.into_iter().collect(),
        }
    }
}
