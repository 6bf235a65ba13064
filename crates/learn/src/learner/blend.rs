//! A logistic regression for each view of the examples, added up with weights that are learnt from
//! out-of-fold scores. One fit over all the columns would lean on whichever view best memorises the
//! training sites; this leans on the views that carry over to other sites.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::calibration::sigmoid;
use super::folds::inner_folds;
use super::linear::{Plane, scaled};
use super::logistic;
use super::scorer::Form;
use super::training::{Tally, Training};
use crate::features::{Matrix, View};

const FOLDS: usize = 5;
const TERM_RIDGE: f64 = 0.1;
const MEASUREMENT_RIDGE: f64 = 3.0;
const BIAS: Prior = Prior { usual: 0.0, firmness: 1.0, least: f64::NEG_INFINITY };
/// What turns one view's score into log-odds on unseen sites.
const SLOPE: Prior = Prior { usual: 1.0, firmness: 1.0, least: 0.0 };
/// Views overlap, so each counts for half at most, and all together for [`ALL_SHARES`]. That is held
/// firmly: a few sites give noisy scores, which would otherwise hand everything to one lucky view.
const SHARE: Prior = Prior { usual: 0.5, firmness: 50.0, least: 0.0 };
const ALL_SHARES: f64 = 2.5;

/// Labels are scarce if a class has no more than this, with each site's counted up to
/// [`LABELS_OF_A_SITE`]. So those of three sites always are.
const SCARCE_LABELS: usize = 60;
const LABELS_OF_A_SITE: usize = 20;
const SCARCE_TERM_RIDGE: f64 = 0.3;
const SCARCE_MEASUREMENT_RIDGE: f64 = 1.0;
/// A few held-out pages say little of a view.
const SCARCE_SLOPE: Prior = Prior { firmness: 10.0, ..SLOPE };

/// A weight before any evidence, the L2 strength that holds it there, and its floor.
struct Prior {
    usual: f64,
    firmness: f64,
    least: f64,
}

pub(super) fn fit(seed: u64, training: &Training, views: &[View]) -> Form {
    let is_scarce = views.len() > 1 && is_scarce(training);
    let views = Vec::from_iter(views.iter().filter(|view| !(is_scarce && view.needs_many_labels)));
    let weights = evened_weights(training, is_scarce);
    let mut folds = inner_folds(training.y, training.groups, FOLDS, seed);
    let held_out: Tally =
        folds.iter().flat_map(|fold| &fold.test).map(|&row| training.tally(row)).sum();
    // A class of one site is never held out, and the other alone would pull the bias its way.
    if is_scarce && held_out.minority() == 0.0 {
        folds.clear();
    }
    let tested = folds.iter().flat_map(|fold| &fold.test);
    let truth: Vec<_> = tested.map(|&row| (training.y[row], weights[row])).collect();
    let fit_view = |view: &&View| {
        let x = columns_of(training.x, view);
        let training = Training { x: &x, weights: Some(&weights), ..*training };
        let solve = |training: &Training| match (view.dense, is_scarce) {
            (true, false) => logistic::solve(training, MEASUREMENT_RIDGE),
            (true, true) => logistic::solve(training, SCARCE_MEASUREMENT_RIDGE),
            (false, false) => solve_terms(training, TERM_RIDGE),
            // A new site has few of these terms, so its pages would get the bias alone. That says
            // "other", since a few entities are alike and other pages are everything else.
            (false, true) => Plane { bias: 0.0, ..logistic::solve(training, SCARCE_TERM_RIDGE) },
        };
        let mut held_out = Vec::new();
        for fold in &folds {
            let plane = training.with_rows(&fold.train, solve);
            held_out.extend(fold.test.iter().map(|&row| plane.at(x.row(row))));
        }
        let prior = if is_scarce { &SCARCE_SLOPE } else { &SLOPE };
        let slope = mix(std::slice::from_ref(&held_out), &truth, prior).weights[0];
        held_out.iter_mut().for_each(|score| *score *= slope);
        ((solve(&training), slope), held_out)
    };
    let (planes, scores): (Vec<_>, Vec<_>) = views.par_iter().map(fit_view).unzip();
    let usual = SHARE.usual.min(ALL_SHARES / views.len() as f64);
    // A lone view overlaps with nothing.
    let share = if views.len() == 1 { SLOPE } else { Prior { usual, ..SHARE } };
    let mix = mix(&scores, &truth, &share);

    let mut sum = Plane::flat(mix.bias, training.x.column_count());
    for ((view, (plane, slope)), share) in views.iter().zip(planes).zip(mix.weights) {
        sum.bias += share * slope * plane.bias;
        for (column, weight) in view.columns.clone().zip(plane.weights) {
            sum.weights[column as usize] = share * slope * weight;
        }
    }
    Form::Linear(sum.finish())
}

/// A term is held the less firmly to 0, the more its share of the pages differs between the classes
/// (after Wang and Manning, 2012). Words that all pages use then cannot drown the few that tell.
fn solve_terms(training: &Training, ridge: f64) -> Plane {
    let mut holders = vec![Tally::default(); training.x.column_count()];
    for (at, row) in training.x.rows().enumerate() {
        row.iter().for_each(|&(column, _)| holders[column as usize] += training.tally(at));
    }
    let total = training.total();
    let contrast = |own: &Tally| {
        let share = |part: f64, whole: f64| ((part + 1.0) / (whole + 2.0)).ln();
        (share(own.positive, total.positive) - share(own.negative, total.negative)).abs().sqrt()
    };
    let factors = Vec::from_iter(holders.iter().map(contrast));
    let x = scaled(training.x, &factors);
    let mut plane = logistic::solve(&Training { x: &x, ..*training }, ridge);
    plane.scale(&factors);
    plane
}

/// A row's site, or group of sites, and its class.
fn kind(training: &Training, row: usize) -> (usize, bool) {
    (training.groups.map_or(row, |groups| groups[row]), training.y[row])
}

fn kind_sizes(training: &Training) -> BTreeMap<(usize, bool), usize> {
    let mut sizes = BTreeMap::new();
    (0..training.len()).for_each(|row| *sizes.entry(kind(training, row)).or_default() += 1);
    sizes
}

fn is_scarce(training: &Training) -> bool {
    let sizes = kind_sizes(training).into_iter();
    let counted =
        sizes.map(|((_, label), size)| Tally::of(label, size.min(LABELS_OF_A_SITE) as f64));
    counted.sum::<Tally>().minority() <= SCARCE_LABELS as f64
}

/// Pages of one site and class are near-duplicates, so n of them weigh as √n. With `by_class`,
/// both classes weigh the same: among scarce labels, their shares only tell what was picked for labelling.
fn evened_weights(training: &Training, by_class: bool) -> Vec<f64> {
    let sizes = kind_sizes(training);
    let evened = |row| training.weight(row) / (sizes[&kind(training, row)] as f64).sqrt();
    let mut weights: Vec<_> = (0..training.len()).map(evened).collect();
    if by_class {
        let classes: Tally = training.y.iter().zip(&weights).map(|(&y, &w)| Tally::of(y, w)).sum();
        for (weight, &label) in weights.iter_mut().zip(training.y) {
            *weight /= if label { classes.positive } else { classes.negative };
        }
    }
    let scale = training.total().weight() / weights.iter().sum::<f64>();
    weights.into_iter().map(|weight| scale * weight).collect()
}

fn columns_of(x: &Matrix, view: &View) -> Matrix {
    let rows = x.rows().map(|row| {
        let inside = row.iter().filter(|(column, _)| view.columns.contains(column));
        inside.map(|&(column, value)| (column - view.columns.start, value)).collect::<Vec<_>>()
    });
    Matrix::from_rows(view.columns.len(), rows)
}

/// Logistic regression on the views' scores, by coordinate descent.
/// `truth` has each scored row's label and weight.
fn mix(scores: &[Vec<f64>], truth: &[(bool, f64)], prior: &Prior) -> Plane {
    let ones = vec![1.0; truth.len()];
    let mut mix = Plane::flat(0.0, scores.len());
    let mut log_odds = vec![0.0; truth.len()];
    for _ in 0..500 {
        let mut step = |value: &mut f64, inputs: &[f64], prior: &Prior| {
            let (mut slope, mut curve) = (prior.firmness * (*value - prior.usual), prior.firmness);
            for ((input, &sum), &(label, weight)) in inputs.iter().zip(&log_odds).zip(truth) {
                slope += weight * input * (sigmoid(sum) - f64::from(label));
                // Jaakkola and Jordan's bound on the curvature: no step can raise the loss.
                let size = f64::abs(sum).max(1e-6);
                curve += weight * input * input * (size / 2.0).tanh() / (2.0 * size);
            }
            let change = (*value - slope / curve).max(prior.least) - *value;
            *value += change;
            log_odds.iter_mut().zip(inputs).for_each(|(sum, input)| *sum += change * input);
            change.abs()
        };
        let mut moved = step(&mut mix.bias, &ones, &BIAS);
        for (weight, scores) in mix.weights.iter_mut().zip(scores) {
            moved += step(weight, scores, prior);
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
        let mut rng = garimpo_base::seed::rng(1, "blend");
        let truth: Vec<_> = (0..4_000).map(|row| (row % 2 == 0, 1.0)).collect();
        let mut view = |signal: f64| -> Vec<f64> {
            // A sum of twelve uniform draws is close to a standard normal one.
            let mut noise = || (0..12).map(|_| rng.gen_range(-0.5..0.5)).sum::<f64>();
            truth.iter().map(|row| if row.0 { signal } else { -signal } + noise()).collect()
        };
        let mix = mix(&[view(1.0), view(-1.0)], &truth, &SLOPE);
        // For unit normals at ±1, the true log-odds are twice the score.
        assert!((mix.weights[0] - 2.0).abs() < 0.3 && mix.bias.abs() < 0.2, "{mix:?}");
        assert_eq!(mix.weights[1], 0.0);
    }

    #[test]
    fn with_one_site_every_view_keeps_its_usual_weight() {
        assert_eq!(mix(&[vec![], vec![]], &[], &SHARE).weights, [0.5; 2]);
    }
}
