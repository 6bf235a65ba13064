//! A random forest: Gini trees on bootstrap samples, each split chosen among a few features.

use garimpo_base::seed::{self, Rng};
use rand::Rng as _;
use rand::distributions::{Distribution, WeightedIndex};
use rayon::prelude::*;

use super::growth::{Cell, Sorted};
use super::scorer::Form;
use super::settings::Settings;
use super::training::{Tally, Training};
use super::tree::{Tree, midpoint};

const TREES: usize = 200;
const BEST_FEATURES: usize = 1000;
const MIN_LEAF: usize = 2;
/// On sparse words a tree peels off a few rows at a time, and would grow as deep as the set is big.
const MAX_DEPTH: usize = 24;
/// Averaging does most of the smoothing, so a leaf needs far less than in a lone tree.
const PSEUDO_COUNT: f64 = 0.1;
const BINS: usize = u128::BITS as usize;

pub(super) fn fit(settings: &Settings, training: &Training) -> Form {
    let sorted = Sorted::new(training).keep_best(settings.best_features.unwrap_or(BEST_FEATURES));
    let features: Vec<Binned> =
        sorted.whole().columns().map(|cells| Binned::new(cells, training.len())).collect();
    // A weight is a row's chance of being drawn, so only the ratios of the weights matter.
    let chances = WeightedIndex::new((0..training.len()).map(|row| training.weight(row)))
        .expect("the weights were checked");
    let grow_tree = |number: usize| {
        let mut rng = seed::rng(settings.seed, &format!("forest tree {number}"));
        let mut copies = vec![0; training.len()];
        (0..training.len()).for_each(|_| copies[chances.sample(&mut rng)] += 1);
        let mut drawn: Vec<Drawn> = (0..training.len())
            .filter(|&row| copies[row] > 0)
            .map(|row| Drawn { row: row as u32, copies: copies[row], label: training.y[row] })
            .collect();
        let mut grower = Grower {
            features: features.iter().collect(),
            tries: settings.split_features.unwrap_or(features.len().isqrt()),
            min_leaf: settings.min_leaf.unwrap_or(MIN_LEAF) as f64,
            histogram: [[0; 2]; BINS],
            rng,
            tree: Tree::default(),
        };
        grower.grow(&mut drawn, settings.max_depth.unwrap_or(MAX_DEPTH));
        grower.tree
    };
    Form::Trees((0..settings.trees.unwrap_or(TREES)).into_par_iter().map(grow_tree).collect())
}

/// A feature cut into bins of about equal count, so that no node has to sort.
struct Binned {
    column: u32,
    bin_of_row: Vec<u8>,
    /// Each bin's smallest and largest value.
    bounds: Vec<(f32, f32)>,
}

impl Binned {
    fn new(cells: &[Cell], rows: usize) -> Self {
        let mut runs: Vec<(f32, usize)> = cells
            .chunk_by(|a, b| a.value == b.value)
            .map(|run| (run[0].value, run.len()))
            .collect();
        if cells.len() < rows {
            runs.insert(runs.partition_point(|run| run.0 < 0.0), (0.0, rows - cells.len()));
        }
        let mut bounds = Vec::new();
        let (mut rows_left, mut held, mut smallest) = (rows, 0, None);
        for (index, &(value, count)) in runs.iter().enumerate() {
            let (bins_left, first) = (BINS - bounds.len(), *smallest.get_or_insert(value));
            held += count;
            if held * bins_left >= rows_left || runs.len() - index <= bins_left {
                bounds.push((first, value));
                (rows_left, held, smallest) = (rows_left - held, 0, None);
            }
        }
        let bin_of = |value: f32| bounds.partition_point(|bin| bin.1 < value) as u8;
        let mut bin_of_row = vec![bin_of(0.0); rows];
        cells.iter().for_each(|cell| bin_of_row[cell.row as usize] = bin_of(cell.value));
        Self { column: cells[0].column, bin_of_row, bounds }
    }
}

#[derive(Clone, Copy)]
struct Drawn {
    row: u32,
    copies: u32,
    label: bool,
}

struct Split<'a> {
    feature: &'a Binned,
    /// The occupied bins on either side of the cut.
    bins: (usize, usize),
    impurity: f64,
}

struct Grower<'a> {
    features: Vec<&'a Binned>,
    tries: usize,
    min_leaf: f64,
    /// Copies by bin and label. All zero between uses.
    histogram: [[u32; 2]; BINS],
    rng: Rng,
    tree: Tree,
}

impl<'a> Grower<'a> {
    fn grow(&mut self, drawn: &mut [Drawn], levels: usize) {
        let tally: Tally = drawn.iter().map(|row| Tally::of(row.label, row.copies.into())).sum();
        // Three decimals keep the model file small.
        let place = self.tree.push((tally.smoothed_share(PSEUDO_COUNT) * 1e3).round() / 1e3);
        if levels == 0 || tally.minority() == 0.0 || tally.weight() < 2.0 * self.min_leaf {
            return;
        }
        let Some(Split { feature, bins: (low, high), .. }) = self.choose(drawn, tally) else {
            return;
        };
        let mut kept = 0;
        for index in 0..drawn.len() {
            let goes_low = usize::from(feature.bin_of_row[drawn[index].row as usize]) <= low;
            drawn.swap(kept, index);
            kept += usize::from(goes_low);
        }
        self.grow(&mut drawn[..kept], levels - 1);
        let threshold = midpoint(feature.bounds[low].1, feature.bounds[high].0);
        self.tree.branch(place, feature.column, threshold);
        self.grow(&mut drawn[kept..], levels - 1);
    }

    /// Draws `tries` features, and more while none of them can part the rows.
    fn choose(&mut self, drawn: &[Drawn], tally: Tally) -> Option<Split<'a>> {
        let mut best = None;
        for tried in 0..self.features.len() {
            if tried >= self.tries && best.is_some() {
                break;
            }
            let pick = self.rng.gen_range(tried as u32..self.features.len() as u32);
            self.features.swap(tried, pick as usize);
            self.improve(&mut best, self.features[tried], drawn, tally);
        }
        best
    }

    fn improve(
        &mut self,
        best: &mut Option<Split<'a>>,
        feature: &'a Binned,
        drawn: &[Drawn],
        tally: Tally,
    ) {
        let mut occupied = 0u128;
        for row in drawn {
            let bin = usize::from(feature.bin_of_row[row.row as usize]);
            self.histogram[bin][usize::from(row.label)] += row.copies;
            occupied |= 1 << bin;
        }
        let gini = |side: Tally| side.positive * side.negative / side.weight();
        let (mut below, mut previous) = (Tally::default(), 0);
        while occupied != 0 {
            let bin = occupied.trailing_zeros() as usize;
            occupied &= occupied - 1;
            let above = tally - below;
            if below.weight() >= self.min_leaf && above.weight() >= self.min_leaf {
                let impurity = gini(below) + gini(above);
                if best.as_ref().is_none_or(|best| impurity < best.impurity) {
                    *best = Some(Split { feature, bins: (previous, bin), impurity });
                }
            }
            let [negative, positive] = std::mem::take(&mut self.histogram[bin]).map(f64::from);
            below += Tally { positive, negative };
            previous = bin;
        }
    }
}
