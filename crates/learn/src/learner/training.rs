//! The examples that a learner is given, and their weight by class.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use garimpo_base::{Error, Result};

use crate::features::Matrix;

#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    pub x: &'a Matrix,
    pub y: &'a [bool],
    /// A row of weight 2 counts as two rows, so keep the mean near 1.
    pub weights: Option<&'a [f64]>,
    /// Rows that inner validation must keep on one side, such as the pages of a site.
    pub groups: Option<&'a [usize]>,
}

impl Training<'_> {
    pub(super) fn len(&self) -> usize {
        self.y.len()
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The label as 1 or -1.
    pub(super) fn sign(&self, row: usize) -> f64 {
        if self.y[row] { 1.0 } else { -1.0 }
    }

    /// The row's weight, under its class.
    pub(super) fn tally(&self, row: usize) -> Tally {
        Tally::of(self.y[row], self.weight(row))
    }

    pub(super) fn total(&self) -> Tally {
        (0..self.len()).map(|row| self.tally(row)).sum()
    }

    /// Lends `work` a copy that has only these rows.
    pub(crate) fn with_rows<T>(&self, rows: &[usize], work: impl FnOnce(&Training) -> T) -> T {
        fn pick<V: Copy>(values: &[V], rows: &[usize]) -> Vec<V> {
            rows.iter().map(|&row| values[row]).collect()
        }
        work(&Training {
            x: &self.x.select_rows(rows),
            y: &pick(self.y, rows),
            weights: self.weights.map(|weights| pick(weights, rows)).as_deref(),
            groups: self.groups.map(|groups| pick(groups, rows)).as_deref(),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let rows = self.x.row_count();
        let lengths = [
            ("labels", Some(self.y.len())),
            ("weights", self.weights.map(<[f64]>::len)),
            ("groups", self.groups.map(<[usize]>::len)),
        ];
        for (what, length) in lengths {
            if let Some(length) = length.filter(|&length| length != rows) {
                return Err(Error::input(format!("there are {rows} examples but {length} {what}")));
            }
        }
        for (index, row) in self.x.rows().enumerate() {
            if let Some((column, value)) = row.iter().find(|(_, value)| !value.is_finite()) {
                return Err(Error::input(format!(
                    "feature {} of training example {} is {value}; every value must be finite",
                    column + 1,
                    index + 1
                )));
            }
            if !(0.0..=1e12).contains(&self.weight(index)) {
                return Err(Error::input(format!(
                    "training example {} has weight {}; a weight must be from 0 to 1e12",
                    index + 1,
                    self.weight(index)
                )));
            }
        }
        let total = self.total();
        let problem = match (total.positive > 0.0, total.negative > 0.0) {
            (true, true) => return Ok(()),
            (true, false) => "every training example is positive",
            (false, true) => "every training example is negative",
            (false, false) => "there are no training examples",
        };
        Err(Error::input(format!("{problem}; a learner needs examples of both classes")))
    }
}

/// The weight of some examples, by class.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Tally {
    pub positive: f64,
    pub negative: f64,
}

impl Tally {
    pub fn of(label: bool, weight: f64) -> Self {
        if label {
            Self { positive: weight, negative: 0.0 }
        } else {
            Self { positive: 0.0, negative: weight }
        }
    }

    pub fn weight(self) -> f64 {
        self.positive + self.negative
    }

    /// The weight that a vote for the majority gets wrong.
    pub fn minority(self) -> f64 {
        self.positive.min(self.negative)
    }

    pub fn log_odds(self) -> f64 {
        self.positive.ln() - self.negative.ln()
    }

    /// The positive share, after `pseudo_count` is added to each class.
    pub fn smoothed_share(self, pseudo_count: f64) -> f64 {
        (self.positive + pseudo_count) / (self.weight() + 2.0 * pseudo_count)
    }

    /// Entropy times weight: the bits that it takes to name every example's class.
    pub fn bits(self) -> f64 {
        if self.minority() <= 0.0 {
            return 0.0;
        }
        let term = |part: f64| part * (self.weight() / part).log2();
        term(self.positive) + term(self.negative)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { positive: self.positive + other.positive, negative: self.negative + other.negative }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Tally {
    type Output = Self;

    /// Rounding must not leave a negative weight.
    fn sub(self, other: Self) -> Self {
        Self {
            positive: (self.positive - other.positive).max(0.0),
            negative: (self.negative - other.negative).max(0.0),
        }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}
