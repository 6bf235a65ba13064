//! Quinlan's C4.5, release 8, on numeric features. Its margins for ties are those of Weka's J48.

use std::f64::consts::TAU;

use super::growth::{Cell, Cut, Node, Sample, Sorted, Test};
use super::scorer::Form;
use super::settings::Settings;
use super::training::{Tally, Training};
use super::tree::{midpoint, value_in};
use crate::features::Matrix;

const CONFIDENCE: f64 = 0.25;
const MIN_LEAF: usize = 2;
/// A figure must win by this much to displace an earlier one.
const TIE: f64 = 1e-6;
/// A smaller tree is preferred while it is expected to make at most this many more errors.
const PRUNING_MARGIN: f64 = 0.1 + TIE;

pub(super) fn fit(settings: &Settings, training: &Training) -> Form {
    let min_leaf = settings.min_leaf.unwrap_or(MIN_LEAF) as f64;
    let mut root = Sorted::new(training).grow(settings, |sample| choose(sample, min_leaf));
    collapse(&mut root);
    if settings.prune.unwrap_or(true) {
        Pruner::new(training, settings.confidence.unwrap_or(CONFIDENCE)).prune(&mut root);
    }
    lower_thresholds(&mut root, &training.x.transpose());
    Form::Trees(vec![root.finish()])
}

struct Candidate {
    column: u32,
    cut: Cut,
    /// Bits per example.
    gain: f64,
}

/// The best gain ratio among the features of at least average gain.
fn choose(sample: &Sample, min_leaf: f64) -> Option<Test> {
    let weight = sample.tally.weight();
    // Each side of a cut needs a tenth of the mean class's weight, but never more than 25 for that.
    let least = (0.1 * weight / 2.0).min(25.0).max(min_leaf);
    let bits = sample.tally.bits();
    let candidates: Vec<Candidate> =
        sample.columns().filter_map(|cells| best_cut(sample, cells, least, bits)).collect();
    let average = candidates.iter().map(|c| c.gain).sum::<f64>() / candidates.len() as f64;
    let (mut best, mut best_ratio) = (None, 0.0);
    for &Candidate { column, cut, gain } in candidates.iter().filter(|c| c.gain >= average - 1e-3) {
        let sides = Tally { positive: cut.above.weight(), negative: cut.below.weight() };
        let ratio = gain / (sides.bits() / weight);
        if ratio > best_ratio + TIE {
            best = Some(Test { column, threshold: midpoint(cut.low, cut.high) });
            best_ratio = ratio;
        }
    }
    best
}

/// A feature's cut of highest gain, less the bits that it takes to say which cut was chosen.
fn best_cut(sample: &Sample, cells: &[Cell], least: f64, bits: f64) -> Option<Candidate> {
    let weight = sample.tally.weight();
    let (mut best, mut best_gain, mut choices) = (None, 0.0, 0u32);
    sample.cuts(cells, least, |cut| {
        choices += 1;
        let gain = (bits - cut.below.bits() - cut.above.bits()) / weight;
        if gain > best_gain + TIE {
            (best, best_gain) = (Some(cut), gain);
        }
    });
    let cut = best?;
    let gain = best_gain - f64::from(choices).log2() / weight;
    (gain > TIE).then_some(Candidate { column: cells[0].column, cut, gain })
}

/// Removes each subtree that makes no fewer training errors than a leaf, and gives the errors left.
fn collapse(node: &mut Node) -> f64 {
    if let Some(fork) = &mut node.fork {
        let errors = collapse(&mut fork.low) + collapse(&mut fork.high);
        if errors < node.tally.minority() - 1e-3 {
            return errors;
        }
        make_leaf(node);
    }
    node.tally.minority()
}

fn make_leaf(node: &mut Node) {
    node.rows = rows_under(node);
    node.fork = None;
}

fn rows_under(node: &Node) -> Vec<u32> {
    let (mut rows, mut waiting) = (Vec::new(), vec![node]);
    while let Some(node) = waiting.pop() {
        rows.extend(&node.rows);
        waiting.extend(node.fork.iter().flat_map(|fork| [&fork.low, &fork.high]));
    }
    rows
}

/// C4.5's thresholds are values that occur in the training set.
fn lower_thresholds(node: &mut Node, columns: &Matrix) {
    let Some(fork) = &mut node.fork else { return };
    let cells = columns.row(fork.test.column as usize);
    let zero = (cells.len() < columns.column_count()).then_some(0.0);
    let values = cells.iter().map(|cell| cell.1).chain(zero);
    fork.test.threshold =
        values.filter(|&value| value <= fork.test.threshold).fold(f32::MIN, f32::max);
    lower_thresholds(&mut fork.low, columns);
    lower_thresholds(&mut fork.high, columns);
}

/// Error-based pruning, with subtree raising.
struct Pruner<'a> {
    training: &'a Training<'a>,
    confidence: f64,
    /// The normal deviate that is exceeded with that probability.
    z: f64,
}

impl<'a> Pruner<'a> {
    fn new(training: &'a Training<'a>, confidence: f64) -> Self {
        Self { training, confidence, z: normal_deviate(confidence) }
    }

    fn prune(&self, node: &mut Node) {
        if let Some(fork) = &mut node.fork {
            self.prune(&mut fork.low);
            self.prune(&mut fork.high);
            self.simplify(node);
        }
    }

    /// Replaces a node whose branches are already pruned by a leaf, or by its larger branch, if
    /// that is expected to do as well.
    fn simplify(&self, node: &mut Node) {
        let Some(fork) = &mut node.fork else { return };
        let (larger, smaller) = if fork.high.tally.weight() >= fork.low.tally.weight() - TIE {
            (&mut fork.high, &fork.low)
        } else {
            (&mut fork.low, &fork.high)
        };
        let displaced = rows_under(smaller);
        let as_it_is = self.expected_errors(larger, &[]) + self.expected_errors(smaller, &[]);
        let raised = self.expected_errors(larger, &displaced);
        if self.leaf_errors(node.tally) <= as_it_is.min(raised) + PRUNING_MARGIN {
            make_leaf(node);
        } else if raised <= as_it_is + PRUNING_MARGIN {
            *node = std::mem::take(larger);
            self.absorb(node, &displaced);
        }
    }

    /// Sends more rows down a pruned tree, and prunes again where they pass.
    fn absorb(&self, node: &mut Node, rows: &[u32]) {
        if rows.is_empty() {
            return;
        }
        node.tally += self.tally(rows);
        let Some(fork) = &mut node.fork else { return node.rows.extend(rows) };
        let (low, high) = self.part(rows, fork.test);
        self.absorb(&mut fork.low, &low);
        self.absorb(&mut fork.high, &high);
        self.simplify(node);
    }

    /// The errors expected of a subtree if it also had the `extra` rows.
    fn expected_errors(&self, node: &Node, extra: &[u32]) -> f64 {
        let Some(fork) = &node.fork else {
            return self.leaf_errors(node.tally + self.tally(extra));
        };
        let (low, high) = self.part(extra, fork.test);
        self.expected_errors(&fork.low, &low) + self.expected_errors(&fork.high, &high)
    }

    /// The upper confidence limit of a leaf's errors.
    fn leaf_errors(&self, tally: Tally) -> f64 {
        let (n, errors) = (tally.weight(), tally.minority());
        let normal_limit = |errors: f64| {
            if errors + 0.5 >= n {
                return n.max(errors);
            }
            let (rate, z) = ((errors + 0.5) / n, self.z);
            let spread = (rate * (1.0 - rate) / n + z * z / (4.0 * n * n)).sqrt();
            n * (rate + z * z / (2.0 * n) + z * spread) / (1.0 + z * z / n)
        };
        if errors >= 1.0 {
            return normal_limit(errors);
        }
        // The normal approximation fails below one error, but the limit for none is exact.
        let for_none = n * (1.0 - self.confidence.powf(1.0 / n));
        for_none + errors * (normal_limit(1.0) - for_none)
    }

    fn tally(&self, rows: &[u32]) -> Tally {
        rows.iter().map(|&row| self.training.tally(row as usize)).sum()
    }

    fn part(&self, rows: &[u32], test: Test) -> (Vec<u32>, Vec<u32>) {
        let value = |row: u32| value_in(self.training.x.row(row as usize), test.column);
        rows.iter().partition(|&&row| value(row) <= test.threshold)
    }
}

/// The z that a standard normal variable exceeds with probability `tail`, by bisection.
fn normal_deviate(tail: f64) -> f64 {
    let tail_of = |z: f64| {
        let terms = (1..200).scan(z, |term, k| {
            *term *= z * z / f64::from(2 * k + 1);
            Some(*term)
        });
        0.5 - (z + terms.sum::<f64>()) * (-z * z / 2.0).exp() / TAU.sqrt()
    };
    let (mut low, mut high) = (0.0, 6.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        (low, high) = if tail_of(middle) > tail { (middle, high) } else { (low, middle) };
    }
    low
}
