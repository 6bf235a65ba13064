//! Scores candidates by the fitted weights of their signals.
//!
//! [`fitting`](crate::fitting) makes `ranker.json`. A signal that it lacks has its prior.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use garimpo_base::signals::Weights;
use serde::{Deserialize, Serialize};

use crate::candidate::Candidate;
use crate::column::Column;

/// Of one column on one page. The first are kept.
const MAX_CANDIDATES: usize = 200;

pub static BUNDLED: LazyLock<Ranker> =
    LazyLock::new(|| serde_json::from_str(include_str!("ranker.json")).expect("a fit wrote it"));

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Ranker {
    /// The labelled sets that it was fitted on.
    pub sets: Vec<String>,
    /// By column.
    pub weights: BTreeMap<String, Weights>,
}

impl Ranker {
    pub fn weights(&self, column: Column) -> &Weights {
        static PRIORS: Weights = Weights::PRIORS;
        self.weights.get(column.name()).unwrap_or(&PRIORS)
    }

    /// Adds how far the candidates agree, scores them, and puts the best first.
    pub fn rank(&self, column: Column, candidates: &mut Vec<Candidate>) {
        candidates.truncate(MAX_CANDIDATES);
        let weights = self.weights(column);
        // Agreement with a hopeless candidate says nothing.
        let is_credible = |candidate: &Candidate| {
            candidates.len() > 1 && weights.log_odds(&candidate.signals) > -2.5
        };
        let claims = Vec::from_iter(candidates.iter().map(|each| {
            (
                if candidates.len() > 1 { each.key() } else { 0 },
                each.is_declared(),
                each.cell,
                is_credible(each),
            )
        }));
        for (at, candidate) in candidates.iter_mut().enumerate() {
            let (key, is_declared, cell, _) = claims[at];
            let others = claims
                .iter()
                .enumerate()
                .filter(|(other, claim)| *other != at && claim.0 == key && claim.3);
            let alike = |declared| {
                others
                    .clone()
                    .any(|(_, claim)| claim.1 == declared && (cell.is_none() || claim.2 != cell))
            };
            if is_declared {
                candidate.add("shown too", alike(false).into(), 2.0);
                candidate.add("declared twice", alike(true).into(), 0.3);
            } else {
                candidate.add("declared too", alike(true).into(), 2.0);
                candidate.add("shown twice", alike(false).into(), 0.7);
            }
            candidate.score = weights.log_odds(&candidate.signals);
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}
