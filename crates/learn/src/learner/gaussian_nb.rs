//! Naive Bayes with a normal distribution for each feature in each class.

use garimpo_base::Result;
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_bayes::{GaussianNb, NaiveBayes};
use ndarray::{Array1, Array2, array};

use super::dense::{cell_count, choose_solver, refusal};
use super::linear::{moments, range};
use super::quadratic::Quadratic;
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::Training;
use crate::features::Row;

/// Weka's: three deviations each way span one gap between values.
const SPREAD: f64 = 1.0 / 6.0;
const LINFA_CELLS: usize = 2_000_000;

/// One feature's log-likelihood ratio, as the coefficients of 1, value and value².
type Parabola = [f64; 3];

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    let cells = cell_count(training.x);
    let solver = choose_solver(settings, training, training.len(), cells <= LINFA_CELLS)?;
    let total = training.total();
    let mut fitted = Quadratic { bias: total.log_odds(), coefficients: Vec::new() };
    for column in training.x.transpose().rows() {
        // Without a least variance, a word that one class never used would veto that class.
        let least = (settings.spread.unwrap_or(SPREAD) * mean_gap(column, training.len())).powi(2);
        let [constant, a, b] = if least == 0.0 {
            [0.0; 3]
        } else if solver == Solver::Linfa {
            let [constant, a, b] = fit_with_linfa(settings, training, column, least)?;
            [constant - total.log_odds(), a, b]
        } else {
            let yes = moments(column, total.positive, |row| training.tally(row).positive);
            let no = moments(column, total.negative, |row| training.tally(row).negative);
            let (yes, no) = (log_density(yes.0, yes.1 + least), log_density(no.0, no.1 + least));
            std::array::from_fn(|power| yes[power] - no[power])
        };
        fitted.bias += constant;
        fitted.coefficients.push((a, b));
    }
    Ok((Form::Quadratic(fitted), solver))
}

/// The mean distance between neighbouring distinct values; 0 for a constant column.
fn mean_gap(column: &Row, rows: usize) -> f64 {
    let mut values: Vec<u32> = column.iter().map(|cell| cell.1.to_bits()).collect();
    values.sort_unstable();
    values.dedup();
    let distinct = values.len() + usize::from(column.len() < rows);
    range(column, rows) / (distinct - 1).max(1) as f64
}

fn log_density(mean: f64, variance: f64) -> Parabola {
    [-0.5 * (variance.ln() + mean * mean / variance), mean / variance, -0.5 / variance]
}

/// Fits one feature, since linfa has a single least variance for all the features of a fit.
/// The parabola includes the log-odds of the classes.
fn fit_with_linfa(
    settings: &Settings,
    training: &Training,
    column: &Row,
    least: f64,
) -> Result<Parabola> {
    let mut values = Array2::zeros((training.len(), 1));
    column.iter().for_each(|&(row, value)| values[(row as usize, 0)] = f64::from(value));
    let (mean, variance) = moments(column, training.len() as f64, |_| 1.0);
    let fitted = GaussianNb::params()
        .var_smoothing(least / variance)
        .fit(&Dataset::new(values, Array1::from(training.y.to_vec())))
        .map_err(|error| refusal(settings, error))?;
    // The model's fields are private, but three points fix a parabola.
    let step = variance.sqrt();
    let likelihoods =
        fitted.joint_log_likelihood(array![[mean - step], [mean], [mean + step]].view());
    let at = &likelihoods[&true] - &likelihoods[&false];
    let slope = (at[2] - at[0]) / (2.0 * step);
    let bend = (at[2] - 2.0 * at[1] + at[0]) / (2.0 * variance);
    Ok([at[1] - slope * mean + bend * mean * mean, slope - 2.0 * bend * mean, bend])
}
