//! A linear support vector machine. Platt scaling on out-of-fold scores gives the probability.

use garimpo_base::Result;
use linfa::traits::Fit;
use linfa_svm::Svm;
use rayon::prelude::*;

use super::calibration::Platt;
use super::dense::{cell_count, choose_solver, fit_centred, refusal};
use super::folds::{InnerFold, inner_folds};
use super::hinge::Hinge;
use super::linear::{Plane, fit_scaled};
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::Training;

const COST: f64 = 1.0;
const FOLDS: usize = 5;
/// How far a row's margin may be from where the optimum needs it.
const TOLERANCE: f64 = 1e-3;
/// Calibration needs only rough scores.
const FOLD_TOLERANCE: f64 = 0.1;
/// In units of a few nanoseconds.
const LINFA_WORK: f64 = 2e8;
/// linfa would need minutes past this, so it is refused even when it is asked for by name.
const LINFA_WORK_LIMIT: f64 = 2e10;

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    let cost = settings.cost.unwrap_or(COST);
    let (plane, solver) = fit_scaled(training, settings.scaling.unwrap_or_default(), |training| {
        let hinge = Hinge::new(training, cost);
        // linfa fills a rows × rows kernel, then takes more steps the wider the rows are spread.
        let pairs = training.len().pow(2);
        let per_pair = 100.0 + training.x.column_count() as f64 + 20.0 * cost * hinge.spread;
        let work = pairs as f64 * per_pair;
        let cells = cell_count(training.x).max(pairs);
        let solver = choose_solver(settings, training, cells, work <= LINFA_WORK)?;
        let mut plane = match solver {
            Solver::Linfa if work > LINFA_WORK_LIMIT => {
                return Err(refusal(settings, "the rows are too many or too widely spread"));
            }
            Solver::Linfa => fit_with_linfa(settings, training, cost)?,
            _ => hinge.minimise(TOLERANCE, settings.seed),
        };
        let platt = calibrate(settings, training, cost);
        plane.weights.iter_mut().for_each(|weight| *weight *= platt.slope);
        plane.bias = plane.bias * platt.slope + platt.offset;
        Ok((plane, solver))
    })?;
    Ok((Form::Linear(plane.finish()), solver))
}

fn fit_with_linfa(settings: &Settings, training: &Training, cost: f64) -> Result<Plane> {
    fit_centred(training, |dataset| {
        // In linfa-svm 0.8.1, shrinking corrupts the fit.
        let fitted = Svm::<f64, bool>::params()
            .linear_kernel()
            .pos_neg_weights(cost, cost)
            .shrinking(false)
            .eps(TOLERANCE)
            .fit(dataset)
            .map_err(|error| refusal(settings, error))?;
        let weights = dataset.records.t().dot(&ndarray::aview1(&fitted.alpha)).to_vec();
        Ok(Plane { bias: -fitted.rho, weights })
    })
}

fn calibrate(settings: &Settings, training: &Training, cost: f64) -> Platt {
    let folds = inner_folds(training.y, training.groups, FOLDS, settings.seed);
    let held_out_scores = |fold: &InnerFold| {
        let plane = training.with_rows(&fold.train, |part| {
            Hinge::new(part, cost).minimise(FOLD_TOLERANCE, settings.seed)
        });
        fold.test.iter().map(|&row| plane.at(training.x.row(row))).collect::<Vec<_>>()
    };
    let scores: Vec<f64> = folds.par_iter().flat_map_iter(held_out_scores).collect();
    let rows = folds.iter().flat_map(|fold| &fold.test);
    let (labels, weights): (Vec<_>, Vec<_>) =
        rows.map(|&row| (training.y[row], training.weight(row))).unzip();
    Platt::fit(&scores, &labels, Some(&weights), !settings.keep_boundary.unwrap_or(false))
}
