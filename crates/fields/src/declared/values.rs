//! Declared values, as sites really write them.

use garimpo_page::{Page, Syntax};
use serde_json::Value;

use garimpo_page::text::{numbers, plain, prices};

/// The values of a property, whose name may be in any case and have a prefix.
pub fn all<'a>(node: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    let is_named = move |key: &str| {
        let start = key.len().wrapping_sub(name.len());
        key.get(start..).is_some_and(|end| end.eq_ignore_ascii_case(name))
            && (start == 0 || key[..start].ends_with(['/', ':', '#']))
    };
    let entries = node.as_object().into_iter().flatten();
    entries.filter(move |(key, _)| is_named(key)).flat_map(|(_, value)| each(value))
}

pub fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// `InStock`, of `https://schema.org/InStock` or `schema:InStock`.
pub fn last_part(term: &str) -> &str {
    term.trim_end_matches('/').rsplit(['/', ':', '#']).next().unwrap_or(term)
}

pub fn has_type(node: &Value, types: &[&str]) -> bool {
    let mut own = all(node, "@type").filter_map(Value::as_str).map(last_part);
    own.any(|own| types.iter().any(|kind| kind.eq_ignore_ascii_case(own)))
}

pub fn text_in(node: &Value, name: &str) -> Option<String> {
    all(node, name).find_map(text_of)
}

pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => cleaned(text),
        Value::Number(number) => Some(number.to_string()),
        _ => ["@value", "value", "name"].iter().find_map(|name| text_in(value, name)),
    }
}

/// Text without the markup that templates leave in it; `None` if it only says that there is none.
pub fn cleaned(text: &str) -> Option<String> {
    let has_markup =
        text.contains('&') && text.contains(';') || text.contains("</") || text.contains("<br");
    let parsed = has_markup
        .then(|| Page::parse_as(text.as_bytes(), encoding_rs::UTF_8, Syntax::Html, None).ok());
    let text = parsed.as_ref().and_then(Option::as_ref).map_or(text, |page| &page.text);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let text = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let is_blank =
        ["null", "none", "undefined", "n/a"].iter().any(|no| text.eq_ignore_ascii_case(no));
    (!is_blank && text.contains(char::is_alphanumeric) && !text.contains("{{")).then_some(text)
}

/// A positive number, even one written as `R$ 1.400,00` or `2,207`.
pub fn number(value: &Value) -> Option<f64> {
    let written = || number_in(&text_of(value)?);
    value.as_f64().or_else(written).filter(|number| *number > 0.0 && *number < 1e15)
}

pub fn number_in(text: &str) -> Option<f64> {
    let text = plain(text);
    let exponent = || text.parse().ok().filter(|n: &f64| text.contains('e') && n.is_finite());
    let sum = || prices(&text).next().map(|sum| sum.value);
    let number = exponent().or_else(sum).or_else(|| Some(numbers(&text).next()?.0))?;
    (number > 0.0 && !text.starts_with('-')).then_some(number)
}
