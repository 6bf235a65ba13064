//! One walk over the tree that fills a [`Page`].

use std::borrow::Cow;

use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use encoding_rs::Encoding;
use html5ever::{LocalName, local_name, ns};
use scraper::{Html, Node, node};
use url::Url;

use super::marks::Marker;
use super::page::NOWHERE;
use super::parse::document;
use super::{Control, Element, Link, Page, Refusal};
use crate::forms::Form;
use crate::page::is_route;
use crate::scripted::{self, Holder};

const MAX_ANCHOR_BYTES: usize = 300;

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
        let (document, encoding) = document(bytes, encoding)?;
        Ok(page(&document, encoding, url))
    }
}

fn page(document: &Html, encoding: &'static Encoding, url: Option<&Url>) -> Page {
    let mut walk = Walk::default();
    for edge in document.tree.root().traverse() {
        match edge {
            Edge::Open(node) => walk.open(node),
            Edge::Close(node) => walk.close(node),
        }
    }
    walk.finish(encoding, url)
}

/// A link before its base is known: `<base>` may come after it.
struct Href<'a> {
    written: &'a str,
    description: Option<&'a str>,
    element: Option<usize>,
    is_next: bool,
    is_nofollow: bool,
}

impl Href<'_> {
    fn link(&self, url: Url, page: &Page) -> Link {
        let Self { element, is_next, is_nofollow, .. } = *self;
        let text = element.map_or("", |element| page.text_of(element));
        let anchor = if text.is_empty() { self.description.unwrap_or("").trim() } else { text };
        let anchor = anchor[..anchor.floor_char_boundary(MAX_ANCHOR_BYTES)].to_owned();
        Link { url, anchor, element, is_next, is_nofollow }
    }
}

#[derive(Default)]
struct Walk<'a> {
    page: Page,
    /// The innermost open element of the body.
    current: Option<usize>,
    /// How many open elements hide their text.
    hidden: usize,
    hrefs: Vec<Href<'a>>,
    /// As written, with the element that holds each.
    scripted: Vec<(Cow<'a, str>, Holder, Option<usize>)>,
    forms: Vec<(NodeRef<'a, Node>, usize)>,
    alternates: Vec<(&'a str, &'a str)>,
    marker: Marker,
    base: Option<&'a str>,
    canonical: Option<&'a str>,
    og_url: Option<&'a str>,
}

impl<'a> Walk<'a> {
    fn open(&mut self, node: NodeRef<'a, Node>) {
        match node.value() {
            Node::Text(text) if self.current.is_some() && self.hidden == 0 => {
                push_words(&mut self.page.text, text);
            }
            Node::Element(element) => {
                let tag = &element.name.local;
                self.hidden += usize::from(hides_text(tag));
                if self.current.is_some() || *tag == local_name!("body") {
                    self.page.elements.push(Element {
                        tag: tag.clone(),
                        class: attribute(element, local_name!("class")).unwrap_or("").into(),
                        parent: self.current,
                        end: 0,
                        text: self.page.text.len()..0,
                    });
                    self.current = Some(self.page.elements.len() - 1);
                }
                if element.name.ns == ns!(html) {
                    self.note_links(element);
                    self.note_control(element);
                    self.note_scripted(node, element);
                    self.note_declarations(node, element);
                    self.marker.open(node, element, self.current);
                }
            }
            _ => {}
        }
    }

    fn close(&mut self, node: NodeRef<'a, Node>) {
        let Node::Element(element) = node.value() else { return };
        self.marker.close(node);
        self.hidden -= usize::from(hides_text(&element.name.local));
        if let Some(current) = self.current {
            let (end, text_end) = (self.page.elements.len(), self.page.text.len());
            let closed = &mut self.page.elements[current];
            (closed.end, closed.text.end) = (end, text_end);
            self.current = closed.parent;
        }
    }

    fn note_links(&mut self, element: &'a node::Element) {
        let get = |name| attribute(element, name);
        let is_next = || has_word(get(local_name!("rel")), "next");
        let written = match element.name.local {
            local_name!("a") | local_name!("area") => get(local_name!("href")),
            local_name!("frame") | local_name!("iframe") => get(local_name!("src")),
            local_name!("link") if is_next() => get(local_name!("href")),
            local_name!("meta") if has_word(get(local_name!("http-equiv")), "refresh") => {
                get(local_name!("content")).and_then(refresh_target)
            }
            local_name!("img") => return self.describe_open_link(get(local_name!("alt"))),
            _ => None,
        };
        if let Some(written) =
            written.map(str::trim).filter(|href| href.strip_prefix('#').is_none_or(is_route))
        {
            self.hrefs.push(Href {
                written,
                description: get(local_name!("title")).or_else(|| get(local_name!("aria-label"))),
                element: self.current,
                is_next: is_next(),
                is_nofollow: ["nofollow", "ugc"]
                    .iter()
                    .any(|word| has_word(get(local_name!("rel")), word)),
            });
        }
    }

    fn describe_open_link(&mut self, description: Option<&'a str>) {
        if let Some(href) = self.hrefs.last_mut()
            && href.element.is_some_and(|link| self.page.elements[link].end == 0)
        {
            href.description = href.description.or(description);
        }
    }

    fn note_control(&mut self, element: &node::Element) {
        let get = |name| attribute(element, name);
        let kind = match element.name.local {
            local_name!("input") => get(local_name!("type")).unwrap_or("text"),
            local_name!("button") | local_name!("select") | local_name!("textarea") => {
                &element.name.local
            }
            _ => return,
        };
        let names = [local_name!("name"), local_name!("id")].map(|name| get(name).unwrap_or(""));
        self.page.controls.extend(self.current.map(|element| Control {
            element,
            kind: kind.to_ascii_lowercase().into(),
            names: names.join(" ").to_ascii_lowercase().into(),
        }));
    }

    fn note_scripted(&mut self, node: NodeRef<'a, Node>, element: &'a node::Element) {
        match scripted::control_target(element) {
            Some((written, holder)) => self.scripted.push((written.into(), holder, self.current)),
            None => self.page.page_turners.extend(scripted::page_turned_to(element)),
        }
        if element.name.local == local_name!("form") {
            self.forms.extend(self.current.map(|at| (node, at)));
        } else if element.name.local == local_name!("script")
            && let Some(code) = node.first_child().and_then(|child| child.value().as_text())
        {
            let found = scripted::addresses_in(code).into_iter();
            self.scripted.extend(found.map(|(written, holder)| (written.into(), holder, None)));
        }
    }

    fn note_declarations(&mut self, node: NodeRef<'a, Node>, element: &'a node::Element) {
        let get = |name| attribute(element, name);
        let inner_text = || node.first_child().and_then(|child| child.value().as_text());
        let declared = &mut self.page.declared;
        declared.item_types.extend(get(local_name!("itemtype")).map(str::to_owned));
        declared.has_price |= get(local_name!("itemprop")) == Some("price");
        match element.name.local {
            local_name!("title") if self.page.title.is_empty() => {
                push_words(&mut self.page.title, inner_text().map_or("", |text| text));
            }
            local_name!("html") => {
                declared.language =
                    get(local_name!("lang")).or(element.attr("xml:lang")).map(str::to_owned);
            }
            local_name!("link") if has_word(get(local_name!("rel")), "alternate") => {
                self.alternates.extend(get(local_name!("hreflang")).zip(get(local_name!("href"))));
            }
            local_name!("base") => self.base = self.base.or(get(local_name!("href"))),
            local_name!("link") if has_word(get(local_name!("rel")), "canonical") => {
                self.canonical = self.canonical.or(get(local_name!("href")));
            }
            local_name!("script") if has_word(get(local_name!("type")), "application/ld+json") => {
                declared.json_ld.extend(inner_text().map(|text| text.to_string()));
            }
            local_name!("meta") => {
                let content = get(local_name!("content"));
                match get(local_name!("property")).or_else(|| get(local_name!("name"))) {
                    Some("og:url") => self.og_url = self.og_url.or(content),
                    Some("og:type") => declared.og_type = content.map(str::to_owned),
                    Some("og:price:amount" | "product:price:amount") => declared.has_price = true,
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn finish(self, encoding: &'static Encoding, url: Option<&Url>) -> Page {
        let mut page = self.page;
        let own = url.unwrap_or(&NOWHERE);
        let base = self.base.and_then(|base| resolve(own, base, encoding));
        let resolve = |written: &str| resolve(base.as_ref().unwrap_or(own), written, encoding);
        page.url = url.cloned();
        page.declared.canonical = self.canonical.and_then(resolve);
        page.declared.og_url = self.og_url.and_then(resolve);
        let alternates = self.alternates.into_iter();
        page.declared.alternates =
            alternates.filter_map(|(code, href)| Some((code.to_owned(), resolve(href)?))).collect();
        for href in self.hrefs {
            let Some(link) = resolve(href.written).map(|url| href.link(url, &page)) else {
                continue;
            };
            if let Some((_, route)) =
                href.written.split_once('#').filter(|(_, rest)| is_route(rest))
            {
                page.routes.push_mut(link.clone()).url.set_fragment(Some(route));
            }
            if !href.written.starts_with('#') {
                page.links.push(link);
            }
        }
        for (written, holder, element) in
            self.scripted.into_iter().filter(|(written, ..)| !written.starts_with('#'))
        {
            let href = Href {
                written: &written,
                description: None,
                element,
                is_next: false,
                is_nofollow: false,
            };
            let link = resolve(&written).map(|url| (href.link(url, &page), holder));
            page.scripted.extend(link);
        }
        for (node, at) in self.forms {
            let written = node.value().as_element().and_then(|form| form.attr("action"));
            let action = written
                .filter(|text| !text.trim().is_empty())
                .map_or_else(|| Some(own.clone()), resolve);
            page.forms.extend(action.map(|action| Form::read(node, at, action, encoding)));
        }
        page.marks = self.marker.marks;
        page.base = base;
        page
    }
}

fn resolve(base: &Url, written: &str, encoding: &'static Encoding) -> Option<Url> {
    // Browsers encode a query in the page's own encoding, and servers expect that.
    let encode_query: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| encoding.encode(query).0;
    let options = Url::options().base_url(Some(base)).encoding_override(Some(encode_query));
    let mut url = options.parse(written).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

fn hides_text(tag: &LocalName) -> bool {
    matches!(
        *tag,
        local_name!("script")
            | local_name!("style")
            | local_name!("noscript")
            | local_name!("template")
            | local_name!("iframe")
            | local_name!("title")
    )
}

fn attribute(element: &node::Element, name: LocalName) -> Option<&str> {
    let found = element.attrs.iter().find(|(key, _)| key.local == name);
    found.map(|(_, value)| &**value)
}

fn has_word(list: Option<&str>, word: &str) -> bool {
    list.is_some_and(|list| list.split_whitespace().any(|each| each.eq_ignore_ascii_case(word)))
}

/// The URL in `5; url='/next'`.
fn refresh_target(content: &str) -> Option<&str> {
    let (_, target) = content.split_once([';', ','])?;
    let named = target.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    Some(named.map_or(target, |(_, url)| url).trim().trim_matches(['\'', '"']))
}

fn push_words(text: &mut String, more: &str) {
    for word in more.split_whitespace() {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(word);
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
