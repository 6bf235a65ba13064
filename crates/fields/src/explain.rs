//! Why each field has its value.

use garimpo_base::signals::Signal;
use serde::Serialize;
use serde_json::{Value, json};

use crate::ranker::BUNDLED;
use crate::{Ballot, Reading, Source, Tally};

/// Of one column.
const MOST_SHOWN: usize = 5;

/// A value that a page offered for a column.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contender {
    /// The field's name.
    #[serde(skip)]
    pub column: &'static str,
    /// `Null` where the page says that there is no one value.
    pub value: Value,
    /// The part of the page that has it.
    pub source: Source,
    /// Log-odds against leaving the field empty. The highest wins, unless it is negative.
    pub score: f64,
    /// What each signal added to the score, the strongest first.
    pub signals: Vec<(&'static str, f64)>,
}

impl Reading {
    /// Each column's best candidates, in the light of a site's tally.
    pub fn explain(&self, tally: &Tally) -> Vec<Contender> {
        let (ballot, mut all) = (Ballot::of(self), Vec::new());
        let rounded = |number: f64| (number * 100.0).round() / 100.0;
        for (column, ranked) in &self.ranked {
            let entries =
                ballot.by_column().find(|entries| entries[0].column == *column).unwrap_or_default();
            let (first, weights) = (all.len(), BUNDLED.weights(*column));
            for candidate in ranked.iter().take(MOST_SHOWN) {
                let entry = entries.iter().find(|entry| entry.is_of(candidate));
                let votes = entry.into_iter().flat_map(|entry| tally.signals(entries, entry));
                let share = |signal: Signal| (signal.0, rounded(weights.share_of(&signal)));
                let mut signals =
                    Vec::from_iter(candidate.signals.iter().copied().chain(votes).map(share));
                signals.retain(|(_, share)| *share != 0.0);
                signals.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
                all.push(Contender {
                    column: column.name(),
                    value: json!(candidate.choice.datum),
                    source: candidate.choice.source,
                    score: rounded(signals.iter().map(|(_, share)| share).sum()),
                    signals,
                });
            }
            all[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        all
    }
}
