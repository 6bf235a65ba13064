//! Simple Logistic (Landwehr, Hall and Frank): LogitBoost, where each round adds a line fitted to
//! one feature. Validation picks the number of rounds, and so how many features are used.

use std::array::from_fn;

use rayon::prelude::*;

use super::calibration::sigmoid;
use super::folds::{InnerFold, inner_folds};
use super::linear::Plane;
use super::scorer::Form;
use super::settings::Settings;
use super::training::Training;
use crate::features::{Matrix, Row};

const FOLDS: usize = 5;
const MAX_ROUNDS: usize = 500;
/// Validation stops after this many rounds without a new best.
const PATIENCE: usize = 50;
/// For a training set with too few groups to validate on.
const UNVALIDATED_ROUNDS: usize = 20;
/// Caps the pull of an example that the model gets badly wrong.
const LARGEST_RESPONSE: f64 = 3.0;
/// Columns that a thread takes at a time.
const BATCH: usize = 1024;

pub(super) fn fit(settings: &Settings, training: &Training) -> Form {
    let most = settings.max_rounds.unwrap_or(MAX_ROUNDS);
    let folds = inner_folds(training.y, training.groups, FOLDS, settings.seed);
    let lines = match settings.rounds.or(folds.is_empty().then_some(UNVALIDATED_ROUNDS.min(most))) {
        Some(rounds) => {
            let mut booster = Booster::<1>::new(training, &[]);
            (0..rounds).map(|_| booster.round()).collect()
        }
        None => validated_lines(training, &folds, most),
    };
    let mut plane = Plane::flat(0.0, training.x.column_count());
    for line in lines {
        plane.bias += line.intercept;
        if let Some(column) = line.column {
            plane.weights[column] += line.slope;
        }
    }
    Form::Linear(plane.finish())
}

/// The whole set's lines, up to the round with the fewest held-out errors.
fn validated_lines(training: &Training, folds: &[InnerFold], most: usize) -> Vec<Line> {
    let mut booster = Booster::<{ FOLDS + 1 }>::new(training, folds);
    let (mut lines, mut best_count, mut fewest) = (Vec::new(), 0, f64::MAX);
    while lines.len() < most.min(best_count + PATIENCE) {
        lines.push(booster.round());
        let held_out = (1..)
            .zip(folds)
            .flat_map(|(model, fold)| fold.test.iter().map(move |&row| (model, row)));
        let errors: f64 = held_out
            .filter(|&(model, row)| (booster.scores[row][model] >= 0.0) != training.y[row])
            .map(|(_, row)| training.weight(row))
            .sum();
        if errors < fewest {
            (best_count, fewest) = (lines.len(), errors);
        }
    }
    lines.truncate(best_count);
    lines
}

#[derive(Debug, Clone, Copy, Default)]
struct Line {
    /// None when no feature helps, and the line is level.
    column: Option<usize>,
    slope: f64,
    intercept: f64,
    /// The fall in weighted squared error.
    gain: f64,
}

/// Boosts `N` models in step, so that one pass over the non-zeros serves them all.
/// Model 0 sees every row, and each of the others holds out one fold.
struct Booster<'a, const N: usize> {
    y: &'a [bool],
    columns: Matrix,
    /// By row and model. A held-out row has weight 0.
    weights: Vec<[f64; N]>,
    scores: Vec<[f64; N]>,
}

/// A row's part in one round's least squares.
struct Pull<const N: usize> {
    weight: [f64; N],
    /// Weight × the response's distance from its mean.
    response: [f64; N],
}

impl<'a, const N: usize> Booster<'a, N> {
    fn new(training: &Training<'a>, folds: &[InnerFold]) -> Self {
        let mut weights: Vec<_> =
            (0..training.len()).map(|row| [training.weight(row); N]).collect();
        for (model, fold) in (1..).zip(folds) {
            fold.test.iter().for_each(|&row| weights[row][model] = 0.0);
        }
        let scores = vec![[0.0; N]; training.len()];
        Self { y: training.y, columns: training.x.transpose(), weights, scores }
    }

    /// Adds a line to every model, and gives that of model 0.
    fn round(&mut self) -> Line {
        let mut pulls: Vec<Pull<N>> = (0..self.y.len()).map(|row| self.pull(row)).collect();
        let totals: [f64; N] = from_fn(|m| pulls.iter().map(|pull| pull.weight[m]).sum());
        let means: [f64; N] =
            from_fn(|m| pulls.iter().map(|pull| pull.response[m]).sum::<f64>() / totals[m]);
        for pull in &mut pulls {
            pull.response = from_fn(|m| pull.response[m] - pull.weight[m] * means[m]);
        }
        let columns = self.columns.row_count();
        let best_in_batch = |batch: usize| {
            let mut best = [Line::default(); N];
            for column in batch * BATCH..columns.min((batch + 1) * BATCH) {
                improve(&mut best, column, self.columns.row(column), &pulls, &totals);
            }
            best
        };
        // The earlier column wins a tie, however the batches are shared among threads.
        let lines = (0..columns.div_ceil(BATCH)).into_par_iter().map(best_in_batch).reduce(
            || [Line::default(); N],
            |a, b| from_fn(|m| if b[m].gain > a[m].gain { b[m] } else { a[m] }),
        );
        let lines: [Line; N] =
            from_fn(|m| Line { intercept: lines[m].intercept + means[m], ..lines[m] });
        for (model, line) in lines.iter().enumerate() {
            self.scores.iter_mut().for_each(|scores| scores[model] += line.intercept);
            for &(row, value) in line.column.map_or(&[][..], |column| self.columns.row(column)) {
                self.scores[row as usize][model] += line.slope * f64::from(value);
            }
        }
        lines[0]
    }

    fn pull(&self, row: usize) -> Pull<N> {
        let sign = if self.y[row] { 1.0 } else { -1.0 };
        // The probability given to the wrong class. The working response is 1 / (1 - miss).
        let miss = self.scores[row].map(|score| sigmoid(-sign * score).max(1e-50));
        let weights = self.weights[row];
        Pull {
            weight: from_fn(|m| weights[m] * miss[m] * (1.0 - miss[m]).max(1.0 / LARGEST_RESPONSE)),
            response: from_fn(|m| weights[m] * miss[m] * sign),
        }
    }
}

/// Fits each model's centred response to one column, and keeps the lines that beat `best`.
fn improve<const N: usize>(
    best: &mut [Line; N],
    column: usize,
    cells: &Row,
    pulls: &[Pull<N>],
    totals: &[f64; N],
) {
    let (mut sums, mut squares, mut products) = ([0.0; N], [0.0; N], [0.0; N]);
    for &(row, value) in cells {
        let (pull, value) = (&pulls[row as usize], f64::from(value));
        for m in 0..N {
            let weighted = pull.weight[m] * value;
            sums[m] += weighted;
            squares[m] += weighted * value;
            products[m] += pull.response[m] * value;
        }
    }
    for m in 0..N {
        // Both sides are multiplied by the total, to spare a division for each column.
        let variation = squares[m] * totals[m] - sums[m] * sums[m];
        let is_better = products[m] * products[m] * totals[m] > best[m].gain * variation;
        // What is left of a constant column is rounding.
        if is_better && variation > 1e-12 * sums[m] * sums[m] {
            let (mean, slope) = (sums[m] / totals[m], products[m] * totals[m] / variation);
            let gain = slope * products[m];
            best[m] = Line { column: Some(column), slope, intercept: -slope * mean, gain };
        }
    }
}
