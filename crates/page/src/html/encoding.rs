//! The encoding that a page's `meta` element names.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};
use html5gum::{DefaultEmitter, Token, Tokenizer};

/// The standard asks authors for 1,024 bytes; browsers look further, and pages rely on it.
const META_WITHIN: usize = 8 << 10;

pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut emitter = DefaultEmitter::<()>::default();
    emitter.naively_switch_states(true);
    let tokens = Tokenizer::new_with_emitter(&bytes[..bytes.len().min(META_WITHIN)], emitter);
    let named = tokens.flatten().find_map(|token| {
        let Token::StartTag(tag) = token else { return None };
        let get = |name: &str| tag.attributes.get(name.as_bytes()).map(|value| &value[..]);
        let in_content = || {
            get("http-equiv").filter(|name| name.eq_ignore_ascii_case(b"content-type"))?;
            let mut words = get("content")?.split(|byte| b" ;=\"'".contains(byte));
            words.find(|word| word.eq_ignore_ascii_case(b"charset"))?;
            words.find(|word| !word.is_empty())
        };
        Encoding::for_label(get("charset").or_else(in_content).filter(|_| tag.name == b"meta")?)
    })?;
    Some(match named {
        _ if named == UTF_16BE || named == UTF_16LE => UTF_8,
        _ if named == X_USER_DEFINED => WINDOWS_1252,
        _ => named,
    })
}
