//! Decides per template. A site's pages come from a few, and a model that never saw the site tends
//! to be wrong about a whole one, by a little.

use crate::crawl::graph::{Graph, PageId};
use crate::crawl::reading::Reading;
use crate::crawl::{hash, logit, sigmoid};
use crate::page::{Layout, Page, Region};

/// The kinds of element that a page's main part is built of.
#[derive(Debug, Clone)]
pub struct Skeleton(pub Vec<u32>);

impl Skeleton {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let main = page
            .elements
            .iter()
            .zip(&layout.regions)
            .filter(|(_, region)| **region == Region::Main);
        let mut parts: Vec<u32> = main
            .map(|(element, _)| {
                hash((element.parent.map(|up| page.elements[up].kind()), element.kind())) as u32
            })
            .collect();
        parts.sort_unstable();
        parts.dedup();
        Self(parts)
    }
}

pub struct Templates {
    threshold: f64,
}

impl Templates {
    pub fn new(threshold: f64) -> Self {
        Self { threshold }
    }

    pub fn add(&mut self, _graph: &mut Graph, _page: PageId, _reading: &Reading) -> bool {
        false
    }

    pub fn note_links(&mut self, _: PageId, _: &[(usize, &crate::crawl::reading::Sighting)]) {}
    pub fn revise(&mut self, _graph: &mut Graph) {}
}
