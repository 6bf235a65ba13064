//! Named evidence and its fitted weights, for the site model and the field ranker.

use std::collections::BTreeMap;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

/// One piece of evidence: its name, its value, and the weight that a fit starts from. A fit never
/// changes the sign of that weight, unless it is 0.
pub type Signal = (&'static str, f64, f64);

/// Stored in order of name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(into = "BTreeMap<String, f64>")]
pub struct Weights(pub FxHashMap<String, f64>);

impl From<Weights> for BTreeMap<String, f64> {
    fn from(weights: Weights) -> Self {
        weights.0.into_iter().collect()
    }
}

impl Weights {
    /// Each signal keeps the weight that a fit starts from.
    pub const PRIORS: Self = Self(FxHashMap::with_hasher(FxBuildHasher));

    pub fn log_odds(&self, signals: &[Signal]) -> f64 {
        let given = signals.iter().filter(|(_, value, _)| *value != 0.0);
        given.map(|signal| self.share_of(signal)).sum()
    }

    /// What one signal adds to the log-odds.
    pub fn share_of(&self, (name, value, prior): &Signal) -> f64 {
        value * self.0.get(*name).unwrap_or(prior)
    }
}

#[inline]
pub fn flag(holds: bool) -> f64 {
    f64::from(u8::from(holds))
}
