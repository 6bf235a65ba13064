//! The sparse solver of `svm`: minimises ‖w‖² / 2 + cost × Σ weight × hinge loss, with a free bias.

use garimpo_base::seed;
use rand::seq::SliceRandom;

use super::linear::{Plane, add_row, column_means, dot, row_dot};
use super::newton::{Loss, Objective};
use super::training::Training;

/// Coordinate descent gives way to Newton's method after this many passes over the non-zeros.
const DESCENT_PASSES: usize = 150;

/// With a free bias, taking the mean row from every row leaves the optimum where it is and makes
/// it much quicker to reach. These figures stand in for that subtraction, which would be dense.
pub(super) struct Hinge<'a> {
    training: &'a Training<'a>,
    cost: f64,
    mean: Vec<f64>,
    /// mean · mean
    mean_square: f64,
    /// Each row · mean.
    along_mean: Vec<f64>,
    /// Each row's squared distance from the mean.
    distances: Vec<f64>,
    /// The mean of those distances.
    pub spread: f64,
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

impl<'a> Hinge<'a> {
    pub fn new(training: &'a Training<'a>, cost: f64) -> Self {
        let mean = column_means(training.x);
        let mean_square = dot(&mean, &mean);
        let along_mean: Vec<f64> = training.x.rows().map(|row| row_dot(row, &mean)).collect();
        let distances: Vec<f64> = (training.x.rows().zip(&along_mean))
            .map(|(row, along)| {
                let square: f64 = row.iter().map(|cell| f64::from(cell.1).powi(2)).sum();
                (square - 2.0 * along + mean_square).max(0.0)
            })
            .collect();
        let spread = distances.iter().sum::<f64>() / training.len() as f64;
        Self { training, cost, mean, mean_square, along_mean, distances, spread }
    }

    /// Stops when every row's margin is within `tolerance` of where the optimum needs it.
    /// Coordinate descent is the quickest way on text, but crawls on features of unlike scale.
    pub fn minimise(&self, tolerance: f64, seed: u64) -> Plane {
        let least_stiffness = 1.0 / (self.cost * self.training.len() as f64);
        let mut dual = Dual {
            alphas: vec![0.0; self.training.len()],
            plane: Plane::flat(0.0, self.mean.len()),
            balance: 0.0,
            along_mean: 0.0,
            stiffness: (0.01 * self.spread).max(least_stiffness),
        };
        let converged = self.descend(&mut dual, tolerance, seed);
        let mut plane = dual.plane;
        plane.weights.iter_mut().zip(&self.mean).for_each(|(w, mean)| *w -= dual.balance * mean);
        plane.bias -= dot(&plane.weights, &self.mean);
        if converged { plane } else { self.finish_by_newton(plane, dual.alphas, tolerance) }
    }

    /// Dual coordinate descent (Hsieh and others, 2008); says whether it converged. That method
    /// has no free bias, so here the bias is the multiplier of an augmented Lagrangian.
    fn descend(&self, dual: &mut Dual, tolerance: f64, seed: u64) -> bool {
        let rows: Vec<usize> = (0..self.training.len()).collect();
        let work_of = |rows: &[usize]| {
            1 + rows.iter().map(|&row| 10 + self.training.x.row(row).len()).sum::<usize>()
        };
        let mut work_left = DESCENT_PASSES * work_of(&rows);
        let mut rng = seed::rng(seed, "svm order");
        let (mut active, mut goal, mut slack) = (rows.clone(), 1.0f64, f64::MAX);
        while work_left > 0 {
            work_left = work_left.saturating_sub(work_of(&active));
            let saw_all = active.len() == rows.len();
            let mut worst = 0.0f64;
            active.shuffle(&mut rng);
            // A row that presses hard against a bound is set aside until the others have settled.
            active.retain(|&row| {
                let (violation, pressure) = self.move_alpha(dual, row);
                worst = worst.max(violation);
                pressure <= slack
            });
            let drift = dual.stiffness * dual.balance;
            dual.plane.bias += drift;
            worst = worst.max(drift.abs());
            slack = worst;
            // At a small cost the bias drifts slowly however far it has to go, so look at the cause.
            let balanced =
                || dual.balance.abs() <= 0.1 * tolerance * dual.alphas.iter().sum::<f64>();
            if worst <= tolerance && saw_all && balanced() {
                return true;
            }
            if worst <= goal {
                (active, goal, slack) = (rows.clone(), (worst / 5.0).max(tolerance), f64::MAX);
            }
        }
        false
    }

    /// Moves one row's alpha to its best value. Gives how far its margin was from optimal, and how
    /// hard it presses against a bound; one of the two is 0.
    fn move_alpha(&self, dual: &mut Dual, row: usize) -> (f64, f64) {
        let (cells, sign) = (self.training.x.row(row), self.training.sign(row));
        let score = dual.plane.at(cells) - dual.along_mean
            + dual.balance * (self.mean_square - self.along_mean[row] + dual.stiffness);
        let gradient = sign * score - 1.0;
        let (alpha, most) = (dual.alphas[row], self.cost * self.training.weight(row));
        if (alpha == 0.0 && gradient >= 0.0) || (alpha == most && gradient <= 0.0) {
            return (0.0, gradient.abs());
        }
        let curve = self.distances[row] + dual.stiffness;
        dual.alphas[row] = (alpha - gradient / curve).clamp(0.0, most);
        let change = sign * (dual.alphas[row] - alpha);
        add_row(&mut dual.plane.weights, change, cells);
        dual.balance += change;
        dual.along_mean += change * self.along_mean[row];
        (gradient.abs(), 0.0)
    }

    /// The method of multipliers: each round rounds off the hinge's corner, more tightly than the
    /// last, minimises that smooth loss, and reads better alphas off its slopes.
    fn finish_by_newton(&self, mut plane: Plane, mut alphas: Vec<f64>, tolerance: f64) -> Plane {
        let training = self.training;
        let mut sharpness = self.cost / 2.0;
        for _ in 0..30 {
            let loss = |row: usize, score: f64| {
                let (sign, weight) = (training.sign(row), training.weight(row));
                let (shortfall, curve) = (1.0 - sign * score, sharpness * weight);
                let wanted = alphas[row] + curve * shortfall;
                let alpha = wanted.clamp(0.0, self.cost * weight);
                Loss {
                    value: alpha * shortfall - (alpha - alphas[row]).powi(2) / (2.0 * curve),
                    slope: -sign * alpha,
                    curve: if alpha == wanted { curve } else { 0.0 },
                }
            };
            let least_curve = 0.01 * sharpness;
            let objective = Objective { x: training.x, ridge: 1.0, least_curve, loss };
            plane = objective.minimise(plane, 1e-4 * tolerance);
            let scores = plane.scores(training.x).into_iter().enumerate();
            let next: Vec<f64> = scores.map(|(row, score)| loss(row, score).slope.abs()).collect();
            let settled = |row: usize| {
                (next[row] - alphas[row]).abs() <= tolerance * sharpness * training.weight(row)
            };
            if (0..training.len()).all(settled) {
                break;
            }
            alphas = next;
            sharpness = (2.0 * sharpness).min(100.0 * self.cost);
        }
        plane
    }
}
