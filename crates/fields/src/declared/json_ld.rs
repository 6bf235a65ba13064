//! JSON-LD blocks as JSON values.

use garimpo_page::Page;
use serde_json::Value;

/// Every value that can be read. A block that is beyond mending gives none.
pub fn read(page: &Page) -> Vec<Value> {
    let mut values = Vec::new();
    for block in &page.declared.json_ld {
        let Some(start) = block.find(['{', '[']) else { continue };
        let block = block[start..].trim_start_matches("[CDATA[");
        let block = &block[block.find(['{', '[']).unwrap_or(0)..];
        let mended = mended(block);
        values
            .extend(serde_json::Deserializer::from_str(&mended).into_iter().map_while(Result::ok));
    }
    values
}

/// Undoes what templates do to JSON: line ends inside strings, and commas before a closing bracket.
fn mended(block: &str) -> String {
    let mut text = String::with_capacity(block.len());
    let (mut in_string, mut is_escaped) = (false, false);
    for c in block.chars() {
        if !in_string && matches!(c, '}' | ']') {
            text.truncate(text.trim_end_matches([' ', ',']).len());
        }
        in_string ^= c == '"' && !is_escaped;
        is_escaped = in_string && c == '\\' && !is_escaped;
        text.push(if c.is_control() { ' ' } else { c });
    }
    text
}
