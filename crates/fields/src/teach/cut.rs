//! Which part of a text is the value.

use std::ops::Range;

use garimpo_page::text::{numbers, plain, prices, quantities};
use serde::{Deserialize, Serialize};

use crate::candidate::letters;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Cut {
    Whole,
    /// What stood before the value, and what after.
    Between(String, String),
    /// The number with this turn among the text's numbers, and the word after it.
    Number(usize, String),
}

/// Punctuation that only parts a value from its neighbours.
fn trimmed(text: &str) -> &str {
    text.trim_matches(|sign: char| {
        sign.is_whitespace() || ":：|,;•·–—\u{200e}\u{200f}".contains(sign)
    })
}

/// What a typed number may mean: `1.234` is a thousand and more, or a little over one.
pub fn values_of(typed: &str) -> Vec<f64> {
    let typed = &typed.replace(char::is_whitespace, " ");
    let read = quantities(typed)
        .map(|found| found.value)
        .chain(numbers(typed).map(|(value, _)| value))
        .take(1);
    read.chain(typed.replace(',', ".").parse()).collect()
}

/// Each number's value and place. A sum has the value that its currency gives it.
pub fn numbers_in(text: &str) -> Vec<(f64, Range<usize>)> {
    let sums = Vec::from_iter(prices(text));
    let valued = numbers(text).map(|(value, at)| {
        (sums.iter().find(|sum| sum.amount == at).map_or(value, |sum| sum.value), at)
    });
    valued.collect()
}

fn word_after(text: &str, end: usize) -> String {
    let rest = plain(&text[end..text.floor_char_boundary(end + 30)]);
    rest.trim_start().chars().take_while(|sign| sign.is_alphabetic()).take(3).collect()
}

impl Cut {
    /// The cut that gives text which has these [`letters`], whatever its spacing and case.
    pub fn to_text(text: &str, wanted: &str) -> Option<Self> {
        // Each letter's place in the text.
        let (mut folded, mut places) = (String::new(), Vec::new());
        for (at, sign) in text.char_indices() {
            folded.push_str(&letters(sign.encode_utf8(&mut [0; 4])));
            places.resize(folded.len(), at..at + sign.len_utf8());
        }
        if folded == wanted {
            return Some(Self::Whole);
        }
        let is_edge = |sign: Option<char>| {
            sign.is_none_or(|sign| !sign.is_alphanumeric() || sign >= '\u{3040}')
        };
        folded.match_indices(wanted).find_map(|(at, _)| {
            let (before, after) =
                (&text[..places.get(at)?.start], &text[places[at + wanted.len() - 1].end..]);
            let near = |text: &str| {
                text[text.ceil_char_boundary(text.len().saturating_sub(200))..].to_owned()
            };
            (is_edge(before.chars().next_back()) && is_edge(after.chars().next())).then(|| {
                Self::Between(near(before), after[..after.floor_char_boundary(200)].to_owned())
            })
        })
    }

    pub fn to_number(text: &str, wanted: &[f64]) -> Option<Self> {
        let mut found = numbers_in(text).into_iter().enumerate();
        found
            .find(|(_, (value, _))| wanted.contains(value))
            .map(|(turn, (_, at))| Self::Number(turn, word_after(text, at.end)))
    }

    /// The value in another page's text, and how well the cut fitted, from 0 to 1.
    pub fn apply<'a>(&self, text: &'a str) -> Option<(&'a str, f64)> {
        let (value, fit) = match self {
            Self::Whole => (text, 1.0),
            Self::Between(before, after) => {
                let (start, fit_before) = start_after(text, before)?;
                let (length, fit_after) = length_before(&text[start..], after);
                (&text[start..start + length], fit_before.min(fit_after))
            }
            Self::Number(turn, word) => {
                let all = numbers_in(text);
                let has_word = |(_, at): &&(f64, Range<usize>)| word_after(text, at.end) == *word;
                let own = all.get(*turn).filter(has_word).or_else(|| all.iter().find(has_word));
                let (_, at) = own.or(all.get(*turn))?;
                let whole =
                    quantities(text).find(|found| found.amount == *at).map(|found| found.whole);
                (&text[whole.unwrap_or(at.clone())], if own.is_some() { 1.0 } else { 0.75 })
            }
        };
        Some((trimmed(value), fit)).filter(|(value, _)| value.contains(char::is_alphanumeric))
    }
}

/// Where the value starts, given what stood before it in the example.
fn start_after(text: &str, before: &str) -> Option<(usize, f64)> {
    if !before.contains(char::is_alphanumeric) {
        return Some((text.strip_prefix(before).map_or(0, |_| before.len()), 1.0));
    }
    // The longest ending that this text has too: whole words first, then mere punctuation.
    let starts = before.char_indices().map(|(at, _)| at).filter(|&at| {
        !before[..at].ends_with(char::is_alphanumeric)
            || !before[at..].starts_with(char::is_alphanumeric)
    });
    let mut endings = starts.map(|at| &before[at..]).filter(|ending| !ending.trim().is_empty());
    let found = endings.find_map(|ending| {
        let turn = before.matches(ending).count().saturating_sub(1);
        let (at, _) = text.match_indices(ending).take(turn + 1).last()?;
        Some((
            at + ending.len(),
            if ending.contains(char::is_alphabetic) {
                1.0
            } else if ending.contains(':') {
                0.45
            } else {
                0.8
            },
        ))
    });
    found.or_else(|| {
        let (at, _) = text.match_indices(' ').nth(before.matches(' ').count().checked_sub(1)?)?;
        Some((at + 1, 0.6))
    })
}

/// How long the value is, given what stood after it in the example.
fn length_before(text: &str, after: &str) -> (usize, f64) {
    if !after.contains(char::is_alphanumeric) {
        return (text.strip_suffix(after).unwrap_or(text).len(), 1.0);
    }
    let ends = after.char_indices().map(|(at, _)| at).chain([after.len()]).rev();
    let ends = ends.filter(|&at| {
        !after[at..].starts_with(char::is_alphanumeric)
            || !after[..at].ends_with(char::is_alphanumeric)
    });
    let mut beginnings =
        ends.map(|at| &after[..at]).filter(|beginning| !beginning.trim().is_empty());
    let found = beginnings.find_map(|beginning| {
        let at = text.find(beginning).filter(|at| *at > 0)?;
        Some((at, if beginning.contains(char::is_alphabetic) { 1.0 } else { 0.85 }))
    });
    found.unwrap_or((text.len(), 0.7))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_carries_over_to_other_values() {
        for (example, typed, other, value) in [
            (": Hachette", "HACHETTE", ": Penguin Books", "Penguin Books"),
            ("Flat 102.", "102", "Flat 103.", "103"),
            ("Serves: 4 people", "4", "Serves: 10-12 people", "10-12"),
            ("by Ann Lee (Author)", "ann  lee", "by J. R. Ewing (Author)", "J. R. Ewing"),
            ("Drama | 94 min | 1999", "94 min", "Sci-Fi | 101 min | 2004", "101 min"),
            ("Colour: Red, Size: M", "M", "Colour: Dark blue, Size: XL", "XL"),
        ] {
            let cut = Cut::to_text(example, &letters(typed)).unwrap();
            assert_eq!(cut.apply(other).unwrap().0, value, "{example}");
        }
        assert_eq!(Cut::to_text("Redwood", "red"), None);
        assert_eq!(values_of("1\u{a0}400"), [1400.0]);
    }
}
