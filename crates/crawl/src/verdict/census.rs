//! The two judgements of every page, from one look at the whole site.

use super::evidence::Evidence;
use super::peers::Peers;
use super::templates::Templates;
use crate::fitted::{Signal, Stages};
use crate::graph::{Graph, PageId};

/// What an example counts for, as log-odds.
const CERTAIN: f64 = 8.0;

#[derive(Default)]
pub struct Census {
    pub templates: Templates,
    peers: Peers,
}

/// A page's signals at each stage, and the log-odds that it is an entity page.
pub struct Judgement {
    pub alone: Vec<Signal>,
    pub among_peers: Vec<Signal>,
    pub log_odds: f64,
}

impl Census {
    pub fn of(graph: &Graph, evidence: &Evidence, weights: &Stages) -> Self {
        let templates = Templates::of(graph, evidence);
        let first = (0..graph.pages.len()).map(|page| {
            let signals = templates.signals(graph, evidence, page, &evidence.traits(graph, page));
            unless_example(evidence, page, weights.alone.log_odds(&signals))
        });
        let peers = Peers::of(graph, evidence, first);
        Self { templates, peers }
    }

    /// The page may be newer than the census.
    pub fn judge(
        &self,
        graph: &Graph,
        evidence: &Evidence,
        weights: &Stages,
        page: PageId,
    ) -> Judgement {
        let own = &evidence.traits(graph, page);
        let alone = self.templates.signals(graph, evidence, page, own);
        let mut among_peers =
            self.peers.signals(graph, evidence, page, weights.alone.log_odds(&alone));
        if evidence.examples.is_empty() {
            among_peers.extend(self.templates.dissent(graph, evidence, page, own));
        }
        let log_odds = unless_example(evidence, page, weights.among_peers.log_odds(&among_peers));
        Judgement { alone, among_peers, log_odds }
    }
}

fn unless_example(evidence: &Evidence, page: PageId, log_odds: f64) -> f64 {
    if evidence.examples.iter().any(|example| example.page == Some(page)) {
        CERTAIN
    } else {
        log_odds
    }
}
