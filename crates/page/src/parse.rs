//! Builds a browser's tree, within limits.

use encoding_rs::Encoding;
use html5ever::driver::{self, ParseOpts};
use html5ever::tendril::TendrilSink;
use scraper::{Html, HtmlTreeSink};

pub const MAX_BYTES: usize = 16 << 20;
/// Tree building is quadratic in depth.
const MAX_DEPTH: usize = 2_000;
const MAX_NODES: usize = 500_000;
/// The limits are checked after each piece of this many bytes.
const PIECE: usize = 8 << 10;

/// Why bytes were not read as a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is over the limit of {} MB for a page", MAX_BYTES >> 20)]
    TooLarge,
    #[error("nests elements more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("has more than {MAX_NODES} elements and runs of text")]
    TooManyNodes,
    #[error("is binary data, not HTML")]
    Binary,
}

/// The tree, and the encoding that was used: a byte order mark outranks `encoding`.
pub fn document(
    bytes: &[u8],
    encoding: &'static Encoding,
) -> Result<(Html, &'static Encoding), Refusal> {
    if bytes.len() > MAX_BYTES {
        return Err(Refusal::TooLarge);
    }
    let (text, encoding, _) = encoding.decode(bytes);
    if crate::text::is_binary(&text) {
        return Err(Refusal::Binary);
    }
    let mut options = ParseOpts::default();
    // We run no scripts, so the links in <noscript> are meant for us.
    options.tree_builder.scripting_enabled = false;
    let mut parser = driver::parse_document(HtmlTreeSink::new(Html::new_document()), options);
    let mut rest = &*text;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE));
        parser.process(piece.into());
        check_limits(&parser.tokenizer.sink.sink.0.borrow())?;
        rest = after;
    }
    Ok((parser.finish(), encoding))
}

fn check_limits(document: &Html) -> Result<(), Refusal> {
    let mut nodes = document.tree.nodes();
    if nodes.len() > MAX_NODES {
        return Err(Refusal::TooManyNodes);
    }
    match nodes.next_back().and_then(|newest| newest.ancestors().nth(MAX_DEPTH)) {
        Some(_) => Err(Refusal::TooDeep),
        None => Ok(()),
    }
}
