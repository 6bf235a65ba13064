//! True labels for the pages of a crawl.

use std::collections::BTreeMap;

use garimpo_page::site_of;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use url::Url;

const ANY_SITE: &str = "*";

/// Which pages are entities, and which entity each is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Truth {
    /// By site, then by page. Lines that give only a path are under `ANY_SITE`, and hold on every site.
    sites: BTreeMap<String, BTreeMap<String, String>>,
}

impl Truth {
    /// Adds lines of (URL or path, entity id). With `on`, the paths are of that URL's site alone.
    pub fn add(&mut self, lines: impl IntoIterator<Item = (String, String)>, on: Option<&Url>) {
        for (page, entity) in lines {
            let url = Url::parse(&page).ok().filter(Url::has_host);
            let key = match &url {
                Some(url) => page_key(url.path(), url.query()),
                None => page.split_once('?').map_or_else(
                    || page_key(&page, None),
                    |(path, query)| page_key(path, Some(query)),
                ),
            };
            let site = url.as_ref().or(on).map_or(ANY_SITE.to_owned(), site_of);
            self.sites.entry(site).or_default().insert(key, entity);
        }
    }

    fn lines_for(&self, url: &Url) -> impl Iterator<Item = &BTreeMap<String, String>> {
        [self.sites.get(&site_of(url)), self.sites.get(ANY_SITE)].into_iter().flatten()
    }

    /// A line without a query also stands for that page with any query.
    pub fn entity_at(&self, url: &Url) -> Option<&str> {
        let keys = [page_key(url.path(), url.query()), page_key(url.path(), None)];
        self.lines_for(url)
            .find_map(|lines| keys.iter().find_map(|key| lines.get(key)))
            .map(String::as_str)
    }

    /// How many entities the site has, if the lines tell: bare paths may be any site's.
    pub(crate) fn count_on(&self, url: &Url, is_only_site: bool) -> Option<usize> {
        let is_known = is_only_site || !self.sites.contains_key(ANY_SITE);
        is_known
            .then(|| self.lines_for(url).flat_map(BTreeMap::values).collect::<FxHashSet<_>>().len())
    }
}

/// The same for `/a`, `/a/`, `/a.html` and `/a/index.html`, as servers of files treat them.
fn page_key(path: &str, query: Option<&str>) -> String {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let path = decoded(path);
    let mut segments: Vec<_> =
        path.trim_end_matches(".html").split('/').filter(|part| !part.is_empty()).collect();
    segments.pop_if(|last| *last == "index");
    format!("{}?{}", segments.join("/"), decoded(query.unwrap_or("")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truth_names_a_page_however_it_is_spelt() {
        let mut truth = Truth::default();
        let lines =
            [("/são/index.html", "a"), ("/d.php?id=1", "b"), ("https://www.one.com/only", "c")];
        truth.add(lines.map(|(page, id)| (page.to_owned(), id.to_owned())), None);
        for (url, entity) in [
            ("http://two.com/s%C3%A3o/?utm=1", Some("a")),
            ("http://two.com/d.php?id=1", Some("b")),
            ("http://two.com/d.php?id=2", None),
            ("http://one.com/only/", Some("c")),
            ("http://two.com/only", None),
        ] {
            assert_eq!(truth.entity_at(&Url::parse(url).unwrap()), entity, "{url}");
        }
    }
}
