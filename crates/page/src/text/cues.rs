//! Lists of cue words, matched in text whose case and accents are folded.

use std::ops::Range;
use std::sync::OnceLock;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::tokens::is_letter;

/// Phrases parted by commas. One that ends in `*` stands for every word that starts so.
pub struct Words {
    list: &'static str,
    /// By their first byte, the longest first.
    phrases: OnceLock<Vec<Vec<Phrase>>>,
}

struct Phrase {
    text: String,
    is_stem: bool,
    /// Its first four bytes, and a mask of those that it has.
    start: [u32; 2],
}

/// The first four bytes, padded with zeros.
#[inline]
fn start_of(text: &[u8]) -> u32 {
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    u32::from_le_bytes(text.first_chunk().copied().unwrap_or_else(padded))
}

impl Phrase {
    /// Only ASCII edges need a word boundary: Japanese has none.
    #[inline]
    fn length_in(&self, text: &str) -> Option<usize> {
        let own = self.text.as_bytes();
        let rest = text.strip_prefix(&self.text)?;
        if self.is_stem {
            let after = rest.trim_start_matches(|sign| matches!(sign, 'a'..='z' | 'а'..='я'));
            return Some(text.len() - after.len());
        }
        let goes_on = [own.last(), rest.as_bytes().first()]
            .iter()
            .all(|byte| byte.is_some_and(u8::is_ascii_alphanumeric));
        (!goes_on).then_some(own.len())
    }
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self { list, phrases: OnceLock::new() }
    }

    fn phrases(&self) -> &[Vec<Phrase>] {
        self.phrases.get_or_init(|| {
            let mut all = Vec::from_iter(self.list.split(',').map(|each| plain(each.trim())));
            all.sort_by_key(|phrase| std::cmp::Reverse(phrase.len()));
            let mut by_byte = Vec::from_iter((0..256).map(|_| Vec::new()));
            for phrase in all {
                let (text, is_stem) =
                    (phrase.trim_end_matches('*').to_owned(), phrase.ends_with('*'));
                let start = [start_of(text.as_bytes()), start_of(&[0xff; 4][..text.len().min(4)])];
                by_byte[usize::from(phrase.as_bytes()[0])].push(Phrase { text, is_stem, start });
            }
            by_byte
        })
    }

    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let (bytes, mut at) = (text.as_bytes(), 0);
        std::iter::from_fn(move || {
            while at < bytes.len() {
                let start = at;
                if let Some(length) = text.get(start..).and_then(|rest| self.leading(rest)) {
                    at += length;
                    return Some(start..at);
                }
                at += bytes[at..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_alphanumeric())
                    .count()
                    .max(1);
            }
            None
        })
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.find_all(text).next().is_some()
    }

    /// Where the last phrase in `text` ends.
    pub fn last_end(&self, text: &str) -> Option<usize> {
        self.find_all(text).last().map(|found| found.end)
    }

    /// The length of the phrase that `text` starts with.
    #[inline]
    pub fn leading(&self, text: &str) -> Option<usize> {
        let phrases = &self.phrases()[usize::from(*text.as_bytes().first()?)];
        let start = start_of(text.as_bytes());
        let mut alike = phrases.iter().filter(|phrase| start & phrase.start[1] == phrase.start[0]);
        alike.find_map(|phrase| phrase.length_in(text))
    }

    /// Whether `text` is one phrase and no more, but for punctuation.
    pub fn are_all_of(&self, text: &str) -> bool {
        let text = bare(text);
        self.leading(text) == Some(text.len())
    }
}

/// Lower case without accents, and with `²` and full-width forms made ordinary.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii() {
            folded.push(c.to_ascii_lowercase());
        } else {
            decompose_compatible(c, |part| {
                folded.extend(part.to_lowercase().filter(|c| !is_combining_mark(*c)))
            });
        }
    }
    folded
}

/// Without the punctuation and pictures around it.
pub fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

pub fn word_count(text: &str) -> usize {
    let (mut words, mut unspaced, mut is_counted) = (0, 0_usize, false);
    for sign in text.chars() {
        match sign {
            ' ' => is_counted = false,
            // Scripts without spaces have about a word to every two characters.
            '\u{3040}'..='\u{9fff}' => unspaced += 1,
            _ if is_counted || !is_letter(sign) => {}
            _ => (words, is_counted) = (words + 1, true),
        }
    }
    words + unspaced.div_ceil(2)
}

/// The last `count` words.
pub fn tail(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    let start = text.rmatch_indices(' ').nth(count - 1).map_or(0, |(at, _)| at + 1);
    &text[start.max(text.ceil_char_boundary(text.len().saturating_sub(12 * count)))..]
}

/// The share of the words of `part` that `whole` has too.
pub fn share_in(part: &str, whole: &str) -> f64 {
    let whole: Vec<_> = super::tokens(whole).take(100).collect();
    let part: Vec<_> = super::tokens(part).take(100).collect();
    part.iter().filter(|word| whole.contains(word)).count() as f64 / part.len().max(1) as f64
}

/// `oldPrice price_box` gives `old price price box`.
pub fn class_words(written: &str) -> String {
    let mut words = String::with_capacity(written.len() + 4);
    let mut was_lower = false;
    for c in written.chars() {
        if was_lower && c.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        was_lower = c.is_ascii_lowercase();
    }
    words + " "
}
