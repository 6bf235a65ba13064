//! Bytes become a flat tree in one pass.
//!
//! html5gum gives the tokens. The tree follows the HTML standard, except that what a browser would
//! move out of a table stays where it was written. `tests/browser_tree.rs` holds it to html5ever's.

mod encoding;
mod formatting;
mod rules;
mod tag;
mod tokens;
mod tree;

use encoding_rs::Encoding;
use html5gum::Tokenizer;

pub use encoding::declared_encoding;
pub use tag::Tag;
pub use tree::Attribute;

use crate::Page;

pub const MAX_BYTES: usize = 16 << 20;
const MAX_NODES: usize = 500_000;

/// Why bytes were not read as a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is over the limit of {} MB for a page", MAX_BYTES >> 20)]
    TooLarge,
    #[error("has more than {MAX_NODES} elements and runs of text")]
    TooManyNodes,
    #[error("is binary data, not HTML")]
    Binary,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Html,
    /// Any element may close itself, as `<script/>` does.
    Xhtml,
}

/// A page with only its elements and text. A byte order mark outranks `encoding`.
pub fn parse(bytes: &[u8], encoding: &'static Encoding, syntax: Syntax) -> Result<Page, Refusal> {
    if bytes.len() > MAX_BYTES {
        return Err(Refusal::TooLarge);
    }
    let (text, encoding, _) = encoding.decode(bytes);
    if crate::text::is_binary(&text) {
        return Err(Refusal::Binary);
    }
    let mut tree = tree::Tree::new(text.len(), syntax);
    match Tokenizer::new_with_emitter(&*text, tokens::Tokens::new(&mut tree)).next() {
        Some(Ok(refusal)) => Err(refusal),
        _ => Ok(Page { encoding: Some(encoding), ..tree.finish() }),
    }
}
