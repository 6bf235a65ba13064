//! Which pages are entities, and which are the same entity. Every strategy has this one detector.

mod copies;
mod facts;
mod layouts;

mod templates;

use std::cmp::Reverse;

use sha2::{Digest, Sha256};
use url::Url;

use super::graph::{Graph, LinkId, PageId, Visited};
use super::guard::is_noise;
use super::reading::{Reading, Sighting};
use super::{Run, address};
use crate::Detector;
use copies::Copies;
use templates::Templates;

pub use copies::Identity;
pub use layouts::{Layouts, Skeleton};

pub struct Verdicts {
    run: Run,
    /// None in a topic crawl, where every distinct page is a document.
    threshold: Option<f64>,
    templates: Templates,
    copies: Option<Copies>,
}

impl Verdicts {
    pub fn new(run: &Run, threshold: Option<f64>) -> Self {
        Self {
            run: run.clone(),
            threshold,
            templates: Templates::new(threshold.unwrap_or(1.0)),
            copies: (!run.without.contains(&super::Part::Copies)).then(Copies::default),
        }
    }

    /// Adds a page to the graph with its verdict, and tells whether earlier verdicts were revised.
    pub fn add(
        &mut self,
        graph: &mut Graph,
        link: LinkId,
        step: i64,
        reading: &Reading,
    ) -> (PageId, bool) {
        let page = graph.pages.len();
        let original = self.copies.as_mut().map_or(page, |copies| copies.add(&reading.identity));
        let probability = self.run.page_score(&graph.links[link].url, reading.probability);
        let is_entity = self.threshold.is_some_and(|threshold| probability >= threshold);
        graph.pages.push(Visited { link, step, original, probability, is_entity });
        graph.links[link].page = Some(page);
        (page, self.run.detector == Detector::Templates && self.templates.add(graph, page, reading))
    }

    pub fn note_links(&mut self, own: LinkId, links: &[(LinkId, &Sighting)]) {
        if self.run.detector == Detector::Templates {
            self.templates.note_links(own, links);
        }
    }

    /// Settles the verdicts, and gives the pages of each distinct entity, with its main page first.
    pub fn entities(&mut self, graph: &mut Graph) -> Vec<Vec<PageId>> {
        if self.run.detector == Detector::Templates {
            self.templates.revise(graph);
        }
        let merit = |page| Reverse(self.copies.as_ref().map(|copies| copies.merit(page)));
        let mut pages: Vec<PageId> = (0..graph.pages.len())
            .filter(|&at| graph.pages[at].is_entity || self.threshold.is_none())
            .collect();
        // The choice among copies must not depend on their order, or an entity's id would.
        pages.sort_by_key(|&page| {
            let url = graph.link_of(page).url.as_str();
            (graph.pages[page].original, merit(page), url.len(), url)
        });
        let groups = pages.chunk_by(|&a, &b| graph.pages[a].original == graph.pages[b].original);
        groups.map(<[PageId]>::to_vec).collect()
    }
}

/// The same for every crawl that finds the entity's main page at this URL, however it is spelt.
pub fn entity_id(site: &str, url: &Url) -> String {
    let mut digest = Sha256::new().chain_update(site);
    let host = url.domain().map_or("", |host| host.trim_start_matches("www."));
    let query = url.query_pairs().filter(|(name, _)| !is_noise(name));
    let mut query: Vec<_> = query.map(|(name, value)| format!("{name}={value}")).collect();
    query.sort_unstable();
    digest.update(format!(" {host}/{}?{}", address::segments(url).join("/"), query.join("&")));
    garimpo_base::hex(&digest.finalize()[..8])
}
