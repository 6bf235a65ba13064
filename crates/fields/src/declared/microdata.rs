//! Microdata in the shape of JSON-LD, so that one reader serves both.

use serde_json::{Map, Value, json};

use crate::text::{Content, OLD_NAMES, Standing};

const MAX_ITEMS: usize = 5_000;
const MAX_DEPTH: usize = 12;
const MAX_TEXT_BYTES: usize = 500;

/// The top-level items, without what stands in cards, banners or boilerplate, or is struck out.
pub fn read(content: &Content) -> Vec<Value> {
    let page = content.page;
    let items = &page.marks.microdata[..page.marks.microdata.len().min(MAX_ITEMS)];
    let mut depths = Vec::with_capacity(items.len());
    for item in items {
        depths.push(item.owner.map_or(0, |owner| depths[owner] + 1));
    }
    let mut objects = vec![Map::new(); items.len()];
    let mut roots = Vec::new();
    // Properties come after their owner, so going backwards finishes them first.
    for (at, item) in items.iter().enumerate().rev().filter(|(at, _)| depths[*at] <= MAX_DEPTH) {
        let state = item.element.map(|element| content.standings[element]).unwrap_or_default();
        let is_old = item.property.as_deref() == Some("price")
            && item.value.is_none()
            && item.element.is_some_and(|element| content.is_named(element, &OLD_NAMES));
        if state.standing != Standing::Own || state.is_struck || is_old {
            continue;
        }
        let value = match (&item.kind, &item.value, item.element) {
            (Some(kind), _, _) => {
                objects[at]
                    .insert("@type".into(), json!(kind.split_whitespace().collect::<Vec<_>>()));
                Value::Object(std::mem::take(&mut objects[at]))
            }
            (None, Some(value), _) => json!(value),
            (None, None, Some(element)) if page.text_of(element).len() <= MAX_TEXT_BYTES => {
                json!(page.text_of(element))
            }
            _ => continue,
        };
        match (item.owner, &item.property) {
            (Some(owner), Some(names)) => {
                for name in names.split_whitespace().take(3) {
                    if let Value::Array(values) = objects[owner].entry(name).or_insert(json!([])) {
                        values.insert(0, value.clone());
                    }
                    // Only text is given to several names, or nesting would multiply it.
                    if value.is_object() {
                        break;
                    }
                }
            }
            _ => roots.push(value),
        }
    }
    roots.reverse();
    roots
}
