//! A fitted learner, as plain data.

use std::collections::BTreeMap;

use garimpo_base::{Error, Result};
use serde::{Deserialize, Serialize};

use super::calibration::{logit, sigmoid};
use super::linear::Linear;
use super::quadratic::Quadratic;
use super::settings::Solver;
use super::tree::Tree;
use crate::features::Row;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scorer {
    /// Which solver ran: never `Auto`.
    solver: Solver,
    form: Form,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    Linear(Linear),
    Quadratic(Quadratic),
    /// The probability is the mean over the trees.
    Trees(Vec<Tree>),
}

impl Scorer {
    pub(super) fn new(solver: Solver, form: Form) -> Self {
        Self { solver, form }
    }

    #[cfg(test)]
    pub fn solver(&self) -> Solver {
        self.solver
    }

    /// The number of leaves, if the scorer is one tree.
    pub fn leaves(&self) -> Option<usize> {
        match &self.form {
            Form::Trees(trees) if trees.len() == 1 => Some(trees[0].leaves()),
            _ => None,
        }
    }

    /// The probability of the positive class, strictly between 0 and 1.
    pub fn probability(&self, row: &Row) -> f64 {
        // Naive Bayes gives a long page log-odds in the thousands, which would all round to 0 or
        // 1. Past the knee they grow by their logarithm, which keeps such pages in order.
        const KNEE: f64 = 15.0;
        const MOST: f64 = 35.0;
        let log_odds = self.log_odds(row);
        let size = log_odds.abs();
        let eased = if size > KNEE { KNEE + (size - KNEE).ln_1p() } else { size };
        sigmoid(eased.min(MOST).copysign(log_odds))
    }

    pub fn log_odds(&self, row: &Row) -> f64 {
        let log_odds = match &self.form {
            Form::Linear(linear) => linear.bias + linear.terms(row).map(|term| term.1).sum::<f64>(),
            Form::Quadratic(curve) => curve.bias + curve.terms(row).map(|term| term.1).sum::<f64>(),
            Form::Trees(trees) => logit(mean(trees, |tree| tree.probability(row))),
        };
        if log_odds.is_nan() { 0.0 } else { log_odds }
    }

    /// What each column adds to the row's log-odds, largest in size first. With a constant of the
    /// model, they sum to [`Self::log_odds`]. A tree may credit a column that the row lacks.
    pub fn contributions(&self, row: &Row) -> Vec<(u32, f64)> {
        let mut terms: Vec<_> = match &self.form {
            Form::Linear(linear) => linear.terms(row).collect(),
            Form::Quadratic(curve) => curve.terms(row).collect(),
            Form::Trees(trees) => path_contributions(trees, row),
        };
        terms.retain(|term| term.1 != 0.0);
        terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        terms
    }

    /// Checks a scorer that was read from a file against its number of features. Scoring never
    /// panics or loops even without this, but a damaged scorer's answers mean nothing.
    pub fn validate(&self, columns: usize) -> Result<()> {
        let sound = match &self.form {
            Form::Linear(linear) => linear.is_sound(columns),
            Form::Quadratic(curve) => curve.is_sound(columns),
            Form::Trees(trees) => {
                !trees.is_empty() && trees.iter().all(|tree| tree.is_sound(columns))
            }
        };
        if sound && self.solver != Solver::Auto {
            return Ok(());
        }
        Err(Error::input(format!("its classifier is damaged, or is not one of {columns} features")))
    }
}

fn mean(trees: &[Tree], value: impl Fn(&Tree) -> f64) -> f64 {
    trees.iter().map(value).sum::<f64>() / trees.len() as f64
}

/// Credits each change of probability along the row's paths to the column that was tested, then
/// stretches the changes so that they add up in log-odds.
fn path_contributions(trees: &[Tree], row: &Row) -> Vec<(u32, f64)> {
    let mut changes = BTreeMap::new();
    for (column, change) in trees.iter().flat_map(|tree| tree.steps(row)) {
        *changes.entry(column).or_insert(0.0) += change / trees.len() as f64;
    }
    let (start, end) = (mean(trees, Tree::prior), mean(trees, |tree| tree.probability(row)));
    let stretch = if (end - start).abs() > 1e-9 {
        (logit(end) - logit(start)) / (end - start)
    } else {
        1.0 / (start * (1.0 - start))
    };
    changes.into_iter().map(|(column, change)| (column, change * stretch)).collect()
}
