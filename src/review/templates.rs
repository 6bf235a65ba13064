//! Which pages of a site are built alike, by the crawl's own grouping.

use garimpo_crawl::{Layouts, Skeleton};
use rustc_hash::FxHashMap;

use super::pages::Item;

#[derive(Default)]
pub struct Templates {
    sites: FxHashMap<String, Site>,
    /// Each page's place in its site's `pages`.
    places: FxHashMap<usize, usize>,
    /// From then on no page changes its template, so one that was shown is the one that is labelled.
    pub is_settled: bool,
}

#[derive(Default)]
struct Site {
    layouts: Layouts,
    patterns: FxHashMap<String, usize>,
    pages: Vec<usize>,
}

impl Templates {
    pub fn add(&mut self, index: usize, item: &Item, skeleton: &Skeleton) {
        if self.has(index) {
            return;
        }
        let site = self.sites.entry(item.site.clone()).or_default();
        let unused = site.patterns.len();
        site.layouts.add(skeleton, *site.patterns.entry(item.pattern()).or_insert(unused));
        if !self.is_settled {
            site.layouts.regroup();
        }
        self.places.insert(index, site.pages.len());
        site.pages.push(index);
    }

    pub fn has(&self, index: usize) -> bool {
        self.places.contains_key(&index)
    }

    /// The template's number within its site.
    pub fn of(&self, index: usize, item: &Item) -> Option<usize> {
        Some(self.sites.get(&item.site)?.layouts.of(*self.places.get(&index)?))
    }

    /// The pages of this page's template. Those that are read later are added at the end.
    pub fn members(&self, index: usize, item: &Item) -> Option<Vec<usize>> {
        let (site, template) = (self.sites.get(&item.site)?, self.of(index, item)?);
        let members = (0..site.pages.len()).filter(|&place| site.layouts.of(place) == template);
        Some(members.map(|place| site.pages[place]).collect())
    }
}
