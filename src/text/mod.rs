//! Bytes to text, and text to tokens.

mod decode;
mod tokens;

pub use decode::{decode, guess_encoding};
pub use tokens::{fold, is_number, tokens};
