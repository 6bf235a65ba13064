//! What a crawl of one site knows when it ends.

use std::borrow::Cow;

use url::Url;

use crate::graph::{Graph, Link, PageId};
use crate::languages::Languages;
use crate::sitemaps::Sitemaps;
use crate::stock::Stock;
use crate::summary::Stop;
use crate::verdict::Evidence;

/// What was met on the way.
#[derive(Debug, Default)]
pub struct Notes {
    pub challenges: Vec<Url>,
    pub parked: Option<Url>,
    /// Pages that seemed to need scripts, and were not rendered.
    pub scripted: Vec<PageId>,
    /// The first page with a search form that was not submitted, and whether its method is GET.
    pub form: Option<(PageId, bool)>,
    /// Examples that were to be requested.
    pub examples: Vec<Url>,
}

pub struct Facts<'a> {
    pub graph: &'a Graph,
    pub stock: &'a Stock,
    pub evidence: &'a Evidence,
    pub sitemaps: &'a Sitemaps,
    pub languages: &'a Languages,
    pub notes: &'a Notes,
    pub start: &'a Url,
    pub stop: Stop,
    pub problem: Option<&'a str>,
    /// The main page of each.
    pub entities: &'a [PageId],
    /// The pages whose lists lead to entities.
    pub listings: Vec<PageId>,
    /// The sitemaps could be read, and list nearly all that was found.
    pub is_mapped: bool,
    /// Whether a link is believed to repeat a known entity.
    pub is_duplicate: &'a dyn Fn(&Link) -> bool,
}

impl Facts<'_> {
    pub fn url(&self, page: PageId) -> Cow<'_, Url> {
        self.graph.page_url(page)
    }

    pub fn stated_total(&self) -> Option<(usize, PageId)> {
        self.stock.whole_total(self.graph, self.entities.len())
    }

    /// Whether a link would likely have given a new entity, or a further page of a list of them.
    pub fn matters(&self, link: &Link) -> bool {
        let turns_listing = link.is_pager
            && link.source.get().is_some_and(|page| self.listings.binary_search(&page).is_ok());
        turns_listing || self.stock.chance(link) >= 0.4 && !(self.is_duplicate)(link)
    }
}
