//! Bytes and a URL become a [`Page`]. This is the only HTML parser, for training and crawling alike.

mod extract;
mod layout;
mod marks;
mod parse;
mod site;
mod sketch;

use std::ops::Range;

use encoding_rs::Encoding;
use html5ever::LocalName;
use url::Url;

pub use layout::{Layout, Region, is_picture};
pub use marks::Marks;
pub use parse::{MAX_BYTES, Refusal};
pub use site::{is_public_name, site_of};
pub use sketch::{MinHash, Sketch};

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
    pub declared: Declared,
    pub marks: Marks,
    /// What `<base>` says relative addresses start from.
    base: Option<Url>,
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
    pub og_url: Option<Url>,
    pub og_type: Option<String>,
    /// Each `itemtype` attribute.
    pub item_types: Vec<String>,
    /// Whether a `meta` or an `itemprop` gives a price.
    pub has_price: bool,
    /// Each JSON-LD block, unparsed.
    pub json_ld: Vec<String>,
}

impl Page {
    /// Reads a saved page, whose encoding is told from its bytes.
    pub fn parse(bytes: &[u8], url: Option<&Url>) -> Result<Self, Refusal> {
        Self::parse_as(bytes, crate::text::guess_encoding(bytes), url)
    }

    pub fn parse_as(
        bytes: &[u8],
        encoding: &'static Encoding,
        url: Option<&Url>,
    ) -> Result<Self, Refusal> {
        let (document, encoding) = parse::document(bytes, encoding)?;
        Ok(extract::page(&document, encoding, url))
    }

    /// An address written on this page as an HTTP(S) URL, if it can be made absolute.
    pub fn resolve(&self, written: &str) -> Option<Url> {
        let declared = self.declared.canonical.as_ref().or(self.declared.og_url.as_ref());
        let base = self.base.as_ref().or(self.url.as_ref()).or(declared);
        let url = Url::options().base_url(base).parse(written).ok()?;
        let is_real = url.host_str() != extract::NOWHERE.host_str();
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(html: &str) -> Page {
        let url = Url::parse("http://a.test/list/page").unwrap();
        Page::parse(html.as_bytes(), Some(&url)).unwrap()
    }

    #[test]
    fn text_is_what_a_reader_sees() {
        let page = parse(
            "<title> A\n flat </title><style>p{}</style><p>Two<b>rooms</b>\n<script>x</script>\
             <noscript>enable</noscript><svg><title>icon</title></svg><p>R$&nbsp;5",
        );
        assert_eq!(page.title, "A flat");
        assert_eq!(page.text, "Two rooms R$ 5");
        let children: Vec<_> = page.children(0).map(|child| page.text_of(child)).collect();
        assert_eq!(children, ["Two rooms", "R$ 5"]);
    }

    #[test]
    fn links_resolve_against_the_first_base() {
        let page = parse(
            "<a href='x#top'>One</a><base href='/stock/'><base href='/no/'><a href='mailto:a@b'>m</a>\
             <a href='#top'>up</a><a rel='NEXT' href=' ?p=2 '><img alt='More'></a>",
        );
        let links: Vec<_> =
            page.links.iter().map(|l| (l.url.as_str(), &*l.anchor, l.is_next)).collect();
        assert_eq!(
            links,
            [("http://a.test/stock/x", "One", false), ("http://a.test/stock/?p=2", "More", true)]
        );
    }

    #[test]
    fn links_that_the_page_does_not_vouch_for_are_marked() {
        let page = parse("<a href=a rel='noopener NoFollow'><a href=b rel=ugc><a href=c rel=next>");
        assert_eq!(Vec::from_iter(page.links.iter().map(|l| l.is_nofollow)), [true, true, false]);
    }

    #[test]
    fn a_query_is_encoded_as_its_page_is() {
        let url = Url::parse("http://a.test/").unwrap();
        let html = b"<a href='/s\xe3o?b=s\xe3o'>x</a>";
        let page = Page::parse_as(html, encoding_rs::WINDOWS_1252, Some(&url)).unwrap();
        assert_eq!(page.links[0].url.as_str(), "http://a.test/s%C3%A3o?b=s%E3o");
    }

    #[test]
    fn endless_nesting_is_refused() {
        let refusal = Page::parse("<div>".repeat(200_000).as_bytes(), None).unwrap_err();
        assert_eq!(refusal, Refusal::TooDeep);
    }
}
