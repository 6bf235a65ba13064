//! A page's links, as absolute URLs.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use encoding_rs::{Encoding, UTF_8};
use garimpo_base::Memo;
use url::{Position, Url};

use crate::{Element, Page, Tag};

const MAX_ANCHOR_BYTES: usize = 300;

/// What relative links resolve against when a saved page has no URL.
static NOWHERE: LazyLock<Url> =
    LazyLock::new(|| Url::parse("http://page.invalid/").expect("a valid URL"));

thread_local! {
    static RESOLVED: Memo<Option<Arc<Url>>> = Memo::default();
}

#[derive(Debug, Clone)]
pub struct Link {
    /// Absolute, without a fragment.
    pub url: Arc<Url>,
    /// The link's text, else the description of its image.
    pub anchor: String,
    /// Index in [`Page::elements`]; a link in the head has none.
    pub element: Option<usize>,
    /// Marked `rel="next"`.
    pub is_next: bool,
    /// Marked `rel="nofollow"` or `rel="ugc"`.
    pub is_nofollow: bool,
}

impl Link {
    pub fn plain(url: Arc<Url>, element: Option<usize>, anchor: &str) -> Self {
        let anchor = anchor[..anchor.floor_char_boundary(MAX_ANCHOR_BYTES)].to_owned();
        Self { url, anchor, element, is_next: false, is_nofollow: false }
    }
}

/// Makes a page's addresses absolute.
pub(crate) struct Resolver<'a> {
    pub base: &'a Url,
    pub encoding: &'static Encoding,
    key: String,
}

impl<'a> Resolver<'a> {
    pub fn of(page: &'a Page) -> Self {
        let base = page.base.as_ref().or(page.url.as_ref()).unwrap_or(&NOWHERE);
        Self { base, encoding: page.encoding.unwrap_or(UTF_8), key: String::new() }
    }

    /// An HTTP(S) URL without its fragment.
    pub fn resolve(&mut self, written: &str) -> Option<Arc<Url>> {
        // The key has only the part of the base that matters, so that pages share their menus.
        let used = match written.as_bytes() {
            [b'/', ..] | [b'h', b't', b't', b'p', b':', b'/', ..] => Position::BeforePath,
            [b'h', b't', b't', b'p', b's', b':', b'/', ..] => Position::BeforePath,
            [b'a'..=b'z' | b'.', ..] if !written.contains(':') => Position::AfterPath,
            _ => Position::AfterQuery,
        };
        let base = &self.base[..used];
        let folder = base.rfind('/').filter(|_| matches!(used, Position::AfterPath));
        self.key.clear();
        self.key.extend([
            &base[..folder.unwrap_or(base.len())],
            " ",
            self.encoding.name(),
            " ",
            written,
        ]);
        RESOLVED.with(|memo| memo.get(&self.key, || self.parse(written).map(Arc::new)))
    }

    fn parse(&self, written: &str) -> Option<Url> {
        // Browsers encode a query in the page's own encoding, and servers expect that.
        let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| self.encoding.encode(query).0;
        let options = Url::options().base_url(Some(self.base)).encoding_override(Some(encode));
        let mut url = options.parse(written).ok()?;
        url.set_fragment(None);
        matches!(url.scheme(), "http" | "https").then_some(url)
    }
}

pub(crate) fn base(page: &Page) -> Option<Url> {
    Resolver::of(page).parse(page.tagged(Tag::Base).find_map(|base| page.attribute(base, "href"))?)
}

/// The links, and the routes.
pub(crate) fn all(page: &Page) -> (Vec<Link>, Vec<Link>) {
    let (mut links, mut routes, mut resolver) = (Vec::new(), Vec::new(), Resolver::of(page));
    for (at, element) in page.everywhere() {
        let Some(written) = target(page, element).map(str::trim) else { continue };
        let route = written.split_once('#').map(|(_, rest)| rest).filter(|rest| is_route(rest));
        let is_within = written.starts_with('#');
        if is_within && route.is_none() {
            continue;
        }
        let Some(url) = resolver.resolve(written) else { continue };
        let is_marked = |word| page.lists(element, "rel", word);
        let link = Link {
            is_next: is_marked("next"),
            is_nofollow: is_marked("nofollow") || is_marked("ugc"),
            ..Link::plain(url, at, anchor(page, element, at))
        };
        if route.is_some() {
            Arc::make_mut(&mut routes.push_mut(link.clone()).url).set_fragment(route);
        }
        links.extend((!is_within).then_some(link));
    }
    (links, routes)
}

fn target<'a>(page: &'a Page, element: &Element) -> Option<&'a str> {
    match element.tag {
        Tag::A | Tag::Area => page.attribute(element, "href"),
        Tag::Frame | Tag::Iframe => page.attribute(element, "src"),
        Tag::Link if page.lists(element, "rel", "next") => page.attribute(element, "href"),
        Tag::Meta if page.lists(element, "http-equiv", "refresh") => {
            refresh_target(page.attribute(element, "content")?)
        }
        _ => None,
    }
}

fn anchor<'a>(page: &'a Page, link: &Element, at: Option<usize>) -> &'a str {
    let text = at.map(|at| page.text_of(at)).filter(|text| !text.is_empty());
    let of_picture = || {
        let pictures = page.elements[at?..link.end].iter().filter(|inner| inner.tag == Tag::Img);
        pictures.take(8).find_map(|picture| page.attribute(picture, "alt"))
    };
    let label = || page.attribute(link, "title").or_else(|| page.attribute(link, "aria-label"));
    text.or_else(label).or_else(of_picture).unwrap_or("").trim()
}

/// The URL in `5; url='/next'`, by the HTML standard's "shared declarative refresh steps".
fn refresh_target(content: &str) -> Option<&str> {
    let content = content.trim_ascii_start();
    let rest = content.trim_start_matches(|sign: char| sign.is_ascii_digit() || sign == '.');
    let is_parted =
        rest.starts_with(|sign: char| ";,".contains(sign) || sign.is_ascii_whitespace());
    let rest = (rest.len() < content.len() && is_parted).then_some(rest.trim_ascii_start())?;
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    let target = named.map_or(rest, |(_, url)| url.trim_ascii_start());
    let quoted =
        ['\'', '"'].iter().find_map(|&quote| target.strip_prefix(quote)?.split(quote).next());
    Some(quoted.unwrap_or(target)).filter(|target| !target.is_empty())
}

/// Whether a fragment names a view of an application, not a place in the page.
pub fn is_route(fragment: &str) -> bool {
    fragment.starts_with(['/', '!']) && !fragment.trim_matches(['/', '!']).is_empty()
}

pub fn is_picture(url: &Url) -> bool {
    let extension = url.path().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["jpg", "jpeg", "png", "webp", "gif", "avif"].iter().any(|e| extension.eq_ignore_ascii_case(e))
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

    /// Adds the link of a `Refresh` header.
    pub fn add_refresh(&mut self, header: &str) {
        let own = Resolver { base: self.url.as_ref().unwrap_or(&NOWHERE), ..Resolver::of(self) };
        let url = refresh_target(header).and_then(|written| own.parse(written));
        self.links.splice(..0, url.map(|url| Link::plain(url.into(), None, "")));
    }

    /// Whether a link goes to another page, not to this one or to a picture.
    pub(crate) fn leads_away(&self, url: &Url) -> bool {
        Some(url) != self.url.as_ref()
            && Some(url) != self.declared.canonical.as_ref()
            && !is_picture(url)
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
        let page = Page::parse_as(html, encoding_rs::WINDOWS_1252, crate::Syntax::Html, Some(&url))
            .unwrap();
        assert_eq!(page.links[0].url.as_str(), "http://a.test/s%C3%A3o?b=s%E3o");
    }

    #[test]
    fn a_refresh_is_read_as_browsers_read_it() {
        for (content, target) in [
            ("0 url=/a", Some("/a")),
            (" 5.5 , URL = '/a;b' x", Some("/a;b")),
            ("0;/a?url=b", Some("/a?url=b")),
            ("30", None),
            ("30; ", None),
            ("soon; url=/a", None),
        ] {
            assert_eq!(refresh_target(content), target, "{content}");
        }
    }

    #[test]
    fn a_remembered_link_is_the_one_that_its_own_page_means() {
        let bases =
            ["http://a.test/x/1?q", "http://a.test/x/2", "http://a.test/y/", "https://b.test/x/1"];
        for written in ["/a", "a", "../a", "?p=2", "", "//c.test/a", "http:a", "http:/a", "http:?p"]
        {
            for base in bases.map(|base| Url::parse(base).unwrap()) {
                let page = Page::parse(format!("<a href='{written}'>").as_bytes(), Some(&base));
                let link = page.unwrap().links.pop();
                assert_eq!(link.map(|link| Url::clone(&link.url)), base.join(written).ok());
            }
        }
    }
}
