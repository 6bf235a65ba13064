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

    /// The share of the sample's ties that stay within a group, less the share that chance would
    /// give groups of these sizes. `labels` are below `count`.
    pub fn modularity(&self, labels: &[usize], count: usize) -> f64 {
        let (mut within, mut ends) = (0.0, vec![0.0; count]);
        for (neighbours, &label) in self.neighbours[..self.sample].iter().zip(labels) {
            for &(neighbour, cosine) in neighbours {
                let weight = f64::from(cosine);
                within += if labels[neighbour] == label { 2.0 * weight } else { 0.0 };
                ends[label] += weight;
                ends[labels[neighbour]] += weight;
            }
        }
        let all: f64 = ends.iter().sum();
        let by_chance = || ends.iter().map(|end| (end / all).powi(2)).sum::<f64>();
        if all > 0.0 { within / all - by_chance() } else { 0.0 }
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
