//! Logistic regression: minimises Σ weight × log-loss + ridge / 2 × ‖w‖², with a free bias.

use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;

use super::calibration::{halvings, sigmoid, softplus};
use super::dense::{cell_count, choose_solver, fit_centred, refusal};
use super::linear::{Plane, add_row, dot, fit_scaled, row_dot};
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::Training;
use crate::Result;

const RIDGE: f64 = 1.0;
const LINFA_CELLS: usize = 250_000;
/// linfa's line search has no cap on its steps, so it is kept away from values that overflow.
const LINFA_LARGEST_VALUE: f32 = 1e6;

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    let cells = cell_count(training.x);
    let solver = choose_solver(settings, training, cells, cells <= LINFA_CELLS)?;
    let (plane, solver) = fit_scaled(training, settings.scaling.unwrap_or_default(), |training| {
        let problem = Problem { training, ridge: settings.ridge.unwrap_or(RIDGE) };
        if solver == Solver::Linfa {
            match problem.solve_with_linfa(settings) {
                Ok(plane) => return Ok((plane, Solver::Linfa)),
                Err(error) if settings.solver == Solver::Linfa => return Err(error),
                Err(_) => {}
            }
        }
        Ok((problem.solve(), Solver::Sparse))
    })?;
    Ok((Form::Linear(plane.finish()), solver))
}

pub(super) fn solve(training: &Training, ridge: f64) -> Plane {
    Problem { training, ridge }.solve()
}

struct Problem<'a> {
    training: &'a Training<'a>,
    ridge: f64,
}

impl Problem<'_> {
    fn solve_with_linfa(&self, settings: &Settings) -> Result<Plane> {
        if self.training.x.rows().flatten().any(|cell| cell.1.abs() > LINFA_LARGEST_VALUE) {
            return Err(refusal(settings, "some values are over a million"));
        }
        let plane = fit_centred(self.training, |dataset| {
            let fitted = LogisticRegression::new()
                .alpha(self.ridge)
                .max_iterations(500)
                .gradient_tolerance(1e-4)
                .fit(dataset)
                .map_err(|error| refusal(settings, error))?;
            // linfa calls the larger class positive.
            let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
            Ok(Plane {
                bias: sign * fitted.intercept(),
                weights: (fitted.params() * sign).to_vec(),
            })
        })?;
        // linfa does not say when it ran out of iterations, as it does on badly scaled features.
        let scores = self.scores(&plane);
        let (_, promise) = self.newton_step(&plane, &scores);
        if promise <= 1e-5 * (1.0 + self.loss(&plane, &scores)) {
            return Ok(plane);
        }
        Err(refusal(settings, "it stopped short of the optimum"))
    }

    /// Newton's method with a line search. Each step costs a few dozen passes over the non-zeros.
    fn solve(&self) -> Plane {
        let mut plane =
            Plane::flat(self.training.total().log_odds(), self.training.x.column_count());
        let mut scores = self.scores(&plane);
        for _ in 0..100 {
            let loss = self.loss(&plane, &scores);
            let (step, promise) = self.newton_step(&plane, &scores);
            let changes = self.scores(&step);
            let better = halvings().find_map(|length| {
                let moved = Plane {
                    bias: plane.bias + length * step.bias,
                    weights: plus(&plane.weights, length, &step.weights),
                };
                let scores = plus(&scores, length, &changes);
                (self.loss(&moved, &scores) < loss - 1e-4 * length * promise)
                    .then_some((moved, scores))
            });
            let Some(better) = better else { break };
            (plane, scores) = better;
            if promise <= 1e-6 * loss {
                break;
            }
        }
        plane
    }

    fn scores(&self, plane: &Plane) -> Vec<f64> {
        self.training.x.rows().map(|row| plane.at(row)).collect()
    }

    fn loss(&self, plane: &Plane, scores: &[f64]) -> f64 {
        let each = |(row, &score): (usize, &f64)| {
            self.training.weight(row) * softplus(if self.training.y[row] { -score } else { score })
        };
        scores.iter().enumerate().map(each).sum::<f64>()
            + self.ridge / 2.0 * dot(&plane.weights, &plane.weights)
    }

    /// An approximate Newton step, and the fall in loss that the gradient promises along it.
    /// The bias is solved for exactly, which centres the columns without making them dense.
    fn newton_step(&self, plane: &Plane, scores: &[f64]) -> (Plane, f64) {
        let x = self.training.x;
        let mut gradient: Vec<f64> = plane.weights.iter().map(|w| self.ridge * w).collect();
        let (mut means, mut squares) = (vec![0.0; gradient.len()], vec![0.0; gradient.len()]);
        let (mut bias_gradient, mut curves) = (0.0, Vec::with_capacity(scores.len()));
        for (index, (row, &score)) in x.rows().zip(scores).enumerate() {
            let (yes, no, weight) = (sigmoid(score), sigmoid(-score), self.training.weight(index));
            let miss = weight * if self.training.y[index] { -no } else { yes };
            let curve = weight * (yes * no).max(1e-30);
            for &(column, value) in row {
                let (column, value) = (column as usize, f64::from(value));
                gradient[column] += miss * value;
                means[column] += curve * value;
                squares[column] += curve * value * value;
            }
            bias_gradient += miss;
            curves.push(curve);
        }
        let total: f64 = curves.iter().sum();
        means.iter_mut().for_each(|mean| *mean /= total);
        // The Hessian's whole diagonal is a poor preconditioner on text; a small share of it
        // still evens out columns of very different scale.
        let diagonal: Vec<f64> = (squares.iter().zip(&means))
            .map(|(square, mean)| {
                self.ridge + 0.01 * (square - total * mean * mean).max(1e-9 * square)
            })
            .collect();
        let hessian_times = |vector: &[f64]| {
            let mean = dot(&means, vector);
            let mut product: Vec<f64> = vector.iter().map(|v| self.ridge * v).collect();
            for (row, curve) in x.rows().zip(&curves) {
                add_row(&mut product, curve * (row_dot(row, vector) - mean), row);
            }
            product
        };
        let downhill = means.iter().zip(&gradient).map(|(m, g)| bias_gradient * m - g).collect();
        let weights = conjugate_gradients(hessian_times, &diagonal, downhill);
        let bias = -bias_gradient / total - dot(&means, &weights);
        let promise = -dot(&gradient, &weights) - bias_gradient * bias;
        (Plane { bias, weights }, promise)
    }
}

/// Solves `times(solution) = residual` until a tenth of the residual is left.
fn conjugate_gradients(
    times: impl Fn(&[f64]) -> Vec<f64>,
    diagonal: &[f64],
    mut residual: Vec<f64>,
) -> Vec<f64> {
    let precondition =
        |residual: &[f64]| residual.iter().zip(diagonal).map(|(r, d)| r / d).collect::<Vec<_>>();
    let mut solution = vec![0.0; residual.len()];
    let mut direction = precondition(&residual);
    let mut size = dot(&residual, &direction);
    let goal = 0.01 * size;
    for _ in 0..200 {
        let product = times(&direction);
        let length = size / dot(&direction, &product);
        if !length.is_normal() || length < 0.0 {
            break;
        }
        solution = plus(&solution, length, &direction);
        residual = plus(&residual, -length, &product);
        let scaled = precondition(&residual);
        let left = dot(&residual, &scaled);
        if left <= goal {
            break;
        }
        direction = plus(&scaled, left / size, &direction);
        size = left;
    }
    solution
}

fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}
