//! Grows a binary tree on sparse columns. A level of the tree costs one pass over the non-zeros,
//! since they are sorted once and then only parted.

use super::settings::{DEPTH_LIMIT, Settings};
use super::training::{Tally, Training};
use super::tree::Tree;

/// Closer values count as equal, as they do in Weka and linfa.
const LEAST_GAP: f64 = 1e-5;

#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub column: u32,
    pub row: u32,
    pub value: f32,
}

/// A place to part a column: between the values `low` and `high`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub low: f32,
    pub high: f32,
    pub below: Tally,
    pub above: Tally,
}

/// Rows whose value is at most the threshold go low.
#[derive(Debug, Clone, Copy)]
pub(super) struct Test {
    pub column: u32,
    pub threshold: f32,
}

/// The examples that reach one node.
pub(super) struct Sample<'a> {
    /// In rising order.
    pub rows: &'a [u32],
    pub tally: Tally,
    cells: &'a [Cell],
    tallies: &'a [Tally],
}

impl<'a> Sample<'a> {
    /// The non-zeros of each column that has any, in rising order of value.
    pub fn columns(&self) -> impl Iterator<Item = &'a [Cell]> + use<'a> {
        self.cells.chunk_by(|a, b| a.column == b.column)
    }

    /// Visits, from low to high, every cut that leaves `least` weight on each side.
    pub fn cuts(&self, column: &[Cell], least: f64, mut visit: impl FnMut(Cut)) {
        let tally = |cell: &Cell| self.tallies[cell.row as usize];
        let (mut below, mut low) = (Tally::default(), f32::NAN);
        let mut pass = |high: f32, tally: Tally| {
            if f64::from(high) - f64::from(low) >= LEAST_GAP {
                let above = self.tally - below;
                if below.weight().min(above.weight()) >= least - 1e-6 {
                    visit(Cut { low, high, below, above });
                }
            }
            below += tally;
            low = high;
        };
        let (negatives, positives) = column.split_at(column.partition_point(|c| c.value < 0.0));
        negatives.iter().for_each(|cell| pass(cell.value, tally(cell)));
        if column.len() < self.rows.len() {
            pass(0.0, self.tally - column.iter().map(tally).sum());
        }
        positives.iter().for_each(|cell| pass(cell.value, tally(cell)));
    }
}

/// A tree that can still be pruned.
#[derive(Debug, Default)]
pub(super) struct Node {
    pub tally: Tally,
    /// The examples of a leaf. A node with a fork keeps none itself.
    pub rows: Vec<u32>,
    pub fork: Option<Box<Fork>>,
}

#[derive(Debug)]
pub(super) struct Fork {
    pub test: Test,
    pub low: Node,
    pub high: Node,
}

impl Node {
    /// The fitted tree, with Laplace's correction on each probability.
    pub fn finish(&self) -> Tree {
        let mut tree = Tree::default();
        self.append_to(&mut tree);
        tree
    }

    fn append_to(&self, tree: &mut Tree) {
        let place = tree.push(self.tally.smoothed_share(1.0));
        if let Some(fork) = &self.fork {
            fork.low.append_to(tree);
            tree.branch(place, fork.test.column, fork.test.threshold);
            fork.high.append_to(tree);
        }
    }
}

/// The training set, sorted by column and then by value.
pub(super) struct Sorted {
    rows: Vec<u32>,
    cells: Vec<Cell>,
    tallies: Vec<Tally>,
}

impl Sorted {
    pub fn new(training: &Training) -> Self {
        let mut cells = Vec::with_capacity(training.x.rows().map(<[_]>::len).sum());
        for (column, values) in (0..).zip(training.x.transpose().rows()) {
            let start = cells.len();
            cells.extend(values.iter().map(|&(row, value)| Cell { column, row, value }));
            cells[start..].sort_by(|a, b| a.value.total_cmp(&b.value));
        }
        let tallies = (0..training.len()).map(|row| training.tally(row)).collect();
        Self { rows: (0..training.len() as u32).collect(), cells, tallies }
    }

    pub fn whole(&self) -> Sample<'_> {
        let tally = self.tallies.iter().copied().sum();
        Sample { rows: &self.rows, tally, cells: &self.cells, tallies: &self.tallies }
    }

    /// Keeps the `count` columns whose best cut gains the most information.
    pub fn keep_best(mut self, count: usize) -> Self {
        let whole = self.whole();
        if whole.columns().count() <= count {
            return self;
        }
        let bits_left = |column: &[Cell]| {
            let mut least = f64::MAX;
            whole.cuts(column, 0.0, |cut| least = least.min(cut.below.bits() + cut.above.bits()));
            least
        };
        let mut ranked: Vec<_> = whole.columns().map(|cells| (bits_left(cells), cells)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(count);
        ranked.sort_by_key(|(_, cells)| cells[0].column);
        self.cells = ranked.iter().flat_map(|(_, cells)| *cells).copied().collect();
        self
    }

    /// Parts each impure node by the test that `choose` gives, until it gives none.
    pub fn grow(
        mut self,
        settings: &Settings,
        choose: impl FnMut(&Sample) -> Option<Test>,
    ) -> Node {
        let mut grower = Grower {
            tallies: &self.tallies,
            choose,
            goes_low: vec![false; self.rows.len()],
            spare: Vec::new(),
        };
        grower.grow(self.rows, &mut self.cells, settings.max_depth.unwrap_or(DEPTH_LIMIT))
    }
}

struct Grower<'a, F> {
    tallies: &'a [Tally],
    choose: F,
    goes_low: Vec<bool>,
    spare: Vec<Cell>,
}

impl<F: FnMut(&Sample) -> Option<Test>> Grower<'_, F> {
    fn grow(&mut self, rows: Vec<u32>, cells: &mut [Cell], levels: usize) -> Node {
        let tally: Tally = rows.iter().map(|&row| self.tallies[row as usize]).sum();
        let sample = Sample { rows: &rows, tally, cells, tallies: self.tallies };
        let worth_trying = levels > 0 && tally.minority() > 0.0;
        let Some(test) = worth_trying.then(|| (self.choose)(&sample)).flatten() else {
            return Node { tally, rows, fork: None };
        };
        rows.iter().for_each(|&row| self.goes_low[row as usize] = 0.0 <= test.threshold);
        let start = cells.partition_point(|cell| cell.column < test.column);
        for cell in cells[start..].iter().take_while(|cell| cell.column == test.column) {
            self.goes_low[cell.row as usize] = cell.value <= test.threshold;
        }
        let (low_rows, high_rows) = rows.into_iter().partition(|&row| self.goes_low[row as usize]);
        let (low_cells, high_cells) = self.part(cells);
        let low = self.grow(low_rows, low_cells, levels - 1);
        let high = self.grow(high_rows, high_cells, levels - 1);
        Node { tally, rows: Vec::new(), fork: Some(Box::new(Fork { test, low, high })) }
    }

    /// Moves the low rows' cells to the front, keeping both sides in order.
    fn part<'c>(&mut self, cells: &'c mut [Cell]) -> (&'c mut [Cell], &'c mut [Cell]) {
        self.spare.clear();
        let mut kept = 0;
        for index in 0..cells.len() {
            let cell = cells[index];
            if self.goes_low[cell.row as usize] {
                cells[kept] = cell;
                kept += 1;
            } else {
                self.spare.push(cell);
            }
        }
        cells[kept..].copy_from_slice(&self.spare);
        cells.split_at_mut(kept)
    }
}
