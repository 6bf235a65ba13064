//! A logistic regression for each view of the examples, added up with weights that are learnt from
//! out-of-fold scores. One fit over all the columns would lean on whichever view best memorises the
//! training sites; this leans on the views that carry over to other sites.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::calibration::sigmoid;
use super::folds::inner_folds;
use super::linear::Plane;
use super::logistic;
use super::scorer::Form;
use super::training::Training;
use crate::features::{Matrix, View};

const FOLDS: usize = 5;
const TERM_RIDGE: f64 = 0.1;
const MEASUREMENT_RIDGE: f64 = 1.0;
/// A view's weight before any evidence, and how firmly it is held there. A few sites give noisy
/// out-of-fold scores, which would otherwise hand everything to one lucky view.
const USUAL_WEIGHT: f64 = 0.5;
const WEIGHT_RIDGE: f64 = 30.0;
const BIAS_RIDGE: f64 = 1.0;

pub(super) fn fit(seed: u64, training: &Training, views: &[View]) -> Form {
    let weights = evened_weights(training);
    let folds = inner_folds(training.y, training.groups, FOLDS, seed);
    let fit_view = |view: &View| {
        let x = columns_of(training.x, view);
        let training = Training { x: &x, weights: Some(&weights), ..*training };
        let ridge = if view.dense { MEASUREMENT_RIDGE } else { TERM_RIDGE };
        let mut held_out = Vec::new();
        for fold in &folds {
            let plane = training.with_rows(&fold.train, |inner| logistic::solve(inner, ridge));
            held_out.extend(fold.test.iter().map(|&row| plane.at(x.row(row))));
        }
        (logistic::solve(&training, ridge), held_out)
    };
    let (planes, scores): (Vec<_>, Vec<_>) = views.par_iter().map(fit_view).unzip();
    let tested = folds.iter().flat_map(|fold| &fold.test);
    let truth: Vec<_> = tested.map(|&row| (training.y[row], weights[row])).collect();
    let mix = mix(&scores, &truth);

    let mut sum = Plane::flat(mix.bias, training.x.column_count());
    for ((view, plane), share) in views.iter().zip(planes).zip(mix.weights) {
        sum.bias += share * plane.bias;
        for (column, weight) in view.columns.clone().zip(plane.weights) {
            sum.weights[column as usize] = share * weight;
        }
    }
    Form::Linear(sum.finish())
}

/// Pages of one site and class are near copies, so n of them weigh as √n.
fn evened_weights(training: &Training) -> Vec<f64> {
    let kind = |row: usize| (training.groups.map_or(row, |groups| groups[row]), training.y[row]);
    let mut sizes = BTreeMap::<_, f64>::new();
    (0..training.len()).for_each(|row| *sizes.entry(kind(row)).or_default() += 1.0);
    let evened = |row| training.weight(row) / sizes[&kind(row)].sqrt();
    let scale = training.total().weight() / (0..training.len()).map(evened).sum::<f64>();
    (0..training.len()).map(|row| scale * evened(row)).collect()
}

fn columns_of(x: &Matrix, view: &View) -> Matrix {
    let rows = x.rows().map(|row| {
        let inside = row.iter().filter(|(column, _)| view.columns.contains(column));
        inside.map(|&(column, value)| (column - view.columns.start, value)).collect::<Vec<_>>()
    });
    Matrix::from_rows(view.columns.len(), rows)
}

/// Logistic regression on the views' scores with no weight below zero, by coordinate descent.
/// `truth` has each scored row's label and weight.
fn mix(scores: &[Vec<f64>], truth: &[(bool, f64)]) -> Plane {
    let ones = vec![1.0; truth.len()];
    let mut mix = Plane::flat(0.0, scores.len());
    let mut log_odds = vec![0.0; truth.len()];
    for _ in 0..500 {
        let mut step = |value: &mut f64, inputs: &[f64], usual: f64, ridge: f64, least: f64| {
            let (mut slope, mut curve) = (ridge * (*value - usual), ridge);
            for ((input, &sum), &(label, weight)) in inputs.iter().zip(&log_odds).zip(truth) {
                slope += weight * input * (sigmoid(sum) - f64::from(label));
                // Jaakkola and Jordan's bound on the curvature: no step can raise the loss.
                let size = f64::abs(sum).max(1e-6);
                curve += weight * input * input * (size / 2.0).tanh() / (2.0 * size);
            }
            let change = (*value - slope / curve).max(least) - *value;
            *value += change;
            log_odds.iter_mut().zip(inputs).for_each(|(sum, input)| *sum += change * input);
            change.abs()
        };
        let mut moved = step(&mut mix.bias, &ones, 0.0, BIAS_RIDGE, f64::NEG_INFINITY);
        for (weight, scores) in mix.weights.iter_mut().zip(scores) {
            moved += step(weight, scores, USUAL_WEIGHT, WEIGHT_RIDGE, 0.0);
        }
        if moved < 1e-5 {
            break;
        }
    }
    mix
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn a_view_that_misleads_on_unseen_sites_gets_no_weight() {
        let mut rng = crate::seed::rng(1, "blend");
        let truth: Vec<_> = (0..4_000).map(|row| (row % 2 == 0, 1.0)).collect();
        let mut view = |signal: f64| -> Vec<f64> {
            // A sum of twelve uniform draws is close to a standard normal one.
            let mut noise = || (0..12).map(|_| rng.gen_range(-0.5..0.5)).sum::<f64>();
            truth.iter().map(|row| if row.0 { signal } else { -signal } + noise()).collect()
        };
        let mix = mix(&[view(1.0), view(-1.0)], &truth);
        // For unit normals at ±1, the true log-odds are twice the score.
        assert!((mix.weights[0] - 2.0).abs() < 0.3 && mix.bias.abs() < 0.2, "{mix:?}");
        assert_eq!(mix.weights[1], 0.0);
    }

    #[test]
    fn with_one_site_every_view_keeps_its_usual_weight() {
        assert_eq!(mix(&[vec![], vec![]], &[]).weights, [USUAL_WEIGHT; 2]);
    }
}
