//! The parts of a parsed page.

use std::ops::Range;
use std::sync::LazyLock;

use html5ever::LocalName;
use url::Url;

use super::Marks;
use crate::forms::Form;
use crate::scripted::Holder;

/// What relative links resolve against when a saved page has no URL.
pub static NOWHERE: LazyLock<Url> =
    LazyLock::new(|| Url::parse("http://page.invalid/").expect("a valid URL"));

/// What a reader sees of a page, and how it is laid out.
#[derive(Debug, Clone, Default)]
pub struct Page {
    pub url: Option<Url>,
    pub title: String,
    /// The body's text without scripts and styles; each run of white space or tags is one space.
    pub text: String,
    /// The body and all inside it, in document order.
    pub elements: Vec<Element>,
    /// Links to HTTP(S) URLs in document order, repeats included.
    pub links: Vec<Link>,
    /// The fields and buttons of forms, in document order.
    pub controls: Vec<Control>,
    pub forms: Vec<Form>,
    /// Addresses that only a script would follow.
    pub scripted: Vec<(Link, Holder)>,
    /// The numbers of the pages that controls with no address turn to.
    pub page_turners: Vec<u32>,
    /// Links to the `#/routes` of an application, which are pages only in a browser.
    pub routes: Vec<Link>,
    pub declared: Declared,
    pub marks: Marks,
    /// What `<base>` says relative addresses start from.
    pub(crate) base: Option<Url>,
}

#[derive(Debug, Clone)]
pub struct Element {
    pub tag: LocalName,
    /// The `class` attribute as written.
    pub class: Box<str>,
    /// Index in [`Page::elements`]; the body has none.
    pub parent: Option<usize>,
    /// Index just past this element's last descendant.
    pub end: usize,
    /// Its part of [`Page::text`].
    pub text: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Link {
    /// Absolute, without a fragment.
    pub url: Url,
    /// The link's text, else the description of its image.
    pub anchor: String,
    /// Index in [`Page::elements`]; a link in the head has none.
    pub element: Option<usize>,
    /// Marked `rel="next"`.
    pub is_next: bool,
    /// Marked `rel="nofollow"` or `rel="ugc"`.
    pub is_nofollow: bool,
}

#[derive(Debug, Clone)]
pub struct Control {
    /// Index in [`Page::elements`].
    pub element: usize,
    /// An input's `type` in lower case; for other controls, the tag.
    pub kind: Box<str>,
    /// Its `name` and `id`, in lower case.
    pub names: Box<str>,
}

/// What a page says of itself to machines.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    pub canonical: Option<Url>,
    /// The `lang` of the `html` element.
    pub language: Option<String>,
    /// Its translations, by `hreflang`.
    pub alternates: Vec<(String, Url)>,
    pub og_url: Option<Url>,
    pub og_type: Option<String>,
    /// Each `itemtype` attribute.
    pub item_types: Vec<String>,
    /// Whether a `meta` or an `itemprop` gives a price.
    pub has_price: bool,
    /// Each JSON-LD block, unparsed.
    pub json_ld: Vec<String>,
}

/// Whether a fragment names a view of an application, not a place in the page.
pub fn is_route(fragment: &str) -> bool {
    fragment.starts_with(['/', '!']) && !fragment.trim_matches(['/', '!']).is_empty()
}

impl Page {
    /// An address written on this page as an HTTP(S) URL, if it can be made absolute.
    pub fn resolve(&self, written: &str) -> Option<Url> {
        let declared = self.declared.canonical.as_ref().or(self.declared.og_url.as_ref());
        let base = self.base.as_ref().or(self.url.as_ref()).or(declared);
        let url = Url::options().base_url(base).parse(written).ok()?;
        let is_real = url.host_str() != NOWHERE.host_str();
        (is_real && matches!(url.scheme(), "http" | "https")).then_some(url)
    }

    pub fn text_of(&self, element: usize) -> &str {
        self.text[self.elements[element].text.clone()].trim()
    }

    /// The element's parent, then its grandparent, up to the body.
    pub fn ancestors(&self, element: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.elements[element].parent, |&up| self.elements[up].parent)
    }

    pub fn children(&self, element: usize) -> impl Iterator<Item = usize> {
        let end = self.elements[element].end;
        let inside = move |child: usize| (child < end).then_some(child);
        std::iter::successors(inside(element + 1), move |&child| inside(self.elements[child].end))
    }
}
