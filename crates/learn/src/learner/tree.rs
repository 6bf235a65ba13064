//! A fitted binary tree, stored flat so that reading and walking it need no recursion.

use std::iter::successors;

use serde::{Deserialize, Serialize};

use crate::features::Row;

/// Nodes in preorder: a test's low child is the next node.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree(Vec<Node>);

/// Stored as a bare tuple, since a forest has many thousands.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f32, u32, f32, u32)", into = "(f32, u32, f32, u32)")]
struct Node {
    probability: f32,
    column: u32,
    threshold: f32,
    /// How many nodes further on the child for values over the threshold is; 0 in a leaf.
    /// A walk can therefore only move forward, even in a damaged tree.
    skip: u32,
}

impl From<(f32, u32, f32, u32)> for Node {
    fn from((probability, column, threshold, skip): (f32, u32, f32, u32)) -> Self {
        Self { probability, column, threshold, skip }
    }
}

impl From<Node> for (f32, u32, f32, u32) {
    fn from(node: Node) -> Self {
        (node.probability, node.column, node.threshold, node.skip)
    }
}

impl Tree {
    /// Adds a leaf, and gives its place.
    pub fn push(&mut self, probability: f64) -> usize {
        let probability = (probability as f32).clamp(1e-6, 1.0 - 1e-6);
        self.0.push(Node { probability, column: 0, threshold: 0.0, skip: 0 });
        self.0.len() - 1
    }

    /// Turns the leaf at `place` into a test. Its low subtree must have been pushed, and its high
    /// one comes next.
    pub fn branch(&mut self, place: usize, column: u32, threshold: f32) {
        let skip = (self.0.len() - place) as u32;
        self.0[place] = Node { column, threshold, skip, ..self.0[place] };
    }

    pub fn leaves(&self) -> usize {
        self.0.iter().filter(|node| node.skip == 0).count()
    }

    /// The probability before any test.
    pub fn prior(&self) -> f64 {
        self.0.first().map_or(0.5, |root| root.probability.into())
    }

    pub fn probability(&self, row: &Row) -> f64 {
        self.path(row).last().map_or(0.5, |leaf| leaf.probability.into())
    }

    /// Each column tested on the row's path, with the change of probability that followed.
    pub fn steps(&self, row: &Row) -> impl Iterator<Item = (u32, f64)> {
        self.path(row).zip(self.path(row).skip(1)).map(|(parent, child)| {
            (parent.column, f64::from(child.probability) - f64::from(parent.probability))
        })
    }

    fn path(&self, row: &Row) -> impl Iterator<Item = &Node> {
        let places = successors(Some(0), |&place: &usize| {
            let node = self.0.get(place).filter(|node| node.skip > 0)?;
            let low = value_in(row, node.column) <= node.threshold;
            place.checked_add(if low { 1 } else { node.skip as usize })
        });
        places.map_while(|place| self.0.get(place))
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        // In preorder, the node after a leaf is the latest high child that is still awaited.
        let mut awaited = vec![0];
        for (place, node) in self.0.iter().enumerate() {
            if awaited.pop() != Some(place) || !(node.probability > 0.0 && node.probability < 1.0) {
                return false;
            }
            if node.skip > 0 {
                if node.column as usize >= columns || !node.threshold.is_finite() {
                    return false;
                }
                awaited.extend([place.saturating_add(node.skip as usize), place + 1]);
            }
        }
        awaited.is_empty()
    }
}

pub(super) fn value_in(row: &Row, column: u32) -> f32 {
    row.binary_search_by_key(&column, |cell| cell.0).map_or(0.0, |found| row[found].1)
}

/// The largest single-precision number that is no greater, so that `<=` parts the same values.
pub(super) fn round_down(threshold: f64) -> f32 {
    let nearest = threshold as f32;
    if f64::from(nearest) > threshold { nearest.next_down() } else { nearest }
}

pub(super) fn midpoint(low: f32, high: f32) -> f32 {
    round_down((f64::from(low) + f64::from(high)) / 2.0)
}
