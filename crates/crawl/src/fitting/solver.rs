//! Weighted logistic regression, pulled towards each signal's prior and keeping its sign.

use std::collections::BTreeMap;

use crate::fitted::{Signal, Weights};
use crate::odds::sigmoid;

const SWEEPS: usize = 150;

pub struct Row {
    pub signals: Vec<Signal>,
    pub label: bool,
    pub weight: f64,
}

/// `pull` is the prior's precision, in units of the rows' weights.
pub fn fit(rows: &[&Row], pull: f64) -> Weights {
    let mut columns = BTreeMap::<&str, (f64, Vec<(usize, f64)>)>::new();
    for (at, row) in rows.iter().enumerate() {
        for &(name, value, prior) in &row.signals {
            columns
                .entry(name)
                .or_insert((prior, Vec::new()))
                .1
                .extend((value != 0.0).then_some((at, value)));
        }
    }
    let mut weights = Vec::from_iter(columns.values().map(|(prior, _)| *prior));
    let mut odds = Vec::from_iter(rows.iter().map(|row| Weights::default().log_odds(&row.signals)));
    for _ in 0..SWEEPS {
        for (weight, (prior, cells)) in weights.iter_mut().zip(columns.values()) {
            let (mut slope, mut curve) = (pull * (*weight - prior), pull);
            for &(at, value) in cells {
                let (row, belief) = (rows[at], sigmoid(odds[at]));
                slope += row.weight * (belief - f64::from(row.label)) * value;
                curve += row.weight * belief * (1.0 - belief) * value * value;
            }
            let wanted = *weight - (slope / curve).clamp(-0.5, 0.5);
            let step = if wanted * prior < 0.0 { 0.0 } else { wanted } - *weight;
            *weight += step;
            cells.iter().for_each(|&(at, value)| odds[at] += step * value);
        }
    }
    Weights(
        columns
            .keys()
            .zip(weights)
            .map(|(name, weight)| (name.to_string(), (weight * 1e3).round() / 1e3))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_finds_the_odds_and_keeps_each_sign() {
        let row = |label, weight| Row {
            signals: vec![("free", 1.0, 0.0), ("never positive", f64::from(label), -1.0)],
            label,
            weight,
        };
        let weights = fit(&[&row(true, 300.0), &row(false, 100.0)], 1e-3).0;
        assert!((weights["free"] - 3_f64.ln()).abs() < 0.01, "{weights:?}");
        assert_eq!(weights["never positive"], 0.0);
    }
}
