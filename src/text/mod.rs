//! Bytes to text, and text to tokens.

mod decode;
mod quantities;
mod tokens;

pub use decode::{decode, guess_encoding};
pub use quantities::{QuantityKind, prices, quantities};
pub use tokens::{fold, is_number, tokens};

/// Two lower-case digits for each byte, as digests are written.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
