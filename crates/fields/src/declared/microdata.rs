//! Microdata and RDFa in the shape of JSON-LD, so that one reader serves all three.

use garimpo_page::{Element, Page, Region, Tag};
use serde_json::{Map, Value, json};

use crate::candidates::picture_address;
use crate::cells::Cells;

const MAX_ITEMS: usize = 5_000;
const MAX_DEPTH: usize = 12;
const MAX_TEXT_BYTES: usize = 2_000;

struct Item<'a> {
    /// One in the head has none.
    element: Option<usize>,
    /// The item whose property it is.
    owner: Option<usize>,
    property: Option<&'a str>,
    /// Its type, if the element opens a scope.
    kind: Option<&'a str>,
    /// From an attribute; without one, the value is the element's text.
    value: Option<&'a str>,
}

/// The top-level items, without what stands outside the main content, or is struck out.
pub fn read(cells: &Cells) -> Vec<Value> {
    let items = items(cells.page);
    let mut properties = vec![Vec::new(); items.len()];
    for (at, item) in items.iter().enumerate().filter(|(_, item)| item.property.is_some()) {
        item.owner.into_iter().for_each(|owner| properties[owner].push(at));
    }
    let roots = (0..items.len()).filter(|&at| {
        items[at].kind.is_some() && items[at].owner.and(items[at].property).is_none()
    });
    roots.filter_map(|at| value(cells, &items, &properties, at, 0)).collect()
}

fn value(
    cells: &Cells,
    items: &[Item],
    properties: &[Vec<usize>],
    at: usize,
    depth: usize,
) -> Option<Value> {
    let Item { element, kind, value: given, .. } = items[at];
    let place = element.map(|element| cells.layout[element]).unwrap_or_default();
    if place.region != Region::Main || place.is_struck || depth > MAX_DEPTH {
        return None;
    }
    let Some(kind) = kind else {
        let text = given.or_else(|| Some(cells.page.text_of(element?)))?;
        return Some(json!(text[..text.floor_char_boundary(MAX_TEXT_BYTES)]));
    };
    let mut object =
        Map::from_iter([("@type".to_owned(), json!(Vec::from_iter(kind.split_whitespace())))]);
    for &inner in &properties[at] {
        let Some(found) = value(cells, items, properties, inner, depth + 1) else { continue };
        // Only text is given to several names, or nesting would multiply it.
        for name in
            items[inner].property?.split_whitespace().take(if found.is_object() { 1 } else { 3 })
        {
            object.entry(name).or_insert(json!([])).as_array_mut()?.push(found.clone());
        }
    }
    Some(object.into())
}

fn items(page: &Page) -> Vec<Item<'_>> {
    let is_marked = |element: &Element| {
        page.attributes(element).any(|(name, _)| {
            matches!(name, "itemprop" | "itemscope" | "itemtype" | "typeof" | "property")
        })
    };
    // Each open scope with the end of its element, and each scope's `itemref`.
    let (mut items, mut scopes, mut references) =
        (Vec::new(), Vec::<(usize, usize)>::new(), Vec::new());
    for (at, element) in page.everywhere().filter(|(_, element)| is_marked(element)).take(MAX_ITEMS)
    {
        let get = |name| page.attribute(element, name).map(str::trim);
        let kind = get("itemtype").or(get("typeof")).or(get("itemscope"));
        let property = get("itemprop").or(at.and(get("property").or(kind.and(get("rel")))));
        while scopes.pop_if(|(_, end)| at >= Some(*end)).is_some() {}
        let value = get("content").or_else(|| match element.tag {
            Tag::Img => picture_address(page, element),
            Tag::Link => get("href"),
            Tag::A if matches!(property, Some("url" | "image")) => get("href"),
            Tag::Data | Tag::Input => get("value"),
            _ => get("resource"),
        });
        if kind.is_some() && (at.is_some() || element.tag == Tag::Html) {
            references.extend(get("itemref").map(|ids| (items.len(), ids)));
        }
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
    for (scope, id) in references
        .into_iter()
        .flat_map(|(scope, ids)| ids.split_whitespace().map(move |id| (scope, id)))
        .take(20)
    {
        let Some(target) =
            page.elements.iter().position(|element| page.attribute(element, "id") == Some(id))
        else {
            continue;
        };
        let is_inside =
            |item: &Item| item.element.is_some_and(|element| page.holds(target, element));
        for at in (0..items.len()).filter(|&at| at != scope) {
            if is_inside(&items[at])
                && items[at].owner.is_none_or(|owner| !is_inside(&items[owner]))
            {
                items[at].owner = Some(scope);
            }
        }
    }
    items
}
