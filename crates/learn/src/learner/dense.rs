//! The bridge to linfa, which reads dense arrays only.

use std::fmt::Display;

use garimpo_base::{Error, Result};
use linfa::Dataset;
use ndarray::{Array1, Array2, Ix1};

use super::linear::{Plane, column_means, dot};
use super::settings::{Settings, Solver};
use super::training::Training;
use crate::features::Matrix;

/// The most cells that a forced linfa fit may hold in one array: 400 MB.
const CELL_LIMIT: usize = 50_000_000;

/// Settles `Auto`. `cells` is the size of linfa's largest array, and `quick` says whether linfa
/// would take about a second or less.
pub(super) fn choose_solver(
    settings: &Settings,
    training: &Training,
    cells: usize,
    quick: bool,
) -> Result<Solver> {
    let obstacle = if training.weights.is_some_and(|weights| weights.iter().any(|&w| w != 1.0)) {
        Some("it takes no example weights".to_owned())
    } else if training.x.column_count() == 0 {
        Some("there are no features".to_owned())
    } else if cells > CELL_LIMIT {
        Some(format!("it would need {cells} dense cells, and the limit is {CELL_LIMIT}"))
    } else {
        None
    };
    match (settings.solver, obstacle) {
        (Solver::Linfa, Some(obstacle)) => Err(refusal(settings, obstacle)),
        (Solver::Linfa, None) => Ok(Solver::Linfa),
        (Solver::Auto, None) if quick => Ok(Solver::Linfa),
        _ => Ok(Solver::Sparse),
    }
}

pub(super) fn refusal(settings: &Settings, reason: impl Display) -> Error {
    Error::input(format!(
        "linfa cannot fit {} here: {reason}; use the sparse solver",
        settings.learner
    ))
}

pub(super) fn cell_count(x: &Matrix) -> usize {
    x.row_count().saturating_mul(x.column_count())
}

pub(super) fn dataset(training: &Training) -> Dataset<f64, bool, Ix1> {
    let mut records = Array2::zeros((training.len(), training.x.column_count()));
    for (index, row) in training.x.rows().enumerate() {
        for &(column, value) in row {
            records[(index, column as usize)] = f64::from(value);
        }
    }
    Dataset::new(records, Array1::from(training.y.to_vec()))
}

/// Runs `fit` on columns less their means, where it converges sooner, and shifts its plane back.
pub(super) fn fit_centred(
    training: &Training,
    fit: impl FnOnce(&Dataset<f64, bool, Ix1>) -> Result<Plane>,
) -> Result<Plane> {
    let means = column_means(training.x);
    let mut dataset = dataset(training);
    dataset.records -= &Array1::from(means.clone());
    let mut plane = fit(&dataset)?;
    plane.bias -= dot(&plane.weights, &means);
    Ok(plane)
}
