use std::time::{Duration, SystemTime};

use encoding_rs::Encoding;
use garimpo_page::{Page, Refusal, Syntax, declared_encoding};
use percent_encoding::{CONTROLS, percent_encode};
use url::Url;

/// A page that asks for a longer wait is given up rather than waited for.
pub const MAX_RETRY_WAIT: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub status: u16,
    /// Names in lower case. Those that describe the body in transit are left out.
    pub headers: Vec<(String, String)>,
    /// Decompressed. Empty if it was plainly neither a page nor a sitemap.
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Where a redirect leads, if that is an HTTP(S) URL.
    pub fn redirect(&self, from: &Url) -> Option<Url> {
        matches!(self.status, 301..=303 | 307 | 308).then_some(())?;
        link(from, self.header("location")?)
    }

    /// By its declared type or, if it declares none, by its first bytes.
    pub fn is_html(&self) -> bool {
        match self.media_type().as_str() {
            "text/html" | "application/xhtml+xml" => true,
            "unknown/unknown" | "application/unknown" | "*/*" | "" => starts_as_html(&self.body),
            _ => false,
        }
    }

    pub fn page(&self, url: &Url) -> Result<Page, Refusal> {
        let syntax =
            if self.media_type() == "application/xhtml+xml" { Syntax::Xhtml } else { Syntax::Html };
        let mut page = Page::parse_as(&self.body, self.encoding(), syntax, Some(url))?;
        self.header("refresh").into_iter().for_each(|header| page.add_refresh(header));
        Ok(page)
    }

    /// Whether another attempt may go better.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 425 | 429 | 500 | 502..=504 | 507..=509 | 520..=524 | 529)
            && self.retry_after().is_none_or(|wait| wait <= MAX_RETRY_WAIT)
    }

    /// RFC 9110, 10.2.3. A date is read by the server's clock, which may not agree with ours.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after").filter(|_| self.status >= 300)?;
        if let Some(seconds) = value.parse().ok().filter(|seconds: &f64| *seconds >= 0.0) {
            return Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        let now = self.header("date").and_then(|date| httpdate::parse_http_date(date).ok());
        httpdate::parse_http_date(value).ok()?.duration_since(now.unwrap_or(SystemTime::now())).ok()
    }

    /// Such as `text/html`; empty if there is no valid one.
    pub(super) fn media_type(&self) -> String {
        let essence = self.content_types().next().and_then(|value| value.split([';', ',']).next());
        essence.unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// The last comes first, as it counts for browsers.
    fn content_types(&self) -> impl Iterator<Item = &str> {
        let all = self.headers.iter().rev().filter(|(name, _)| name == "content-type");
        all.map(|(_, value)| value.as_str()).filter(|value| value.contains('/'))
    }

    /// The order of the HTML standard's "determining the character encoding".
    pub fn encoding(&self) -> &'static Encoding {
        let in_header = || {
            let parameters = self.content_types().flat_map(|value| value.split([';', ',']));
            let (_, label) = parameters
                .filter_map(|parameter| parameter.split_once('='))
                .find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
            Encoding::for_label(label.trim_matches([' ', '"', '\'']).as_bytes())
        };
        Encoding::for_bom(&self.body)
            .map(|(encoding, _)| encoding)
            .or_else(in_header)
            .or_else(|| declared_encoding(&self.body))
            .unwrap_or_else(|| garimpo_page::text::guess_encoding(&self.body))
    }
}

/// A header as text. Browsers follow the very bytes of a Location, whatever their encoding.
pub fn header_text(name: &str, value: &[u8]) -> (String, String) {
    let (name, value) = (name.to_ascii_lowercase(), value.trim_ascii());
    let value = match name.as_str() {
        "location" => percent_encode(value, CONTROLS).to_string(),
        _ => String::from_utf8_lossy(value).into_owned(),
    };
    (name, value)
}

/// An HTTP(S) URL without its fragment.
pub fn link(base: &Url, written: &str) -> Option<Url> {
    let mut url = base.join(written).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The MIME Sniffing standard's patterns, and the tags that pages without a head begin with.
fn starts_as_html(body: &[u8]) -> bool {
    const TAGS: &str = "!doctype html head script iframe h1 div font table a style title b body br \
                        p meta link ul";
    let body = body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body).trim_ascii_start();
    let Some(rest) = body.strip_prefix(b"<") else { return false };
    let tag = rest.split(|byte| *byte == b'>' || byte.is_ascii_whitespace()).next().unwrap_or(rest);
    tag.starts_with(b"!--") || TAGS.split(' ').any(|each| each.as_bytes().eq_ignore_ascii_case(tag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn response(status: u16, headers: &[(&str, &[u8])], body: &[u8]) -> Response {
        let headers = headers.iter().map(|(name, value)| header_text(name, value)).collect();
        Response { status, headers, body: body.to_vec() }
    }

    #[test]
    fn the_mark_outranks_the_header_which_outranks_meta() {
        let url = Url::parse("http://a.test/").unwrap();
        let cases: [(&str, &[u8], &str); 7] = [
            ("; charset=latin1", b"\xef\xbb\xbf<p>s\xc3\xa3o", "são"),
            (";CHARSET=\"latin1\"", b"<meta charset=utf-8><p>s\xe3o", "são"),
            ("; charset=latin-88", b"<meta charset=koi8-r><p>\xc4\xc1", "да"),
            ("", b"<meta http-equiv=content-type content='text/html; charset=koi8-r'>\xc4", "д"),
            ("", b"<!-- <meta charset=koi8-r> --><meta charset=no><meta charset=l2>\xb3", "ł"),
            ("", b"<meta charset=utf-16><p>s\xc3\xa3o", "são"),
            ("", b"<p>Pre\xe7o do im\xf3vel", "Preço do imóvel"),
        ];
        for (parameters, body, text) in cases {
            let kind = format!("text/html{parameters}");
            let page = response(200, &[("Content-Type", kind.as_bytes())], body).page(&url);
            assert_eq!(page.unwrap().text, text);
        }
    }

    #[test]
    fn only_a_missing_type_is_sniffed() {
        assert!(response(200, &[], b"\n<!DOCTYPE html><p>").is_html());
        assert!(response(200, &[("content-type", b"TEXT/HTML ;x")], b"words").is_html());
        assert!(!response(200, &[], b"<?xml version='1.0'?><urlset>").is_html());
        assert!(!response(200, &[("content-type", b"text/plain")], b"<html>").is_html());
    }

    #[test]
    fn a_location_is_followed_byte_for_byte() {
        let from = Url::parse("http://a.test/x/y").unwrap();
        let to = |status, location: &[u8]| {
            response(status, &[("Location", location)], b"").redirect(&from).map(String::from)
        };
        assert_eq!(to(308, b"s\xe3o?a=%2F#top").unwrap(), "http://a.test/x/s%E3o?a=%2F");
        assert_eq!(to(302, "//b.test/são".as_bytes()).unwrap(), "http://b.test/s%C3%A3o");
        assert_eq!([to(302, b"file:///a"), to(201, b"/a"), to(304, b"/a")], [None, None, None]);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_by_the_servers_clock() {
        let busy = |value: &str| {
            let date = ("date", &b"Sun, 06 Nov 1994 08:49:37 GMT"[..]);
            response(503, &[date, ("retry-after", value.as_bytes())], b"")
        };
        for value in ["7", "Sun, 06 Nov 1994 08:49:44 GMT", "Sunday, 06-Nov-94 08:49:44 GMT"] {
            assert_eq!(busy(value).retry_after(), Some(Duration::from_secs(7)));
        }
        for value in ["-1", "soon", "NaN", "Sun, 06 Nov 1994 08:00:00 GMT"] {
            assert_eq!(busy(value).retry_after(), None);
        }
        assert!(busy("300").is_transient() && !busy("99999999999999999999999").is_transient());
    }
}
