//! Where a saved page came from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use garimpo_learn::corpus::lists::{has_scheme, parse_url};
use garimpo_page::{Page, site_of, text};
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

/// Browsers put their note at the top.
const NOTE_WITHIN: usize = 8 << 10;
/// Fewer links than this may all lead to a social network.
const LEAST_LINKS: usize = 5;

/// The notes of browsers, SingleFile and HTTrack.
static SAVED_FROM: LazyLock<Regex> = LazyLock::new(|| {
    let starts =
        r"saved from(?: url=)?\s*(?:\(\d+\))?|Page saved with SingleFile\s+url:|Mirrored from";
    Regex::new(&format!(r"(?i)<!--\s*(?:{starts})\s*(\S+?)(?:\s|-->)")).expect("a valid pattern")
});

/// ACHE names a file by its percent-encoded URL.
pub fn url_in_name(path: &Path) -> Option<Url> {
    let name = path.file_name()?.to_str()?;
    let name = percent_decode_str(name.strip_suffix(".gz").unwrap_or(name)).decode_utf8_lossy();
    parse_url(&name).filter(|_| has_scheme(&name))
}

/// The URL in a "saved from" comment, else the one that the page declares.
pub fn url_in_page(bytes: &[u8], page: &Page) -> Option<Url> {
    let start = text::decode(&bytes[..bytes.len().min(NOTE_WITHIN)]);
    let noted = SAVED_FROM.captures(&start).and_then(|note| parse_url(&note[1]));
    noted.or_else(|| page.declared.canonical.clone()).or_else(|| page.declared.og_url.clone())
}

/// The site that most of a page's links lead to. A browser makes them absolute as it saves.
pub fn site_in_links(page: &Page) -> Option<String> {
    let (site, links) = majority(page.links.iter().map(|link| site_of(&link.url)).collect())?;
    (links >= LEAST_LINKS).then_some(site)
}

/// The site that more than half of `sites` are, and how many are.
pub fn majority(sites: Vec<String>) -> Option<(String, usize)> {
    let all = sites.len();
    let mut counts = BTreeMap::new();
    sites.into_iter().for_each(|site| *counts.entry(site).or_insert(0) += 1);
    counts.into_iter().find(|(_, count)| count * 2 > all)
}
