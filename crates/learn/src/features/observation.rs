//! What is taken from a page or a link once, before anything is fitted.

use rustc_hash::{FxBuildHasher, FxHashMap};

/// Longer runs are identifiers or unspaced text, and never repeat.
const MAX_TERM_BYTES: usize = 64;

/// Terms with their counts, and measurements.
#[derive(Debug, Clone, Default)]
pub struct Observation {
    /// Each term's [`key`], so that no fold hashes a string again.
    keys: Box<[u64]>,
    counts: Box<[u16]>,
    /// The terms in the same order, end to end, and the bytes of each.
    terms: Box<str>,
    lengths: Box<[u8]>,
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
        let terms = self.lengths.iter().scan(0, |end, &length| {
            let start = std::mem::replace(end, *end + usize::from(length));
            Some(&self.terms[start..*end])
        });
        self.keys.iter().copied().zip(terms)
    }
}

/// 64-bit FNV-1a. Among a million terms, the chance that any two share a key is 1 in 30 million.
pub fn key(term: &str) -> u64 {
    key_of(term.bytes())
}

#[inline]
fn key_of(term: impl Iterator<Item = u8>) -> u64 {
    term.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// Counts terms on the way to an [`Observation`].
#[derive(Default)]
pub struct Tally {
    places: FxHashMap<u64, usize>,
    keys: Vec<u64>,
    counts: Vec<u16>,
    terms: Vec<u8>,
    lengths: Vec<u8>,
}

impl Tally {
    /// With room for the terms of a usual page.
    pub fn for_page() -> Self {
        const TERMS: usize = 800;
        Self {
            places: FxHashMap::with_capacity_and_hasher(TERMS, FxBuildHasher),
            keys: Vec::with_capacity(TERMS),
            counts: Vec::with_capacity(TERMS),
            terms: Vec::with_capacity(16 * TERMS),
            lengths: Vec::with_capacity(TERMS),
        }
    }

    /// Counts the term `origin:word`, with the word in lower case.
    #[inline(always)]
    pub fn add(&mut self, origin: &str, word: &str) {
        if word.is_empty() || word.len() > MAX_TERM_BYTES {
            return;
        }
        if word.is_ascii() {
            self.count(origin, word.bytes().map(|byte| byte.to_ascii_lowercase()));
        } else {
            self.count(
                origin,
                String::from_iter(word.chars().flat_map(char::to_lowercase)).bytes(),
            );
        }
    }

    /// Counts a number by its length alone: `1400` is `origin:4DIGITS`.
    pub fn add_digits(&mut self, origin: &str, number: &str) {
        match number.len() {
            length @ ..10 => {
                self.count(origin, [b'0' + length as u8].into_iter().chain(*b"DIGITS"))
            }
            length => self.count(origin, format!("{length}DIGITS").bytes()),
        }
    }

    /// A term is written out only if it is new.
    #[inline(always)]
    fn count(&mut self, origin: &str, word: impl Iterator<Item = u8> + Clone) {
        let term = origin.bytes().chain([b':']).chain(word);
        let key = key_of(term.clone());
        let place = *self.places.entry(key).or_insert(self.keys.len());
        if let Some(count) = self.counts.get_mut(place) {
            *count = count.saturating_add(1);
        } else {
            self.keys.push(key);
            self.counts.push(1);
            let start = self.terms.len();
            self.terms.extend(term);
            self.lengths.push(u8::try_from(self.terms.len() - start).expect("a short term"));
        }
    }

    pub fn finish(self, numbers: impl IntoIterator<Item = f32>) -> Observation {
        Observation {
            keys: self.keys.into(),
            counts: self.counts.into(),
            terms: String::from_utf8(self.terms).expect("whole words of text").into(),
            lengths: self.lengths.into(),
            numbers: numbers.into_iter().collect(),
        }
    }
}
