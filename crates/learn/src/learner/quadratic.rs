//! The fitted form of Gaussian naive Bayes.

use serde::{Deserialize, Serialize};

use crate::features::Row;

/// Log-odds = bias + Σ (a × value + b × value²). What the zeros say is all in the bias, so
/// scoring reads only a row's non-zeros.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Quadratic {
    pub bias: f64,
    pub coefficients: Vec<(f64, f64)>,
}

impl Quadratic {
    pub fn terms(&self, row: &Row) -> impl Iterator<Item = (u32, f64)> {
        row.iter().filter_map(|&(column, value)| {
            let ((a, b), value) = (self.coefficients.get(column as usize)?, f64::from(value));
            Some((column, (a + b * value) * value))
        })
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        // Small enough that no row of finite values can overflow the sum.
        let modest = |number: f64| number.abs() < 1e200;
        self.coefficients.len() == columns
            && modest(self.bias)
            && self.coefficients.iter().all(|&(a, b)| modest(a) && modest(b))
    }
}
