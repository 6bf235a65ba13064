//! Lists of cue words, matched in text whose case and accents are folded.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Phrases parted by commas. One that ends in `*` stands for every word that starts so.
pub struct Words {
    list: &'static str,
    pattern: OnceLock<Regex>,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self { list, pattern: OnceLock::new() }
    }

    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let pattern = self.pattern.get_or_init(|| {
            let mut phrases: Vec<_> = self.list.split(',').map(|each| plain(each.trim())).collect();
            phrases.sort_by_key(|phrase| std::cmp::Reverse(phrase.len()));
            let patterns: Vec<_> = phrases.iter().map(|phrase| pattern_of(phrase)).collect();
            Regex::new(&patterns.join("|")).expect("escaped phrases")
        });
        pattern.find_iter(text).map(|found| found.range())
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.find_all(text).next().is_some()
    }

    /// Where the last phrase in `text` ends.
    pub fn last_end(&self, text: &str) -> Option<usize> {
        self.find_all(text).last().map(|found| found.end)
    }

    /// The length of the phrase that `text` starts with.
    pub fn leading(&self, text: &str) -> Option<usize> {
        let start = &text[..text.floor_char_boundary(80)];
        self.find_all(start).next().filter(|found| found.start == 0).map(|found| found.end)
    }

    /// Whether `text` is one phrase and no more, but for punctuation.
    pub fn are_all_of(&self, text: &str) -> bool {
        let text = bare(text);
        self.leading(text) == Some(text.len())
    }
}

/// Only ASCII edges get a word boundary: Japanese has none, and Unicode's are slow.
fn pattern_of(phrase: &str) -> String {
    let edge = |is_word: bool| if is_word { r"(?-u:\b)" } else { "" };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let stem = phrase.trim_end_matches('*');
    let end = if stem == phrase { edge(stem.ends_with(is_word)) } else { "[a-zа-я]*" };
    format!("{}{}{end}", edge(stem.starts_with(is_word)), regex::escape(stem))
}

/// Lower case without accents, and with `²` and full-width forms made ordinary.
pub fn plain(text: &str) -> String {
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
    // Scripts without spaces have about a word to every two characters.
    let is_unspaced = |c: &char| ('\u{3040}'..='\u{9fff}').contains(c);
    let unspaced = if text.is_ascii() { 0 } else { text.chars().filter(is_unspaced).count() };
    let is_word = |word: &&str| word.contains(|c: char| c.is_alphabetic() && c < '\u{3040}');
    text.split(' ').filter(is_word).count() + unspaced.div_ceil(2)
}

/// The last `count` words.
pub fn tail(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    let start = text.rmatch_indices(' ').nth(count - 1).map_or(0, |(at, _)| at + 1);
    &text[start.max(text.ceil_char_boundary(text.len().saturating_sub(12 * count)))..]
}

/// The share of the words of `part` that `whole` has too.
pub fn share_in(part: &str, whole: &str) -> f64 {
    let whole: Vec<_> = garimpo_page::text::tokens(whole).take(100).collect();
    let part: Vec<_> = garimpo_page::text::tokens(part).take(100).collect();
    part.iter().filter(|word| whole.contains(word)).count() as f64 / part.len().max(1) as f64
}
