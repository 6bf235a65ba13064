//! Which URLs belong to a site's crawl.

use std::collections::BTreeMap;

use garimpo_base::{Error, Result, named_enum};
use garimpo_fetch::Zone;
use garimpo_page::site_of;
use regex::RegexSet;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

const MAX_URL_BYTES: usize = 2_048;

named_enum! {
    /// How far from its start URL a crawl may go.
    pub enum Reach("scope") {
        /// The registrable domain.
        Site = "site",
        /// The host, with or without `www`.
        Host = "host",
        /// The host, and the start URL's folder or below.
        Path = "path",
        /// Any site; for a topic crawl.
        Web = "web",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub reach: Reach,
    /// Regular expressions, searched for in the whole URL.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// The start URLs that a search engine gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Url>,
    /// By the name of a site: what it includes and what it excludes, in place of the above.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub by_site: BTreeMap<String, [Vec<String>; 2]>,
}

impl Default for Scope {
    fn default() -> Self {
        let (include, exclude, found, by_site) = Default::default();
        Self { reach: Reach::Site, include, exclude, found, by_site }
    }
}

/// One site's scope, ready to test URLs.
#[derive(Debug, Clone)]
pub struct Bounds {
    /// What the outputs call the site.
    pub name: String,
    pub starts: Vec<Url>,
    found: Vec<Url>,
    /// Where a site may be that only a link names.
    pub zone: Zone,
    /// Each start that differs in its reach. There are several only in a topic crawl.
    homes: Vec<Home>,
    reach: Reach,
    include: RegexSet,
    exclude: RegexSet,
}

#[derive(Debug, Clone)]
struct Home {
    start: Url,
    /// The registrable domain, which is the unit of politeness whatever the reach.
    domain: String,
}

impl Scope {
    /// All sites as one, for a topic crawl.
    pub fn web(&self, starts: &[Url]) -> Result<Bounds> {
        let zones: std::collections::BTreeSet<_> = starts.iter().map(Zone::of_url).collect();
        if self.reach == Reach::Web && zones.len() > 1 && zones.contains(&Zone::Loopback) {
            return Err(Error::input(
                "some start URLs are on loopback, which a crawl never leaves, and some are not; crawl them apart",
            ));
        }
        let joined = self.sites(starts)?.into_iter().reduce(|mut all, site| {
            all.starts.extend(site.starts);
            all.homes.extend(site.homes);
            all.zone = all.zone.max(site.zone);
            all
        });
        let joined = joined.ok_or_else(|| Error::input("there is no start URL; give one"))?;
        Ok(Bounds { name: Reach::Web.to_string(), found: self.found.clone(), ..joined })
    }

    /// What the outputs call the site of a start URL.
    pub fn name_of(&self, start: &Url) -> String {
        match self.reach {
            Reach::Site | Reach::Web => site_of(start),
            Reach::Host => bare_host(start).to_owned(),
            Reach::Path => format!("{}{}", bare_host(start), folder(start)),
        }
    }

    /// Groups start URLs by site, in the order given.
    pub fn sites(&self, starts: &[Url]) -> Result<Vec<Bounds>> {
        let compile = |patterns: &[String]| {
            RegexSet::new(patterns).map_err(|error| {
                Error::input(format!("--include and --exclude take regular expressions: {error}"))
            })
        };
        let (include, exclude) = (compile(&self.include)?, compile(&self.exclude)?);
        let (mut sites, mut index) = (Vec::<Bounds>::new(), rustc_hash::FxHashMap::default());
        for start in starts {
            let name = self.name_of(start);
            let at = *index.entry(name.clone()).or_insert_with(|| {
                let (include, exclude) = (include.clone(), exclude.clone());
                let homes = vec![Home { start: start.clone(), domain: site_of(start) }];
                let (zone, reach) = (Zone::of_url(start), self.reach);
                sites.push(Bounds {
                    name,
                    starts: Vec::new(),
                    found: Vec::new(),
                    zone,
                    homes,
                    reach,
                    include,
                    exclude,
                });
                sites.len() - 1
            });
            let mut start = start.clone();
            start.set_fragment(None);
            sites[at].starts.push(start);
        }
        for site in &mut sites {
            if let Some([include, exclude]) = self.by_site.get(&site.name) {
                (site.include, site.exclude) = (compile(include)?, compile(exclude)?);
            }
        }
        Ok(sites)
    }
}

impl Bounds {
    /// Why a link may not be followed, as it is counted in the summary.
    pub fn refuses(&self, url: &Url) -> Option<&'static str> {
        let below = |rest: &str| rest.is_empty() || rest.starts_with('/');
        let is_in_folder =
            |home: &Home| url.path().strip_prefix(folder(&home.start)).is_some_and(below);
        let is_home = self.has_host_of(url);
        if url.as_str().len() > MAX_URL_BYTES {
            Some("url_too_long")
        } else if !is_home && self.reach != Reach::Web {
            Some("off_site")
        } else if !is_home && let Err(failure) = self.zone.admits(Zone::of_url(url)) {
            Some(failure.reason())
        } else if self.reach == Reach::Path && !self.homes_of(url).any(is_in_folder) {
            Some("outside_path")
        } else if self.exclude.is_match(url.as_str()) {
            Some("excluded")
        } else if !self.include.is_empty() && !self.include.is_match(url.as_str()) {
            Some("not_included")
        } else {
            None
        }
    }

    /// A start URL on this site that the user gave. Only such a site is trusted, and gets their headers.
    pub fn named_start(&self, site: &str) -> Option<&Url> {
        self.starts.iter().find(|start| site_of(start) == site && !self.found.contains(start))
    }

    /// The whole test for a sitemap, and for where a start URL redirects.
    pub fn has_host_of(&self, url: &Url) -> bool {
        self.homes_of(url).next().is_some()
    }

    fn homes_of(&self, url: &Url) -> impl Iterator<Item = &Home> {
        let site = std::cell::LazyCell::new(|| site_of(url));
        let is_any_host = matches!(self.reach, Reach::Site | Reach::Web);
        self.homes.iter().filter(move |Home { start, domain }| {
            url[..Position::BeforePath] == start[..Position::BeforePath]
                || *site == *domain && (is_any_host || bare_host(url) == bare_host(start))
        })
    }
}

fn bare_host(url: &Url) -> &str {
    let host = &url[Position::BeforeHost..Position::AfterPort];
    host.strip_prefix("www.").unwrap_or(host)
}

/// `/agency` for `/agency`, `/agency/` and `/agency/index.html`.
fn folder(url: &Url) -> &str {
    match url.path().rsplit_once('/') {
        Some((folder, file)) if file.is_empty() || file.contains('.') => folder,
        _ => url.path(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reach_has_its_edge() {
        let start = Url::parse("http://homes.example.com/ana/index.html").unwrap();
        for (url, site, host, path) in [
            ("https://www.homes.example.com/ana/1", true, true, true),
            ("http://homes.example.com/ana", true, true, true),
            ("http://homes.example.com/anabela", true, true, false),
            ("http://blog.example.com/ana/1", true, false, false),
            ("http://homes.example.com.evil.org/ana/1", false, false, false),
            ("http://homes.example.com@evil.org/ana/1", false, false, false),
        ] {
            for (reach, allowed) in [(Reach::Site, site), (Reach::Host, host), (Reach::Path, path)]
            {
                let sites = Scope { reach, ..Scope::default() }
                    .sites(std::slice::from_ref(&start))
                    .unwrap();
                let refusal = sites[0].refuses(&Url::parse(url).unwrap());
                assert_eq!(refusal.is_none(), allowed, "{url} in {reach}");
            }
        }
    }
}
