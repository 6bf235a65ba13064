//! What only the reader of an entity's fields needs: pictures, microdata, `meta` tags, and which
//! elements are hidden or struck out. It is kept as written, so that other pages pay little for it.

use ego_tree::NodeRef;
use html5ever::local_name;
use scraper::{Node, node};

/// Longer values are inline pictures or whole descriptions.
const MAX_VALUE_BYTES: usize = 2_000;

#[derive(Debug, Clone, Default)]
pub struct Marks {
    /// Each `img` with an address, in document order.
    pub images: Vec<Image>,
    /// Each element with `itemscope`, `itemtype` or `itemprop`, in document order.
    pub microdata: Vec<Item>,
    /// The name, in lower case, and the content of each `meta` whose name has a prefix, as `og:`.
    pub meta: Vec<(Box<str>, Box<str>)>,
    /// Elements with `hidden` or an inline `display: none`, in order.
    pub hidden: Vec<usize>,
    /// Elements whose tag or inline style strikes their text out, in order.
    pub struck: Vec<usize>,
    /// Each element that has an `id`, in order.
    pub ids: Vec<(usize, Box<str>)>,
}

#[derive(Debug, Clone)]
pub struct Image {
    pub element: usize,
    /// As written; see [`Page::resolve`](super::Page::resolve).
    pub source: Box<str>,
    /// The lesser of `width` and `height`, where they are given.
    pub least_side: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Item {
    /// Index in [`Page::elements`](super::Page::elements); one in the head has none.
    pub element: Option<usize>,
    /// The index of the nearest item above this one that has a `kind`.
    pub owner: Option<usize>,
    pub property: Option<Box<str>>,
    /// The `itemtype`, if the element opens a scope.
    pub kind: Option<Box<str>>,
    /// From an attribute; without one, the value is the element's text.
    pub value: Option<Box<str>>,
}

#[derive(Default)]
pub struct Marker {
    pub marks: Marks,
    /// The open scopes of microdata, each with its index in [`Marks::microdata`].
    scopes: Vec<(ego_tree::NodeId, usize)>,
}

impl Marker {
    /// `at` is the element's index, if it is in the body.
    pub fn open(&mut self, node: NodeRef<Node>, element: &node::Element, at: Option<usize>) {
        let tag = &element.name.local;
        let mut is_struck =
            matches!(*tag, local_name!("s") | local_name!("del")) || *tag == local_name!("strike");
        let (mut is_hidden, mut is_item) = (false, false);
        for (name, value) in &element.attrs {
            match name.local {
                local_name!("hidden") => is_hidden = true,
                local_name!("style") => {
                    is_hidden |= value.contains("display:none") || value.contains("display: none");
                    is_struck |= value.contains("line-through");
                }
                local_name!("id") => self.marks.ids.extend(at.map(|at| (at, (**value).into()))),
                local_name!("itemscope") | local_name!("itemtype") | local_name!("itemprop") => {
                    is_item = true;
                }
                _ => {}
            }
        }
        self.marks.hidden.extend(at.filter(|_| is_hidden));
        self.marks.struck.extend(at.filter(|_| is_struck));
        if is_item {
            self.note_item(node, element, at);
        }
        match *tag {
            local_name!("img") => self.marks.images.extend(at.and_then(|at| image(element, at))),
            local_name!("meta") => self.marks.meta.extend(prefixed_meta(element)),
            _ => {}
        }
    }

    pub fn close(&mut self, node: NodeRef<Node>) {
        self.scopes.pop_if(|(scope, _)| *scope == node.id());
    }

    fn note_item(&mut self, node: NodeRef<Node>, element: &node::Element, at: Option<usize>) {
        let kind = get(element, "itemtype").or(get(element, "itemscope"));
        let value = get(element, "content").or_else(|| match element.name.local {
            local_name!("img") => picture_address(element),
            local_name!("link") => get(element, "href"),
            local_name!("a") if matches!(get(element, "itemprop"), Some("url" | "image")) => {
                get(element, "href")
            }
            local_name!("data") | local_name!("input") => get(element, "value"),
            _ => None,
        });
        self.marks.microdata.push(Item {
            element: at,
            owner: self.scopes.last().map(|(_, item)| *item),
            property: get(element, "itemprop").map(Box::from),
            kind: kind.map(Box::from),
            value: value.map(Box::from),
        });
        if kind.is_some() {
            self.scopes.push((node.id(), self.marks.microdata.len() - 1));
        }
    }
}

fn get<'a>(element: &'a node::Element, name: &str) -> Option<&'a str> {
    let found = element.attrs.iter().find(|(key, _)| &*key.local == name);
    found.map(|(_, value)| value.trim()).filter(|value| value.len() <= MAX_VALUE_BYTES)
}

fn image(element: &node::Element, at: usize) -> Option<Image> {
    let side = |name| get(element, name)?.trim_end_matches("px").parse::<u32>().ok();
    Some(Image {
        element: at,
        source: picture_address(element)?.into(),
        least_side: ["width", "height"].into_iter().filter_map(side).min(),
    })
}

/// A picture that loads lazily has a placeholder in `src`.
fn picture_address(element: &node::Element) -> Option<&str> {
    let names = ["data-src", "data-lazy-src", "data-lazy", "data-original", "src"];
    let first_of_set = || get(element, "srcset")?.split_whitespace().next();
    let is_address = |source: &&str| !source.is_empty() && !source.starts_with("data:");
    let mut sources = names.into_iter().filter_map(|name| get(element, name));
    sources.find(is_address).or_else(|| first_of_set().filter(is_address))
}

fn prefixed_meta(element: &node::Element) -> Option<(Box<str>, Box<str>)> {
    let name = get(element, "property").or_else(|| get(element, "name"))?;
    let content = get(element, "content").filter(|_| name.contains(':'))?;
    Some((name.to_ascii_lowercase().into(), content.into()))
}
