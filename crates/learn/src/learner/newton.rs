//! Newton's method for a linear model with an L2 penalty and a free bias, on sparse rows.

use super::calibration::halvings;
use super::linear::{Plane, add_row, dot, row_dot};
use crate::features::Matrix;

/// One row's loss at some score, with its first two derivatives.
pub(super) struct Loss {
    pub value: f64,
    pub slope: f64,
    pub curve: f64,
}

/// Σ loss(row, score) + ridge / 2 × ‖w‖², for a convex loss.
pub(super) struct Objective<'a, L> {
    pub x: &'a Matrix,
    pub ridge: f64,
    /// Bounds the bias's step where the loss has next to no curvature.
    pub least_curve: f64,
    pub loss: L,
}

impl<L: Fn(usize, f64) -> Loss> Objective<'_, L> {
    /// Stops after a step that promised less than `tolerance` times the objective.
    pub fn minimise(&self, mut plane: Plane, tolerance: f64) -> Plane {
        let mut scores = plane.scores(self.x);
        for _ in 0..100 {
            let value = self.value(&plane, &scores);
            let (step, promise) = self.step(&plane, &scores);
            let changes = step.scores(self.x);
            let better = halvings().find_map(|length| {
                let weights = plus(&plane.weights, length, &step.weights);
                let moved = Plane { bias: plane.bias + length * step.bias, weights };
                let scores = plus(&scores, length, &changes);
                let enough = self.value(&moved, &scores) < value - 1e-4 * length * promise;
                enough.then_some((moved, scores))
            });
            let Some(better) = better else { break };
            (plane, scores) = better;
            if promise <= tolerance * value {
                break;
            }
        }
        plane
    }

    pub fn is_near_minimum(&self, plane: &Plane) -> bool {
        let scores = plane.scores(self.x);
        self.step(plane, &scores).1 <= 1e-5 * (1.0 + self.value(plane, &scores))
    }

    fn value(&self, plane: &Plane, scores: &[f64]) -> f64 {
        let losses = scores.iter().enumerate().map(|(row, &score)| (self.loss)(row, score).value);
        losses.sum::<f64>() + self.ridge / 2.0 * dot(&plane.weights, &plane.weights)
    }

    /// An approximate Newton step, and the fall that the gradient promises along it. The bias is
    /// solved for exactly, which centres the columns without making them dense.
    fn step(&self, plane: &Plane, scores: &[f64]) -> (Plane, f64) {
        let mut gradient: Vec<f64> = plane.weights.iter().map(|w| self.ridge * w).collect();
        let (mut means, mut squares) = (vec![0.0; gradient.len()], vec![0.0; gradient.len()]);
        let (mut bias_gradient, mut curved) = (0.0, Vec::new());
        for (index, (row, &score)) in self.x.rows().zip(scores).enumerate() {
            let Loss { slope, curve, .. } = (self.loss)(index, score);
            for &(column, value) in row {
                let (column, value) = (column as usize, f64::from(value));
                gradient[column] += slope * value;
                means[column] += curve * value;
                squares[column] += curve * value * value;
            }
            bias_gradient += slope;
            curved.extend((curve > 0.0).then_some((row, curve)));
        }
        let total = curved.iter().map(|(_, curve)| curve).sum::<f64>().max(self.least_curve);
        means.iter_mut().for_each(|mean| *mean /= total);
        // The Hessian's whole diagonal is a poor preconditioner on text; a small share of it
        // still evens out columns of very different scale.
        let scales: Vec<f64> = (squares.iter().zip(&means))
            .map(|(square, mean)| (square - total * mean * mean).max(1e-9 * square))
            .map(|diagonal| 1.0 / (self.ridge + 0.01 * diagonal))
            .collect();
        let hessian_times = |vector: &[f64]| {
            let mean = dot(&means, vector);
            let mut product: Vec<f64> = vector.iter().map(|v| self.ridge * v).collect();
            for &(row, curve) in &curved {
                add_row(&mut product, curve * (row_dot(row, vector) - mean), row);
            }
            product
        };
        let downhill = means.iter().zip(&gradient).map(|(m, g)| bias_gradient * m - g).collect();
        let weights = conjugate_gradients(hessian_times, &scales, downhill);
        let bias = -bias_gradient / total - dot(&means, &weights);
        let promise = -dot(&gradient, &weights) - bias_gradient * bias;
        (Plane { bias, weights }, promise)
    }
}

/// Solves `times(solution) = residual` until a fifth of the residual is left. `scales` is the
/// inverse of the preconditioner.
fn conjugate_gradients(
    times: impl Fn(&[f64]) -> Vec<f64>,
    scales: &[f64],
    mut residual: Vec<f64>,
) -> Vec<f64> {
    let precondition =
        |residual: &[f64]| residual.iter().zip(scales).map(|(r, s)| r * s).collect::<Vec<_>>();
    let mut solution = vec![0.0; residual.len()];
    let mut direction = precondition(&residual);
    let mut size = dot(&residual, &direction);
    let goal = 0.04 * size;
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
