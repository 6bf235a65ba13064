//! A linear support vector machine: minimises ‖w‖² / 2 + cost × Σ weight × hinge loss, with a
//! free bias. Platt scaling on out-of-fold scores gives the probability.

use linfa::traits::Fit;
use linfa_svm::Svm;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::calibration::Platt;
use super::dense::{cell_count, choose_solver, fit_centred, refusal};
use super::folds::{InnerFold, inner_folds};
use super::linear::{Plane, add_row, column_means, dot, fit_scaled, row_dot};
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::Training;
use crate::{Result, seed};

const COST: f64 = 1.0;
const FOLDS: usize = 5;
/// How far a row's margin may be from where the optimum needs it.
const TOLERANCE: f64 = 1e-3;
/// Calibration needs only rough scores.
const FOLD_TOLERANCE: f64 = 0.05;
const LINFA_WORK: f64 = 2e8;
/// linfa would need minutes past this, so it is refused even when asked for by name.
const LINFA_WORK_LIMIT: f64 = 1e11;

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    let (plane, solver) = fit_scaled(training, settings.scaling.unwrap_or_default(), |training| {
        let problem = Problem::new(settings, training);
        let cells = cell_count(training.x).max(training.len().pow(2));
        let solver = choose_solver(settings, training, cells, problem.linfa_work() <= LINFA_WORK)?;
        let mut plane = match solver {
            Solver::Linfa => problem.solve_with_linfa()?,
            _ => problem.solve(&(0..training.len()).collect::<Vec<_>>(), TOLERANCE),
        };
        let platt = problem.calibrate();
        plane.weights.iter_mut().for_each(|weight| *weight *= platt.slope);
        plane.bias = plane.bias * platt.slope + platt.offset;
        Ok((plane, solver))
    })?;
    Ok((Form::Linear(plane.finish()), solver))
}

/// With a free bias, taking the mean row from every row leaves the optimum where it is and makes
/// it much quicker to reach. These figures stand in for that subtraction, which would be dense.
struct Problem<'a> {
    settings: &'a Settings,
    training: &'a Training<'a>,
    cost: f64,
    mean: Vec<f64>,
    /// mean · mean
    mean_square: f64,
    /// Each row · mean.
    along_mean: Vec<f64>,
    /// Each row's squared distance from the mean.
    distances: Vec<f64>,
    mean_distance: f64,
}

impl<'a> Problem<'a> {
    fn new(settings: &'a Settings, training: &'a Training<'a>) -> Self {
        let mean = column_means(training.x);
        let mean_square = dot(&mean, &mean);
        let along_mean: Vec<f64> = training.x.rows().map(|row| row_dot(row, &mean)).collect();
        let distances: Vec<f64> = (training.x.rows().zip(&along_mean))
            .map(|(row, along)| {
                let square: f64 = row.iter().map(|cell| f64::from(cell.1).powi(2)).sum();
                (square - 2.0 * along + mean_square).max(0.0)
            })
            .collect();
        let mean_distance = distances.iter().sum::<f64>() / training.len() as f64;
        let cost = settings.cost.unwrap_or(COST);
        Self { settings, training, cost, mean, mean_square, along_mean, distances, mean_distance }
    }

    /// linfa fills a rows × rows kernel, and then takes more steps the more widely rows are spread.
    fn linfa_work(&self) -> f64 {
        let per_pair = 100.0 + self.mean.len() as f64 + self.cost * self.mean_distance;
        (self.training.len() as f64).powi(2) * per_pair
    }

    fn solve_with_linfa(&self) -> Result<Plane> {
        if self.linfa_work() > LINFA_WORK_LIMIT {
            return Err(refusal(
                self.settings,
                "with this many rows, this widely spread, it is too slow",
            ));
        }
        fit_centred(self.training, |dataset| {
            // In linfa-svm 0.8.1, shrinking corrupts the fit.
            let fitted = Svm::<f64, bool>::params()
                .linear_kernel()
                .pos_neg_weights(self.cost, self.cost)
                .shrinking(false)
                .eps(TOLERANCE)
                .fit(dataset)
                .map_err(|error| refusal(self.settings, error))?;
            let weights = dataset.records.t().dot(&ndarray::aview1(&fitted.alpha)).to_vec();
            Ok(Plane { bias: -fitted.rho, weights })
        })
    }

    fn calibrate(&self) -> Platt {
        let Training { x, y, groups, .. } = *self.training;
        let folds = inner_folds(y, groups, FOLDS, self.settings.seed);
        let held_out_scores = |fold: &InnerFold| {
            let plane = self.solve(&fold.train, FOLD_TOLERANCE);
            fold.test.iter().map(|&row| plane.at(x.row(row))).collect::<Vec<_>>()
        };
        let scores: Vec<f64> = folds.par_iter().flat_map_iter(held_out_scores).collect();
        let rows = folds.iter().flat_map(|fold| &fold.test);
        let (labels, weights): (Vec<_>, Vec<_>) =
            rows.map(|&row| (y[row], self.training.weight(row))).unzip();
        let free_offset = !self.settings.keep_boundary.unwrap_or(false);
        Platt::fit_with(&scores, &labels, Some(&weights), free_offset)
    }

    /// Dual coordinate descent (Hsieh and others, 2008) on these rows. That method has no free
    /// bias, so here the bias is the multiplier of an augmented Lagrangian for Σ ±alpha = 0.
    fn solve(&self, rows: &[usize], tolerance: f64) -> Plane {
        let x = self.training.x;
        let mut dual = Dual {
            alphas: vec![0.0; self.training.len()],
            plane: Plane::flat(0.0, x.column_count()),
            balance: 0.0,
            along_mean: 0.0,
            stiffness: 0.05 * self.mean_distance.max(1.0 / (self.cost * rows.len() as f64)),
        };
        let mut rng = seed::rng(self.settings.seed, "svm order");
        let work_of = |rows: &[usize]| rows.iter().map(|&row| x.row(row).len() + 20).sum::<usize>();
        // Badly scaled features converge slowly, so the work has a cap.
        let mut work_left = 300 * work_of(rows) + (1e5 / tolerance) as usize;
        let (mut active, mut goal, mut slack) = (rows.to_vec(), 1.0f64, f64::MAX);
        while work_left > 0 {
            work_left = work_left.saturating_sub(work_of(&active) + 1);
            let saw_all = active.len() == rows.len();
            let mut worst = 0.0f64;
            active.shuffle(&mut rng);
            // A row that presses hard against a bound is set aside until the others have settled.
            active.retain(|&row| {
                let (violation, pressure) = self.descend(&mut dual, row);
                worst = worst.max(violation);
                pressure <= slack
            });
            let drift = dual.stiffness * dual.balance;
            dual.plane.bias += drift;
            worst = worst.max(drift.abs());
            slack = worst;
            if worst <= tolerance && saw_all {
                break;
            }
            if worst <= goal {
                (active, goal, slack) = (rows.to_vec(), (worst / 2.0).max(tolerance), f64::MAX);
            }
        }
        let mut plane = dual.plane;
        plane.weights.iter_mut().zip(&self.mean).for_each(|(w, mean)| *w -= dual.balance * mean);
        plane.bias -= dot(&plane.weights, &self.mean);
        plane
    }

    /// Moves one row's alpha to its best value. Gives how far its margin was from optimal, and how
    /// hard it presses against a bound; one of the two is 0.
    fn descend(&self, dual: &mut Dual, row: usize) -> (f64, f64) {
        let cells = self.training.x.row(row);
        let sign = if self.training.y[row] { 1.0 } else { -1.0 };
        let score = dual.plane.at(cells) - dual.along_mean
            + dual.balance * (self.mean_square - self.along_mean[row] + dual.stiffness);
        let gradient = sign * score - 1.0;
        let (alpha, most) = (dual.alphas[row], self.cost * self.training.weight(row));
        if (alpha == 0.0 && gradient >= 0.0) || (alpha == most && gradient <= 0.0) {
            return (0.0, gradient.abs());
        }
        dual.alphas[row] =
            (alpha - gradient / (self.distances[row] + dual.stiffness)).clamp(0.0, most);
        let change = sign * (dual.alphas[row] - alpha);
        add_row(&mut dual.plane.weights, change, cells);
        dual.balance += change;
        dual.along_mean += change * self.along_mean[row];
        (gradient.abs(), 0.0)
    }
}

struct Dual {
    alphas: Vec<f64>,
    /// Its weights are Σ ±alpha × row, and its bias is for centred rows.
    plane: Plane,
    /// Σ ±alpha, which is 0 at the optimum.
    balance: f64,
    /// The plane's weights · the mean row.
    along_mean: f64,
    /// How strongly the balance is pulled to 0.
    stiffness: f64,
}
