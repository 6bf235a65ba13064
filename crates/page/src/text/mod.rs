//! Bytes to text, text to tokens and terms, and terms to weighted vectors.

mod analyser;
mod cues;
mod currencies;
mod decode;
mod language;
mod numbers;
mod quantities;
mod term;
#[cfg(test)]
mod tests;
mod thesaurus;
mod title;
mod tokens;
mod weights;

pub use analyser::{Analyser, Spellings};
pub use cues::{Words, bare, class_words, plain, share_in, tail, word_count};
pub use currencies::{currency, leading_sign, trailing_sign};
pub use decode::{decode, guess_encoding};
pub use language::Language;
pub use numbers::{numbers, starts_with_digit, value_of};
pub use quantities::{
    AreaUnit, Quantity, Unit, area_unit_in, leading_area_unit, prices, quantities,
};
pub use term::Term;
pub use thesaurus::Thesaurus;
pub use title::{longest_part, title_parts, without_site};
pub use tokens::{fold, is_number, tokens};
pub use weights::{Bag, Frequencies, Vector};

/// Whether decoded bytes were never text: they start with many control characters.
pub fn is_binary(text: &str) -> bool {
    text.bytes().take(512).filter(|byte| *byte < 9).count() > 4
}
