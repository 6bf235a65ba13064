//! Bytes to text, text to tokens and terms, and terms to weighted vectors.

mod analyser;
mod decode;
mod language;
mod quantities;
mod term;
#[cfg(test)]
mod tests;
mod thesaurus;
mod tokens;
mod weights;

pub use analyser::{Analyser, Spellings};
pub use decode::{decode, guess_encoding};
pub use language::Language;
pub use quantities::{QuantityKind, prices, quantities};
pub use term::Term;
pub use thesaurus::Thesaurus;
pub use tokens::{fold, is_number, tokens};
pub use weights::{Bag, Frequencies, Vector};

/// Whether decoded bytes were never text: they start with many control characters.
pub fn is_binary(text: &str) -> bool {
    text.bytes().take(512).filter(|byte| *byte < 9).count() > 4
}
