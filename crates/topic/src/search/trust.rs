//! Which search results a crawl may start from. Anyone can write the pages that an engine finds.

use garimpo_fetch::Zone;
use garimpo_page::site_of;
use url::Url;

/// The results on the public internet, or on a site that the user gave a start URL on.
///
/// An engine on loopback may be a front for the web, or may search sites on loopback. It is taken
/// for the second only if the user's start URLs, or else most of its results, are on loopback.
pub fn admitted(engine: &Url, named: &[Url], results: &[Url]) -> Vec<Url> {
    let is_local = |url: &&Url| Zone::of_url(url) == Zone::Loopback;
    let witnesses = if named.is_empty() { results } else { named };
    let stays_local =
        is_local(&engine) && witnesses.iter().filter(is_local).count() * 2 >= witnesses.len();
    let zone = if stays_local { Zone::Loopback } else { Zone::Public };
    let is_named = |url: &Url| named.iter().any(|start| site_of(start) == site_of(url));
    results.iter().filter(|url| Zone::of_url(url) == zone || is_named(url)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only decides: nothing is looked up or requested.
    #[test]
    fn results_never_lead_inward() {
        let [public, other, local, private] = [
            "https://example.com/a",
            "https://example.org/b",
            "http://localhost:1/c",
            "http://wiki.internal/d",
        ];
        let urls = |texts: &[&str]| Vec::from_iter(texts.iter().map(|t| Url::parse(t).unwrap()));
        type Urls<'a> = &'a [&'a str];
        let cases: [(_, Urls, Urls, Urls); 7] = [
            (other, &[], &[local, private, public], &[public]),
            (other, &[], &[local], &[]),
            (private, &[], &[local, private, public], &[public]),
            (private, &[private], &[local, private], &[private]),
            (local, &[], &[public, other, local, private], &[public, other]),
            (local, &[], &[local, public], &[local]),
            (local, &[local], &[public, other, local], &[local]),
        ];
        for (engine, named, results, expected) in cases {
            let kept = admitted(&urls(&[engine])[0], &urls(named), &urls(results));
            assert_eq!(kept, urls(expected), "{engine} gave {results:?}");
        }
    }
}
