//! The options that several jobs share.

use std::num::NonZeroUsize;

use garimpo_learn::features::{FeatureSet, FeatureSettings};
use garimpo_learn::learner::{self, Learner, Solver};

/// What shapes a feature set. By default every source is used, with log smoothing.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FeatureOptions {
    /// Whether the URL gives features.
    pub url: bool,
    /// Whether a page's title, or a link's anchor, gives features.
    pub title: bool,
    /// Whether the words of the body give features.
    pub body: bool,
    /// Keeps a term only if the training side has it this many times (5) or, for `rich`, on this
    /// many sites (3).
    pub min_frequency: Option<u32>,
    /// Uses ln(1 + count) in place of the count.
    pub log_smoothing: bool,
}

impl Default for FeatureOptions {
    fn default() -> Self {
        let FeatureSettings { url, title, body, min_frequency, log_smoothing, .. } =
            Default::default();
        Self { url, title, body, min_frequency, log_smoothing }
    }
}

impl FeatureOptions {
    pub(crate) fn settings(&self, set: FeatureSet) -> FeatureSettings {
        let Self { url, title, body, min_frequency, log_smoothing } = *self;
        FeatureSettings { set, url, title, body, min_frequency, log_smoothing }
    }
}

/// What shapes every fit of a learner.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// Which features are made.
    pub shaping: FeatureOptions,
    /// Keeps only so many, by information gain on the training side.
    pub top_features: Option<NonZeroUsize>,
    /// What fits the learners that have two solvers.
    pub solver: Solver,
    /// The seed of every random choice.
    pub seed: u64,
}

impl FitOptions {
    pub(crate) fn learner(&self, learner: Learner) -> learner::Settings {
        learner::Settings {
            seed: self.seed,
            solver: self.solver,
            ..learner::Settings::new(learner)
        }
    }

    pub(crate) fn top(&self) -> Option<usize> {
        self.top_features.map(NonZeroUsize::get)
    }
}
