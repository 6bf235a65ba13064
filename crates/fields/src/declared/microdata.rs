//! Microdata in the shape of JSON-LD, so that one reader serves both.

use serde_json::{Map, Value, json};

use crate::text::{Content, OLD_NAMES, picture_address};
use garimpo_page::{Page, Region, Tag};

const MAX_ITEMS: usize = 5_000;
const MAX_DEPTH: usize = 12;
const MAX_TEXT_BYTES: usize = 500;

/// The top-level items, without what stands in cards, banners or boilerplate, or is struck out.
pub fn read(content: &Content) -> Vec<Value> {
    let page = content.page;
    let items = &items(page);
    let mut depths = Vec::with_capacity(items.len());
    for item in items {
        depths.push(item.owner.map_or(0, |owner| depths[owner] + 1));
    }
    let mut objects = vec![Map::new(); items.len()];
    let mut roots = Vec::new();
    // Properties come after their owner, so going backwards finishes them first.
    for (at, item) in items.iter().enumerate().rev().filter(|(at, _)| depths[*at] <= MAX_DEPTH) {
        let state = item.element.map(|element| content.layout[element]).unwrap_or_default();
        let is_old = item.property.as_deref() == Some("price")
            && item.value.is_none()
            && item.element.is_some_and(|element| content.is_named(element, &OLD_NAMES));
        if state.region != Region::Main || state.is_struck || is_old {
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

struct Item<'a> {
    /// One in the head has none.
    element: Option<usize>,
    /// The nearest item above this one that has a `kind`.
    owner: Option<usize>,
    property: Option<&'a str>,
    /// The `itemtype`, if the element opens a scope.
    kind: Option<&'a str>,
    /// From an attribute; without one, the value is the element's text.
    value: Option<&'a str>,
}

fn items(page: &Page) -> Vec<Item<'_>> {
    // Each open scope, with the end of its element.
    let (mut items, mut scopes) = (Vec::new(), Vec::<(usize, usize)>::new());
    for (at, element) in page.everywhere() {
        let get = |name| page.attribute(element, name).map(str::trim);
        let (kind, property) = (get("itemtype").or(get("itemscope")), get("itemprop"));
        if kind.or(property).is_none() || items.len() >= MAX_ITEMS {
            continue;
        }
        while scopes.pop_if(|(_, end)| at >= Some(*end)).is_some() {}
        let value = get("content").or_else(|| match element.tag {
            Tag::Img => picture_address(page, element),
            Tag::Link => get("href"),
            Tag::A if matches!(property, Some("url" | "image")) => get("href"),
            Tag::Data | Tag::Input => get("value"),
            _ => None,
        });
        items.push(Item {
            element: at,
            owner: scopes.last().map(|scope| scope.0),
            property,
            kind,
            value,
        });
        if kind.is_some() && (at.is_some() || element.tag == Tag::Html) {
            scopes.push((items.len() - 1, at.map_or(usize::MAX, |_| element.end)));
        }
    }
    items
}
