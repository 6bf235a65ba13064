//! Addresses that a page holds outside its links: in handlers, data attributes and scripts.

use std::sync::{Arc, LazyLock};

use garimpo_base::Memo;
use regex::Regex;

use crate::links::Resolver;
use crate::{Element, Link, Page, Tag};

/// From one script or one JSON file.
const MAX_ADDRESSES: usize = 50_000;
const MAX_ADDRESS_BYTES: usize = 1_000;

/// How an address is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    /// An element that acts as a link.
    Control,
    /// A value in JSON, or in a script's data.
    Data,
    /// A script fetches it with GET.
    Fetch,
    /// It is a script's own file.
    ScriptFile,
}

struct Patterns {
    goes_to: Regex,
    turns_page: Regex,
    keyed: Regex,
    fetches: Regex,
    writes: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let new = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
    Patterns {
        goes_to: new(
            r#"(?:location(?:\.href)?\s*=|(?:location\.assign|location\.replace|open|navigate|push)\()\s*["']([^"']+)["']\s*(\+)?"#,
        ),
        turns_page: new(r"(?i-u:(?:pag|seite)[a-z_]*)\(\s*'?([0-9]{1,5})'?\s*\)"),
        keyed: new(
            r#"(?i-u:url|uri|href|link|path|next|next_?page)\\?["']?\s*[:=]\s*\\?["']((?:https?:|\\*/|\\+u002[fF]|\?|[a-zA-Z0-9_-]+(?:\\*/|\.html?|\.php))[^"'<>\s]*)"#,
        ),
        fetches: new(
            r#"(?:fetch\(|\.getJSON\(|(?:\$|jQuery|axios|http)\.get\(|\.load\(|\.open\(\s*["'](?:GET|get)["']\s*,|\.ajax\(\s*\{[^}]{0,200}?url\s*:)\s*["'`]([^"'`\s]+)["'`]\s*(\+)?"#,
        ),
        writes: new(r#"(?i-u:(?:method|type)["']?\s*:\s*["'](?:post|put|patch|delete))"#),
    }
});

thread_local! {
    /// Most of a site's inline scripts are on all its pages.
    static IN_SCRIPT: Memo<Arc<[(String, Holder)]>> = Memo::default();
}

/// What only a script would follow.
#[derive(Default)]
pub struct Scripted {
    pub links: Vec<(Link, Holder)>,
    /// The numbers of the pages that controls with no address turn to.
    pub page_turners: Vec<u32>,
}

impl Page {
    pub fn scripted(&self) -> Scripted {
        let (mut links, mut page_turners, mut resolver) =
            (Vec::new(), Vec::new(), Resolver::of(self));
        let mut add = |written: &str, holder, at: Option<usize>| {
            if let Some(url) =
                (!written.starts_with('#')).then(|| resolver.resolve(written)).flatten()
            {
                links.push((Link::plain(url, at, at.map_or("", |at| self.text_of(at))), holder));
            }
        };
        for (at, element) in self.everywhere() {
            match control_target(self, element) {
                Some((written, holder)) => add(written, holder, at),
                None => page_turners.extend(page_turned_to(self, element)),
            }
            if element.tag == Tag::Script {
                let code = self.code(element);
                let found = IN_SCRIPT.with(|memo| memo.get(code, || addresses_in(code).into()));
                found.iter().for_each(|(written, holder)| add(written, *holder, None));
            }
        }
        Scripted { links, page_turners }
    }
}

/// Where a click on an element that is no link leads, as written.
fn control_target<'a>(page: &'a Page, element: &Element) -> Option<(&'a str, Holder)> {
    let is_address = |text: &&str| {
        text.starts_with(['/', '?'])
            || text.starts_with("http")
            || text.contains(".htm")
            || text.contains(".php")
    };
    page.attributes(element).find_map(|(name, value)| match name {
        "data-href" | "data-permalink" => Some((value, Holder::Control)),
        "data-url" | "data-link" | "data-next" | "data-next-url" | "data-next-page"
        | "data-product-url" => {
            Some(value).filter(is_address).map(|value| (value, Holder::Control))
        }
        "value" if element.tag == Tag::Option => {
            Some(value).filter(is_address).map(|value| (value, Holder::Control))
        }
        "data-endpoint" | "data-api" | "data-source" | "hx-get" => {
            Some(value).filter(is_address).map(|value| (value, Holder::Fetch))
        }
        "src" if element.tag == Tag::Script => Some((value, Holder::ScriptFile)),
        "onclick" => {
            let found = PATTERNS.goes_to.captures(value).filter(|found| found.get(2).is_none())?;
            Some((found.get(1)?.as_str(), Holder::Control))
        }
        _ => None,
    })
}

/// The page of a list that a control with no address turns to.
fn page_turned_to(page: &Page, element: &Element) -> Option<u32> {
    page.attributes(element).find_map(|(name, value)| match name {
        "data-page" => value.parse().ok(),
        "onclick" => PATTERNS.turns_page.captures(value)?[1].parse().ok(),
        "href" if value.starts_with("javascript:") => {
            PATTERNS.turns_page.captures(value)?[1].parse().ok()
        }
        _ => None,
    })
}

/// The addresses in a script or in JSON, as written but without escapes.
pub fn addresses_in(code: &str) -> Vec<(String, Holder)> {
    let patterns = &*PATTERNS;
    let fetched = patterns.fetches.captures_iter(code).filter_map(|found| {
        let call = &code[found.get(0)?.start()..];
        let call = &call[..call.floor_char_boundary(call.find(';').unwrap_or(call.len()).min(400))];
        let address = first_of_series(&found[1], found.get(2).is_some())?;
        (!patterns.writes.is_match(call)).then_some((address, Holder::Fetch))
    });
    let keyed = patterns.keyed.captures_iter(code).filter_map(|found| {
        let rest = code[found.get(0)?.end()..].trim_start_matches(['"', '\'', ' ']);
        (!rest.starts_with('+')).then(|| (found[1].to_owned(), Holder::Data))
    });
    let whole = fetched
        .chain(keyed)
        .filter(|(address, _)| address.len() <= MAX_ADDRESS_BYTES && !address.contains(['{', '*']));
    whole.take(MAX_ADDRESSES).map(|(address, holder)| (unescape(&address), holder)).collect()
}

/// `/items?page=` followed by a variable stands for page 1. Any other unfinished address is unknown.
fn first_of_series(written: &str, goes_on: bool) -> Option<String> {
    let (start, rest) = match written.split_once("${") {
        Some((start, variable)) => (start, variable.split_once('}')?.1),
        None if goes_on => (written, ""),
        None => return Some(written.to_owned()),
    };
    let first = if start.ends_with("offset=") { 0 } else { 1 };
    ["page=", "pagina=", "page/", "offset="]
        .iter()
        .any(|end| start.ends_with(end))
        .then(|| format!("{start}{first}{rest}"))
}

/// Data is often escaped twice, as JSON inside a script's string.
fn unescape(written: &str) -> String {
    let mut parts = written.split('\\');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code =
            part.strip_prefix('u').and_then(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok());
        match code.and_then(char::from_u32) {
            Some(sign) => text.extend([sign].into_iter().chain(part[5..].chars())),
            None => text.push_str(part),
        }
    }
    text.replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_however_they_are_escaped() {
        for (code, expected) in [
            (r#"{"url":"\/flat\/1","photo":"/a.jpg"}"#, vec![("/flat/1", Holder::Data)]),
            (
                r#"push("{\"detailUrl\":\"\\u002Fflat?id=2\\u0026a=b\"}")"#,
                vec![("/flat?id=2&a=b", Holder::Data)],
            ),
            ("[{href: 'flat-3.html'}]", vec![("flat-3.html", Holder::Data)]),
            (r#"{"html":"<a href=\"/flat/4\">"}"#, vec![("/flat/4", Holder::Data)]),
            ("fetch('/api/list?page=' + n)", vec![("/api/list?page=1", Holder::Fetch)]),
            ("fetch(`/api?page=${n}&size=9`)", vec![("/api?page=1&size=9", Holder::Fetch)]),
            ("fetch('/api/item/' + id); a.href = '/item/' + id", vec![]),
            ("fetch('/api/save', {method: 'POST'})", vec![]),
        ] {
            let found = addresses_in(code);
            assert_eq!(
                Vec::from_iter(found.iter().map(|(text, holder)| (&**text, *holder))),
                expected,
                "{code}"
            );
        }
    }
}
