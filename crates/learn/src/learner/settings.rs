//! Which learner to fit, and how. docs/learners.md lists each option with its default.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

use garimpo_base::{Error, Result};
use serde::{Deserialize, Serialize};

/// The greatest `max_depth`. Growing and pruning recurse, and this many levels fit well
/// within any thread's stack.
pub(super) const DEPTH_LIMIT: usize = 1000;

/// Gives an enum one name for each variant, in flags, files and messages alike.
macro_rules! named {
    ($kind:ident, $what:literal, { $($variant:ident => $name:literal),+ $(,)? }) => {
        impl Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $name),+ })
            }
        }

        impl FromStr for $kind {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text.trim().to_lowercase().replace('_', "-").as_str() {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(Error::input(format!(
                        "unknown {} {text:?}; use one of {}", $what, [$($name),+].join(", ")
                    ))),
                }
            }
        }

        impl Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// A learning algorithm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Learner {
    /// Multinomial naive Bayes.
    NaiveBayes,
    /// Naive Bayes with a normal distribution for each feature and class.
    GaussianNb,
    /// A pruned C4.5 decision tree.
    C45,
    /// An unpruned Gini tree on the features of highest information gain.
    Cart,
    /// Logistic regression with an L2 penalty.
    Logistic,
    /// LogitBoost on one-feature regressions.
    SimpleLogistic,
    /// A linear support vector machine, with Platt scaling.
    Svm,
    /// A random forest of Gini trees.
    Forest,
    /// Stacked logistic regressions, one for each group of features.
    Blend,
}

named!(Learner, "learner", {
    NaiveBayes => "naive-bayes",
    GaussianNb => "gaussian-nb",
    C45 => "c45",
    Cart => "cart",
    Logistic => "logistic",
    SimpleLogistic => "simple-logistic",
    Svm => "svm",
    Forest => "forest",
    Blend => "blend",
});

impl Learner {
    /// The learners that a comparison runs by default. `forest` and `blend` run when named.
    pub const ALL: [Self; 7] = [
        Self::NaiveBayes,
        Self::GaussianNb,
        Self::C45,
        Self::Cart,
        Self::Logistic,
        Self::SimpleLogistic,
        Self::Svm,
    ];

    /// The names of its settings.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::NaiveBayes => &["smoothing"],
            Self::GaussianNb => &["spread"],
            Self::C45 => &["confidence", "prune", "min_leaf", "max_depth"],
            Self::Cart => &["best_features", "min_leaf", "max_depth"],
            Self::Logistic => &["ridge", "scaling"],
            Self::SimpleLogistic => &["rounds", "max_rounds"],
            Self::Svm => &["cost", "scaling", "keep_boundary"],
            Self::Blend => &[],
            Self::Forest => &["trees", "split_features", "best_features", "min_leaf", "max_depth"],
        }
    }
}

/// Whose code does the fit. A learner that linfa lacks always uses `Sparse`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// linfa where it is quick, and the sparse solver elsewhere.
    #[default]
    Auto,
    /// The linfa crate's, on a dense matrix.
    Linfa,
    /// Garimpo's own, on a sparse matrix.
    Sparse,
}

named!(Solver, "solver", { Auto => "auto", Linfa => "linfa", Sparse => "sparse" });

/// What each feature is divided by before a penalised fit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scaling {
    #[default]
    None,
    /// Its range, as if it ran from 0 to 1.
    Range,
    /// Its standard deviation.
    Standard,
}

named!(Scaling, "scaling", { None => "none", Range => "range", Standard => "standard" });

/// An option left at `None` takes the learner's default. One that the learner lacks is an error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub learner: Learner,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub solver: Solver,
    /// naive-bayes: the count added to every feature in each class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoothing: Option<f64>,
    /// gaussian-nb: the least standard deviation, in mean gaps between a feature's values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<f64>,
    /// logistic: the L2 strength, which is 1 / C in scikit-learn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ridge: Option<f64>,
    /// svm: C, the price of a margin violation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// logistic, svm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// svm: calibrate the slope alone, so that probability 0.5 stays on the hyperplane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_boundary: Option<bool>,
    /// simple-logistic: this many rounds, with no validation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<usize>,
    /// simple-logistic: the most rounds that validation tries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_rounds: Option<usize>,
    /// c45: lower prunes more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// c45.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prune: Option<bool>,
    /// Trees: the fewest examples in a leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_leaf: Option<usize>,
    /// Trees: the most tests on the way to a leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<usize>,
    /// cart, forest: only this many features, the best by information gain, may be tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_features: Option<usize>,
    /// forest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trees: Option<usize>,
    /// forest: how many features are drawn for each split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split_features: Option<usize>,
}

impl Settings {
    pub fn new(learner: Learner) -> Self {
        Self {
            learner,
            seed: 0,
            solver: Solver::Auto,
            smoothing: None,
            spread: None,
            ridge: None,
            cost: None,
            scaling: None,
            keep_boundary: None,
            rounds: None,
            max_rounds: None,
            confidence: None,
            prune: None,
            min_leaf: None,
            max_depth: None,
            best_features: None,
            trees: None,
            split_features: None,
        }
    }

    /// Sets the options that are still unset as near to Weka's defaults as they go.
    pub fn like_weka(mut self) -> Self {
        match self.learner {
            Learner::Logistic => {
                self.ridge.get_or_insert(1e-8);
                self.scaling.get_or_insert(Scaling::Standard);
            }
            Learner::Svm => {
                self.cost.get_or_insert(1.0);
                self.scaling.get_or_insert(Scaling::Range);
                self.keep_boundary.get_or_insert(true);
            }
            // The defaults of the others are Weka's, where Weka has the method.
            _ => {}
        }
        self
    }

    /// Refuses an option that is out of range, or that the learner would ignore.
    pub fn check(&self) -> Result<()> {
        let count = |value: Option<usize>| value.map(|value| value as f64);
        let numbers = [
            ("smoothing", self.smoothing, 1e-9..=1e6),
            ("spread", self.spread, 1e-6..=1e6),
            ("ridge", self.ridge, 1e-12..=1e9),
            ("cost", self.cost, 1e-9..=1e6),
            ("confidence", self.confidence, 1e-6..=0.5),
            ("rounds", count(self.rounds), 1.0..=1e5),
            ("max_rounds", count(self.max_rounds), 1.0..=1e5),
            ("min_leaf", count(self.min_leaf), 1.0..=1e9),
            ("max_depth", count(self.max_depth), 1.0..=DEPTH_LIMIT as f64),
            ("best_features", count(self.best_features), 1.0..=1e9),
            ("trees", count(self.trees), 1.0..=1e4),
            ("split_features", count(self.split_features), 1.0..=1e9),
        ];
        for (name, value, range) in numbers {
            self.check_applies(name, value.is_some())?;
            value.map_or(Ok(()), |value| self.check_range(name, value, range))?;
        }
        self.check_applies("scaling", self.scaling.is_some())?;
        self.check_applies("keep_boundary", self.keep_boundary.is_some())?;
        self.check_applies("prune", self.prune.is_some())
    }

    fn check_applies(&self, name: &str, given: bool) -> Result<()> {
        let options = self.learner.options();
        if given && !options.contains(&name) {
            return Err(Error::input(format!(
                "{} has no setting `{name}`; its settings are {}",
                self.learner,
                if options.is_empty() { "none".into() } else { options.join(", ") }
            )));
        }
        Ok(())
    }

    fn check_range(&self, name: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
        if range.contains(&value) {
            return Ok(());
        }
        let (least, most) = range.into_inner();
        Err(Error::input(format!(
            "`{name}` of {} is {value}; it must be from {least} to {most}",
            self.learner
        )))
    }
}
