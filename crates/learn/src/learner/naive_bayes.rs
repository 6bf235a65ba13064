//! Multinomial naive Bayes, which in log space is a linear model.

use garimpo_base::Result;
use linfa::traits::Fit;
use linfa_bayes::{MultinomialNb, NaiveBayes};
use ndarray::{Array1, Array2};

use super::dense::{cell_count, choose_solver, dataset, refusal};
use super::linear::{Plane, add_row, dot};
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::Training;

const SMOOTHING: f64 = 1.0;

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    // linfa-bayes 0.8.1 dumps its counts to stderr with `dbg!` on every multinomial fit, so it
    // runs only when it is asked for by name.
    let solver = choose_solver(settings, training, cell_count(training.x), false)?;
    // Counts cannot be negative, so a column that dips below zero is counted from its lowest value.
    let mut floors = vec![0.0f64; training.x.column_count()];
    for &(column, value) in training.x.rows().flatten() {
        floors[column as usize] = floors[column as usize].min(value.into());
    }
    let smoothing = settings.smoothing.unwrap_or(SMOOTHING);
    let mut plane = match solver {
        Solver::Linfa => fit_with_linfa(settings, training, &floors, smoothing)?,
        _ => fit_sparse(training, &floors, smoothing),
    };
    plane.bias -= dot(&plane.weights, &floors);
    Ok((Form::Linear(plane.finish()), solver))
}

fn fit_sparse(training: &Training, floors: &[f64], smoothing: f64) -> Plane {
    let total = training.total();
    let log_shares = |label: bool, class_weight: f64| {
        let mut counts: Vec<f64> = floors.iter().map(|floor| -floor * class_weight).collect();
        for row in (0..training.len()).filter(|&row| training.y[row] == label) {
            add_row(&mut counts, training.weight(row), training.x.row(row));
        }
        counts.iter_mut().for_each(|count| *count = count.max(0.0) + smoothing);
        let sum: f64 = counts.iter().sum();
        counts.into_iter().map(move |count| (count / sum).ln())
    };
    let (yes, no) = (log_shares(true, total.positive), log_shares(false, total.negative));
    Plane { bias: total.log_odds(), weights: yes.zip(no).map(|(yes, no)| yes - no).collect() }
}

fn fit_with_linfa(
    settings: &Settings,
    training: &Training,
    floors: &[f64],
    smoothing: f64,
) -> Result<Plane> {
    let mut dataset = dataset(training);
    dataset.records -= &Array1::from(floors.to_vec());
    let fitted = MultinomialNb::params().alpha(smoothing).fit(&dataset);
    let fitted = fitted.map_err(|error| refusal(settings, error))?;
    // The model's fields are private and its probabilities overflow on long rows, so each weight
    // is read off the log-likelihood of a row that has that feature alone.
    let mut probe = Array2::zeros((1, floors.len()));
    let log_odds = |probe: &Array2<f64>| {
        let likelihoods = fitted.joint_log_likelihood(probe.view());
        likelihoods[&true][0] - likelihoods[&false][0]
    };
    let mut plane = Plane::flat(log_odds(&probe), floors.len());
    for (column, weight) in plane.weights.iter_mut().enumerate() {
        probe[(0, column)] = 1.0;
        *weight = log_odds(&probe) - plane.bias;
        probe[(0, column)] = 0.0;
    }
    Ok(plane)
}
