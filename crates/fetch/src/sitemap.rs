//! The formats of sitemaps.org: XML, an index, plain text, RSS and Atom.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};
use url::Url;

use super::body::{GZIP_MAGIC, decompress};
use super::response::link;

/// The protocol's own limits. What lies past them is ignored.
pub(crate) const MAX_BYTES: usize = 50 << 20;
const MAX_URLS: usize = 50_000;
const MAX_DEPTH: usize = 32;

#[derive(Debug, Default, PartialEq)]
pub struct Sitemap {
    pub pages: Vec<Url>,
    pub sitemaps: Vec<Url>,
    /// It is a sitemap, and was read to its end.
    pub is_whole: bool,
}

/// A damaged file gives the URLs before the damage; what is no sitemap gives none.
pub fn parse(body: &[u8], url: &Url) -> Sitemap {
    let unpacked = body.starts_with(GZIP_MAGIC).then(|| {
        // Some servers pack a packed file again, and do not say so.
        decompress(body.to_vec(), &["gzip".into(), "gzip".into()], MAX_BYTES).unwrap_or_default()
    });
    let text = garimpo_page::text::decode(unpacked.as_deref().unwrap_or(body));
    if text.contains('<') {
        return parse_xml(&text, url);
    }
    let absolute = text.split(['\n', '\r']).filter(|line| Url::parse(line).is_ok());
    let pages: Vec<_> = absolute.filter_map(|line| link(url, line)).take(MAX_URLS).collect();
    Sitemap { is_whole: !pages.is_empty(), pages, sitemaps: Vec::new() }
}

fn parse_xml(xml: &str, base: &Url) -> Sitemap {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends) = (true, true);
    (config.check_end_names, config.expand_empty_elements) = (false, true);
    let mut sitemap = Sitemap::default();
    let mut open: Vec<BytesStart> = Vec::new();
    let mut text = String::new();
    while open.len() < MAX_DEPTH && sitemap.pages.len() + sitemap.sitemaps.len() <= MAX_URLS {
        match reader.read_event() {
            Ok(Event::Start(element)) => {
                open.push(element);
                text.clear();
            }
            Ok(Event::Text(more)) => text.push_str(&more),
            Ok(Event::CData(more)) => text.push_str(&more),
            // Entities that a file defines for itself are never expanded.
            Ok(Event::GeneralRef(name)) => {
                let written = format!("&{};", &*name);
                text.push_str(escape::unescape(&written).as_deref().unwrap_or(&written));
            }
            Ok(Event::End(end)) => {
                sitemap.is_whole = open.len() == 1
                    && matches!(
                        end.local_name().into_inner(),
                        "urlset" | "sitemapindex" | "rss" | "feed"
                    );
                if let (Some(element), Some(parent)) = (open.pop(), open.last()) {
                    sitemap.note(parent, &element, text.trim(), base);
                }
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    sitemap.pages.truncate(MAX_URLS);
    sitemap
}

impl Sitemap {
    fn note(&mut self, parent: &BytesStart, element: &BytesStart, text: &str, base: &Url) {
        // Another prefix is an extension, such as `image:loc`.
        if parent.name().prefix() != element.name().prefix() {
            return;
        }
        let attribute = |name| {
            let found = element.try_get_attribute(name).ok()??;
            Some(found.normalized_value(XmlVersion::Explicit1_0).ok()?.into_owned())
        };
        let url = |written: &str| link(base, written).filter(|_| !written.is_empty());
        match (parent.local_name().into_inner(), element.local_name().into_inner()) {
            ("sitemap", "loc") => self.sitemaps.extend(url(text)),
            ("url", "loc") | ("item", "link") => self.pages.extend(url(text)),
            ("entry", "link") if attribute("rel").is_none_or(|rel| rel == "alternate") => {
                self.pages.extend(attribute("href").as_deref().and_then(url));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    fn read(body: impl AsRef<[u8]>) -> Sitemap {
        parse(body.as_ref(), &Url::parse("http://a.test/maps/sitemap.xml").unwrap())
    }

    fn pages(body: impl AsRef<[u8]>) -> Vec<String> {
        read(body).pages.iter().map(|url| url.as_str().replace("http://a.test", "")).collect()
    }

    #[test]
    fn xml_is_read_as_sites_write_it() {
        let xml = "\u{feff}\n<?xml version='1.0'?><!DOCTYPE urlset [<!ENTITY e 'long'>]>\
            <urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>\
            <url><loc>\n http://a.test/1?a=1&amp;b=&#50; </loc><image:loc>/no.jpg</image:loc>\
            <image:image><image:loc>http://a.test/no.jpg</image:loc></image:image></url>\
            <!-- <url><loc>/no</loc></url> --><url><loc/></url><url><loc>mailto:a@b</loc></url>\
            <url><loc><![CDATA[http://a.test/2?a&b]]></loc></url><url><loc>/3?a=1&b=2</loc></url>\
            <s:url><s:loc>/são</s:loc></s:url><url><loc>/&e;</loc></url><url><loc>/cut";
        assert_eq!(pages(xml), ["/1?a=1&b=2", "/2?a&b", "/3?a=1&b=2", "/s%C3%A3o", "/&e;"]);
    }

    #[test]
    fn indexes_feeds_and_text_are_sitemaps_but_pages_are_not() {
        let index = read("<sitemapindex><sitemap><loc>1.xml</loc></sitemap></sitemapindex>");
        assert_eq!((index.sitemaps[0].path(), index.pages.len()), ("/maps/1.xml", 0));
        let rss = "<rss><channel><link>/no</link><item><link>/1</link></item></channel></rss>";
        let atom = "<feed><entry><link rel='edit' href='/no'/><link href='/1'/></entry></feed>";
        for body in [rss, atom, "Our pages\r\n\r\n http://a.test/1 \r\n"] {
            assert_eq!(pages(body), ["/1"], "{body}");
        }
        assert_eq!(read("<!doctype html><link href=/a><p>\nhttp://a.test/\n"), Sitemap::default());
    }

    #[test]
    fn gzip_is_undone_twice_and_the_count_is_bounded() {
        let mut body = "<url><loc>/1</loc></url>".repeat(MAX_URLS + 1).into_bytes();
        for _ in 0..2 {
            let plain = std::mem::take(&mut body);
            let mut packer = flate2::read::GzEncoder::new(&plain[..], Default::default());
            packer.read_to_end(&mut body).unwrap();
            assert_eq!(read(&body).pages.len(), MAX_URLS);
        }
    }
}
