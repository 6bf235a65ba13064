//! Logistic regression: minimises Σ weight × log-loss + ridge / 2 × ‖w‖², with a free bias.

use garimpo_base::Result;
use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;

use super::calibration::{sigmoid, softplus};
use super::dense::{cell_count, choose_solver, fit_centred, refusal};
use super::linear::{Plane, fit_scaled};
use super::newton::{Loss, Objective};
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::Training;

const RIDGE: f64 = 1.0;
const TOLERANCE: f64 = 1e-5;
const LINFA_CELLS: usize = 250_000;
/// linfa's line search has no cap on its steps, so it is kept away from values that overflow.
const LINFA_LARGEST_VALUE: f32 = 1e6;

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    let cells = cell_count(training.x);
    let solver = choose_solver(settings, training, cells, cells <= LINFA_CELLS)?;
    let ridge = settings.ridge.unwrap_or(RIDGE);
    let (plane, solver) = fit_scaled(training, settings.scaling.unwrap_or_default(), |training| {
        if solver == Solver::Linfa {
            // linfa does not say when it ran out of iterations, as it can on unscaled features.
            let failure = match fit_with_linfa(settings, training, ridge) {
                Ok(plane) if objective(training, ridge).is_near_minimum(&plane) => {
                    return Ok((plane, solver));
                }
                Ok(_) => refusal(settings, "it stopped short of the optimum"),
                Err(error) => error,
            };
            if settings.solver == Solver::Linfa {
                return Err(failure);
            }
        }
        Ok((solve(training, ridge), Solver::Sparse))
    })?;
    Ok((Form::Linear(plane.finish()), solver))
}

/// The sparse solver.
pub(super) fn solve(training: &Training, ridge: f64) -> Plane {
    let start = Plane::flat(training.total().log_odds(), training.x.column_count());
    objective(training, ridge).minimise(start, TOLERANCE)
}

fn objective<'a>(training: &'a Training, ridge: f64) -> Objective<'a, impl Fn(usize, f64) -> Loss> {
    let loss = |row, score| log_loss(training, row, score);
    Objective { x: training.x, ridge, least_curve: 1e-30, loss }
}

fn log_loss(training: &Training, row: usize, score: f64) -> Loss {
    let (sign, weight) = (training.sign(row), training.weight(row));
    let miss = sigmoid(-sign * score);
    Loss {
        value: weight * softplus(-sign * score),
        slope: -sign * weight * miss,
        curve: weight * miss * sigmoid(sign * score),
    }
}

fn fit_with_linfa(settings: &Settings, training: &Training, ridge: f64) -> Result<Plane> {
    if training.x.rows().flatten().any(|cell| cell.1.abs() > LINFA_LARGEST_VALUE) {
        return Err(refusal(settings, "some values are over a million"));
    }
    fit_centred(training, |dataset| {
        let fitted = LogisticRegression::new()
            .alpha(ridge)
            .max_iterations(500)
            .gradient_tolerance(1e-4)
            .fit(dataset)
            .map_err(|error| refusal(settings, error))?;
        // linfa calls the larger class positive.
        let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
        Ok(Plane { bias: sign * fitted.intercept(), weights: (fitted.params() * sign).to_vec() })
    })
}
