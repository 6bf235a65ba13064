//! CART: an unpruned Gini tree on the features of highest information gain.

use garimpo_base::Result;
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_trees::DecisionTree;
use ndarray::{Array2, ShapeBuilder};

use super::dense::choose_solver;
use super::growth::{Cut, Sample, Sorted, Test};
use super::scorer::Form;
use super::settings::{Settings, Solver};
use super::training::{Tally, Training};
use super::tree::{midpoint, round_down};

const BEST_FEATURES: usize = 100;
const MIN_LEAF: usize = 2;
const LEAST_DECREASE: f64 = 1e-5;
const LINFA_CELLS: usize = 100_000;

pub(super) fn fit(settings: &Settings, training: &Training) -> Result<(Form, Solver)> {
    let features = settings.best_features.unwrap_or(BEST_FEATURES).min(training.x.column_count());
    let cells = training.len() * features;
    let solver = choose_solver(settings, training, cells, cells <= LINFA_CELLS)?;
    let min_leaf = settings.min_leaf.unwrap_or(MIN_LEAF) as f64;
    let root = Sorted::new(training).keep_best(features).grow(settings, |sample| match solver {
        Solver::Linfa => choose_with_linfa(sample, training.y, min_leaf),
        _ => choose(sample, min_leaf),
    });
    Ok((Form::Trees(vec![root.finish()]), solver))
}

/// linfa fits each node as a tree of one split. Left to grow a whole tree, it merges tied leaves
/// in hash order, and below the root it skips most cuts that follow a run of equal values.
fn choose_with_linfa(sample: &Sample, y: &[bool], min_leaf: f64) -> Option<Test> {
    let columns: Vec<_> = sample.columns().collect();
    let mut records = Array2::zeros((sample.rows.len(), columns.len()).f());
    for (index, cells) in columns.iter().enumerate() {
        for cell in *cells {
            let place = sample.rows.partition_point(|&row| row < cell.row);
            records[(place, index)] = f64::from(cell.value);
        }
    }
    let labels = sample.rows.iter().map(|&row| y[row as usize]).collect();
    let stump = DecisionTree::params()
        .max_depth(Some(1))
        .min_weight_leaf(min_leaf as f32)
        .min_impurity_decrease(LEAST_DECREASE)
        .fit(&Dataset::new(records, labels))
        .expect("linfa refuses only a least decrease of zero");
    // The root keeps its split even when its two leaves were merged.
    let (index, threshold, decrease) = stump.root_node().split();
    (decrease > 0.0)
        .then(|| Test { column: columns[index][0].column, threshold: round_down(threshold) })
}

fn choose(sample: &Sample, min_leaf: f64) -> Option<Test> {
    let mut best: Option<(f32, Test)> = None;
    for cells in sample.columns() {
        sample.cuts(cells, min_leaf, |cut| {
            let impurity = impurity_after(&cut, sample.tally);
            if best.is_none_or(|(least, _)| impurity < least) {
                let threshold = midpoint(cut.low, cut.high);
                best = Some((impurity, Test { column: cells[0].column, threshold }));
            }
        });
    }
    let (impurity, test) = best?;
    (f64::from(gini(sample.tally)) - f64::from(impurity) >= LEAST_DECREASE).then_some(test)
}

/// In single precision, as in linfa, so that equally good cuts tie the same way in both solvers.
fn impurity_after(cut: &Cut, whole: Tally) -> f32 {
    let share_above = cut.above.weight() as f32 / whole.weight() as f32;
    share_above * gini(cut.above) + (1.0 - share_above) * gini(cut.below)
}

fn gini(tally: Tally) -> f32 {
    let share = |part: f64| part as f32 / tally.weight() as f32;
    let (yes, no) = (share(tally.positive), share(tally.negative));
    1.0 - (yes * yes + no * no)
}
