//! Classifies a site's pages as they arrive, and again as the site becomes known.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::fitted::{Fitted, Stages};
use crate::graph::{Graph, LinkId, MaybeId, PageId, Visited};
use crate::languages::Languages;
use crate::method::{Detector, Part};
use crate::odds::{logit, sigmoid};
use crate::plan::Run;
use crate::reading::Reading;
use crate::verdict::{Census, Copies, Evidence};

/// Verdicts are revised each time the pages have grown by one part in this many.
const REVISION_STEP: usize = 12;

pub struct Verdicts {
    run: Run,
    /// None in a topic crawl, where every distinct page is a document.
    threshold: Option<f64>,
    fitted: Arc<Fitted>,
    pub evidence: Evidence,
    census: Census,
    revised_at: usize,
    pub copies: Copies,
    /// The `original` of each entity.
    found: FxHashSet<PageId>,
}

impl Verdicts {
    pub fn new(run: &Run, threshold: Option<f64>, fitted: Arc<Fitted>) -> Self {
        let (evidence, census, copies, found) = Default::default();
        Self { run: run.clone(), threshold, fitted, evidence, census, revised_at: 0, copies, found }
    }

    pub fn count(&self) -> usize {
        self.found.len()
    }

    /// Adds a page to the graph. It has no verdict until [`Self::decide`].
    pub fn add(&mut self, graph: &mut Graph, link: LinkId, step: i64, reading: &Reading) -> PageId {
        let page = graph.pages.len();
        let same = self.copies.add(&reading.identity, &self.fitted.same_entity);
        let original = if self.run.without.contains(&Part::Copies) { page } else { same };
        let probability = self.run.page_score(&graph.link_url(link), reading.probability);
        graph.pages.push(Visited {
            link,
            step,
            original,
            probability,
            is_entity: false,
            is_first: false,
            items: [].into(),
        });
        graph.links[link].page = MaybeId::new(Some(page));
        let Some(threshold) = self.threshold else { return page };
        self.evidence.layouts.add(&reading.skeleton, graph.links[link].pattern);
        let has_pager = reading.sightings.iter().any(|sighting| sighting.is_pager);
        let score = logit(reading.probability) - logit(threshold);
        self.evidence.add(score, &reading.outline, has_pager, original != page);
        page
    }

    /// Decides on the latest page, and tells whether that changed the verdict on any earlier one.
    pub fn decide(&mut self, graph: &mut Graph, page: PageId) -> bool {
        let is_example =
            self.evidence.examples.last().is_some_and(|example| example.page == Some(page));
        if self.run.detector != Detector::Templates {
            self.set(
                graph,
                page,
                graph.pages[page].probability,
                self.threshold.unwrap_or(f64::INFINITY),
            );
        } else if (page + 1 - self.revised_at) * REVISION_STEP <= page && !is_example {
            self.judge(graph, page);
        } else {
            let before = Vec::from_iter(graph.pages[..page].iter().map(|page| page.is_entity));
            self.revise(graph);
            return graph.pages.iter().zip(before).any(|(page, was)| page.is_entity != was);
        }
        false
    }

    pub fn revise(&mut self, graph: &mut Graph) {
        if self.run.detector != Detector::Templates {
            return;
        }
        self.revised_at = graph.pages.len();
        self.evidence.layouts.regroup();
        self.census = Census::of(graph, &self.evidence, self.weights());
        self.found.clear();
        (0..graph.pages.len()).for_each(|page| self.judge(graph, page));
    }

    pub fn weights(&self) -> &Stages {
        if self.evidence.examples.is_empty() {
            &self.fitted.by_model
        } else {
            &self.fitted.by_example
        }
    }

    fn judge(&mut self, graph: &mut Graph, page: PageId) {
        let log_odds = self.census.judge(graph, &self.evidence, self.weights(), page).log_odds;
        self.set(graph, page, sigmoid(log_odds), 0.5);
    }

    fn set(&mut self, graph: &mut Graph, page: PageId, probability: f64, threshold: f64) {
        let visited = &mut graph.pages[page];
        (visited.probability, visited.is_entity) = (probability, probability >= threshold);
        visited.is_first = visited.is_entity && self.found.insert(visited.original);
    }

    /// The pages of each distinct entity, with its main page first.
    pub fn entities(&self, graph: &Graph, languages: &Languages) -> Vec<Vec<PageId>> {
        let mut pages = Vec::from_iter(
            (0..graph.pages.len())
                .filter(|&at| graph.pages[at].is_entity || self.threshold.is_none()),
        );
        // A list's own link, or the canonical URL of its page, is to the entity, not to its reviews.
        let listed = Vec::from_iter(
            pages.iter().copied().filter(|&page| graph.chosen(page).shown.as_preview),
        );
        let vouched = FxHashSet::from_iter(
            listed.iter().flat_map(|&page| self.copies.identity(page).addresses()),
        );
        // The choice among copies must not depend on their order, or an entity's id would.
        let rank = |&page: &PageId| {
            let (url, identity) = (graph.page_url(page), self.copies.identity(page));
            let is_preferred =
                identity.language.as_ref().is_none_or(|language| languages.is_preferred(language));
            let is_vouched = identity.addresses().take(1).any(|own| vouched.contains(&own));
            // A print view has fewer fields.
            let merit = (
                is_preferred,
                !languages.is_foreign(&url),
                is_vouched,
                identity.is_canonical(),
                identity.facts.filled,
            );
            (Reverse(merit), url.as_str().len(), url)
        };
        pages.sort_by_key(|&page| graph.pages[page].original);
        let groups =
            pages.chunk_by_mut(|&a, &b| graph.pages[a].original == graph.pages[b].original);
        let ranked = |group: &mut [PageId]| {
            group.sort_by_cached_key(rank);
            group.to_vec()
        };
        groups.map(ranked).collect()
    }
}
