//! What the linear learners share: the fitted form, sparse products and feature scaling.

use serde::{Deserialize, Serialize};

use super::settings::Scaling;
use super::training::Training;
use crate::features::{Matrix, Row};

/// Log-odds = bias + weights · row. Single precision halves the size of a model file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Linear {
    pub bias: f64,
    weights: Vec<f32>,
}

impl Linear {
    pub fn terms(&self, row: &Row) -> impl Iterator<Item = (u32, f64)> {
        row.iter().filter_map(|&(column, value)| {
            Some((column, f64::from(*self.weights.get(column as usize)?) * f64::from(value)))
        })
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        self.weights.len() == columns
            && self.bias.is_finite()
            && self.weights.iter().all(|weight| weight.is_finite())
    }
}

/// A linear function in full precision, while it is being fitted.
#[derive(Debug, Clone)]
pub(super) struct Plane {
    pub bias: f64,
    pub weights: Vec<f64>,
}

impl Plane {
    pub fn flat(bias: f64, columns: usize) -> Self {
        Self { bias, weights: vec![0.0; columns] }
    }

    pub fn at(&self, row: &Row) -> f64 {
        self.bias + row_dot(row, &self.weights)
    }

    pub fn scores(&self, x: &Matrix) -> Vec<f64> {
        x.rows().map(|row| self.at(row)).collect()
    }

    /// Brings a plane that was fitted on [`scaled`] columns back to their own units.
    pub fn scale(&mut self, factors: &[f64]) {
        self.weights.iter_mut().zip(factors).for_each(|(weight, factor)| *weight *= factor);
    }

    pub fn finish(self) -> Linear {
        Linear { bias: self.bias, weights: self.weights.iter().map(|&w| w as f32).collect() }
    }
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

pub(super) fn row_dot(row: &Row, vector: &[f64]) -> f64 {
    let term = |&(column, value): &(u32, f32)| f64::from(value) * vector[column as usize];
    // Four running sums, since one would wait for each addition in turn.
    let (fours, rest) = row.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for four in fours {
        for (sum, cell) in sums.iter_mut().zip(four) {
            *sum += term(cell);
        }
    }
    sums.iter().sum::<f64>() + rest.iter().map(term).sum::<f64>()
}

pub(super) fn add_row(vector: &mut [f64], factor: f64, row: &Row) {
    for &(column, value) in row {
        vector[column as usize] += factor * f64::from(value);
    }
}

pub(super) fn column_means(x: &Matrix) -> Vec<f64> {
    let mut means = vec![0.0; x.column_count()];
    x.rows().for_each(|row| add_row(&mut means, 1.0, row));
    means.iter_mut().for_each(|mean| *mean /= x.row_count() as f64);
    means
}

/// The mean and variance of a column over the rows that `weight` counts, whose weights sum to
/// `total`. `cells` are the column's non-zero (row, value) pairs.
pub(super) fn moments(cells: &Row, total: f64, weight: impl Fn(usize) -> f64) -> (f64, f64) {
    let weighted = || cells.iter().map(|&(row, value)| (weight(row as usize), f64::from(value)));
    let mean = weighted().map(|(weight, value)| weight * value).sum::<f64>() / total;
    let zeros = (total - weighted().map(|(weight, _)| weight).sum::<f64>()).max(0.0);
    let squares: f64 = weighted().map(|(weight, value)| weight * (value - mean).powi(2)).sum();
    (mean, (squares + zeros * mean * mean) / total)
}

/// The largest value of a column less the smallest, counting the zeros that `cells` leaves out.
pub(super) fn range(cells: &Row, rows: usize) -> f64 {
    let values = || {
        let zero = (cells.len() < rows).then_some(0.0);
        cells.iter().map(|&(_, value)| f64::from(value)).chain(zero)
    };
    values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
}

/// Runs `fit` on scaled features, and gives its plane in the original units. The bias is never
/// penalised, so shifting the features too would change nothing but their sparsity.
pub(super) fn fit_scaled<T>(
    training: &Training,
    scaling: Scaling,
    fit: impl FnOnce(&Training) -> garimpo_base::Result<(Plane, T)>,
) -> garimpo_base::Result<(Plane, T)> {
    if scaling == Scaling::None {
        return fit(training);
    }
    let total = training.total().weight();
    let factor = |cells: &Row| match range(cells, training.len()) {
        0.0 => 0.0,
        range if scaling == Scaling::Range => 1.0 / range,
        _ => 1.0 / moments(cells, total, |row| training.weight(row)).1.sqrt(),
    };
    let factors: Vec<f64> = training.x.transpose().rows().map(factor).collect();
    let (mut plane, extra) = fit(&Training { x: &scaled(training.x, &factors), ..*training })?;
    plane.scale(&factors);
    Ok((plane, extra))
}

/// With each column multiplied by its factor.
pub(super) fn scaled(x: &Matrix, factors: &[f64]) -> Matrix {
    let scale = |&(column, value): &(u32, f32)| {
        (column, (f64::from(value) * factors[column as usize]) as f32)
    };
    Matrix::from_rows(factors.len(), x.rows().map(|row| Vec::from_iter(row.iter().map(scale))))
}
