//! JSON-LD blocks as JSON values, with what templates do to JSON undone.

use std::sync::Arc;

use garimpo_base::Memo;
use serde_json::{Deserializer, Value};

use crate::{Page, Tag};

thread_local! {
    /// The blocks about the site itself are on all its pages.
    static PARSED: Memo<Arc<[Value]>> = Memo::default();
}

impl Page {
    /// Every value that can be read. A block that is beyond mending gives none.
    pub fn json_ld(&self) -> impl Iterator<Item = &Value> {
        let read = || {
            let parsed = |block| PARSED.with(|memo| memo.get(block, || values(block).into()));
            self.json_ld_blocks().map(parsed).collect()
        };
        self.json_ld.get_or_init(read).iter().flat_map(|block| block.iter())
    }

    /// Unparsed.
    pub fn json_ld_blocks(&self) -> impl Iterator<Item = &str> {
        let is_json_ld = |media_type: &str| {
            let essence = media_type.split(';').next().unwrap_or("");
            essence.trim().eq_ignore_ascii_case("application/ld+json")
        };
        let scripts = self.tagged(Tag::Script);
        scripts
            .filter(move |script| self.attribute(script, "type").is_some_and(is_json_ld))
            .map(|script| self.code(script))
    }
}

fn values(block: &str) -> Vec<Value> {
    serde_json::from_str(block).map(|value| vec![value]).unwrap_or_else(|_| {
        let mended = mended(&block.replace("<![CDATA[", ""));
        let start = mended.find(['{', '[']).unwrap_or(0);
        Deserializer::from_str(&mended[start..]).into_iter().map_while(Result::ok).collect()
    })
}

/// Without comments, commas before a closing bracket, raw line ends, and escapes that JSON lacks.
fn mended(mut rest: &str) -> String {
    let (mut text, mut is_in_string) = (String::with_capacity(rest.len()), false);
    while let Some(sign) = rest.chars().next() {
        rest = &rest[sign.len_utf8()..];
        match sign {
            '\\' if is_in_string => rest = &rest[mend_escape(rest, &mut text)..],
            '/' if !is_in_string && rest.starts_with(['/', '*']) => {
                let end = if rest.starts_with('*') { "*/" } else { "\n" };
                rest = rest[1..].split_once(end).map_or("", |(_, after)| after);
            }
            '}' | ']' if !is_in_string => {
                text.truncate(text.trim_end_matches([' ', ',']).len());
                text.push(sign);
            }
            _ => {
                is_in_string ^= sign == '"';
                text.push(if sign.is_control() { ' ' } else { sign });
            }
        }
    }
    text
}

/// Writes the escape whose backslash came before `rest`, and gives how much of `rest` that took.
fn mend_escape(rest: &str, text: &mut String) -> usize {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix('u')?.get(..4)?, 16).ok();
    let is_low = |unit: u16| (0xdc00..0xe000).contains(&unit);
    let length = match unit(rest) {
        Some(0xd800..0xdc00) if rest[5..].strip_prefix('\\').and_then(unit).is_some_and(is_low) => {
            11
        }
        // Half of an emoji, left where a description was cut.
        Some(0xd800..0xe000) => return 5,
        Some(_) => 5,
        None if rest.starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't']) => 1,
        None => return 0,
    };
    text.extend(["\\", &rest[..length]]);
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_templates_break_is_mended() {
        for (block, name) in [
            (r#"{"name": "Ann\'s", /* why */ }"#, "Ann's"),
            ("//<![CDATA[\n{\"name\": \"a\nb//c\" // why\n}\n//]]>", "a b//c"),
            (r#"{"name": "\ud83d\ude00 \u00e9\ud83d", "x": "\u12"}"#, "😀 é"),
            (r#"<!-- {"name": "\"a\\"}; -->"#, "\"a\\"),
        ] {
            let html =
                format!("<script type='application/ld+json; charset=utf-8'>{block}</script>");
            let page = Page::parse(html.as_bytes(), None).unwrap();
            assert_eq!(page.json_ld().next().unwrap()["name"], name, "{block}");
        }
    }
}
