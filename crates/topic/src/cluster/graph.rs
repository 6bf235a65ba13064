//! Each document's nearest neighbours among those of the sample.

use ndarray::{Array2, ArrayView1, s};
use rayon::prelude::*;

use super::lsa::unit_rows;

/// Rows compared with the sample at a time.
const BLOCK: usize = 256;

pub struct Graph {
    /// For each document, rows of the sample with their cosines, which are positive; nearest first.
    pub neighbours: Vec<Vec<(usize, f32)>>,
    /// The sample is this many first rows.
    pub sample: usize,
}

impl Graph {
    pub fn of(points: &Array2<f32>, sample: usize, count: usize) -> Self {
        let block = |start: usize| {
            let rows = points.slice(s![start..points.nrows().min(start + BLOCK), ..]);
            let cosines = rows.dot(&points.slice(s![..sample, ..]).t());
            Vec::from_iter((start..).zip(cosines.rows()).map(|(own, row)| nearest(row, own, count)))
        };
        let starts = (0..points.nrows()).into_par_iter().step_by(BLOCK);
        Self { neighbours: starts.flat_map_iter(block).collect(), sample }
    }

    /// Moves each point to the mean of itself and its neighbours. A document's own words are a
    /// noisy sign of its subject, and those of the documents around it a steadier one.
    pub fn smooth(&self, points: &Array2<f32>) -> Array2<f32> {
        let mut smooth = points.clone();
        for (mut row, neighbours) in smooth.rows_mut().into_iter().zip(&self.neighbours) {
            for &(neighbour, cosine) in neighbours {
                row.scaled_add(cosine, &points.row(neighbour));
            }
        }
        unit_rows(smooth)
    }

    /// `labels` are below `count`.
    pub fn ties(&self, labels: &[usize], count: usize) -> Ties {
        let mut ties = Array2::zeros((count, count));
        for (neighbours, &label) in self.neighbours[..self.sample].iter().zip(labels) {
            for &(neighbour, cosine) in neighbours {
                ties[[label, labels[neighbour]]] += f64::from(cosine);
                ties[[labels[neighbour], label]] += f64::from(cosine);
            }
        }
        Ties(ties)
    }
}

/// The summed cosines of neighbours, for each two groups and within each.
pub struct Ties(Array2<f64>);

impl Ties {
    /// The share of ties within a group, less the share that chance gives groups of these sizes.
    pub fn modularity(&self) -> f64 {
        let all = self.0.sum();
        let by_chance = self.0.rows().into_iter().map(|row| (row.sum() / all).powi(2));
        if all > 0.0 { self.0.diag().sum() / all - by_chance.sum::<f64>() } else { 0.0 }
    }

    /// The ties between the two least distinct groups, as a share of what they would be if one
    /// group had been cut in two at random.
    pub fn blur(&self) -> f64 {
        let pairs = (0..self.0.nrows()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let blur = |(a, b): (usize, usize)| {
            let across = self.0[[a, b]];
            across / (self.0[[a, a]] + across) + across / (self.0[[b, b]] + across)
        };
        pairs.filter(|&(a, b)| self.0[[a, b]] > 0.0).map(blur).fold(0.0, f64::max)
    }
}

fn nearest(cosines: ArrayView1<f32>, own: usize, count: usize) -> Vec<(usize, f32)> {
    let mut found: Vec<_> = cosines.iter().copied().enumerate().collect();
    found.retain(|&(row, cosine)| row != own && cosine > 0.0);
    let nearest_first =
        |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if count < found.len() {
        found.select_nth_unstable_by(count, nearest_first);
    }
    let mut found = found[..count.min(found.len())].to_vec();
    found.sort_unstable_by(nearest_first);
    found
}
