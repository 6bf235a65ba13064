//! k-means, and the choice of k.

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict, Transformer};
use linfa_clustering::KMeans;
use ndarray::{Array1, Array2, ArrayView2, s};

use super::graph::Graph;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::seed;

const COUNTS: [usize; 18] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20, 24, 28, 32];
/// The search ends after this many counts that are no better than an earlier one.
const PATIENCE: usize = 4;
/// Fewer groups are easier to read, so they win if they reach this share of the best modularity.
const NEARLY: f64 = 0.97;
/// Below this modularity the documents are one group.
const MIN_MODULARITY: f64 = 0.1;
const STARTS_OF_A_TRIAL: usize = 6;

/// The number of groups, and the modularity of each number that was tried.
pub fn choose_count(
    points: &Array2<f32>,
    graph: &Graph,
    seed: u64,
    progress: Progress,
) -> Result<(usize, Vec<(usize, f64)>)> {
    let points = points.slice(s![..graph.sample, ..]);
    let (mut trials, mut best, mut misses) = (vec![(1, 0.0)], 0.0, 0);
    for count in COUNTS.into_iter().take_while(|count| count * 2 <= graph.sample) {
        progress("choosing the number of groups", trials.len(), COUNTS.len());
        let labels = k_means(points, graph.sample, count, STARTS_OF_A_TRIAL, seed)?;
        let modularity = graph.modularity(&labels, count);
        trials.push((count, modularity));
        (best, misses) = if modularity > best { (modularity, 0) } else { (best, misses + 1) };
        if misses == PATIENCE {
            break;
        }
    }
    let enough = trials.iter().find(|trial| trial.1 >= f64::max(best * NEARLY, MIN_MODULARITY));
    Ok((enough.map_or(1, |trial| trial.0), trials))
}

/// A label for each point. Each of the `count` groups, which are at most `sample`, gets a point.
pub fn split(points: &Array2<f32>, sample: usize, count: usize, seed: u64) -> Result<Vec<usize>> {
    k_means(points.view(), sample, count, (300 / count).clamp(1, 30), seed)
}

/// Fits the first `sample` points, keeps the best of several starts, and labels them all.
fn k_means(
    points: ArrayView2<f32>,
    sample: usize,
    count: usize,
    starts: usize,
    seed: u64,
) -> Result<Vec<usize>> {
    let model = KMeans::params_with_rng(count, seed::rng(seed, "cluster starts"))
        .n_runs(starts)
        .tolerance(1e-2)
        .max_n_iterations(50)
        .fit(&DatasetBase::from(points.slice(s![..sample, ..])))
        .map_err(|error| Error::Failed(format!("the documents cannot be grouped: {error}")))?;
    let labels: Array1<usize> = model.predict(&points);
    let mut labels = labels.to_vec();
    let mut sizes = vec![0; count];
    labels.iter().for_each(|&label| sizes[label] += 1);
    if !sizes.contains(&0) {
        return Ok(labels);
    }
    // Points that coincide can leave a group empty: it takes the point that fits its own worst.
    let distances = model.transform(&points);
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let spare = (0..labels.len()).filter(|&row| sizes[labels[row]] > 1);
        let row = spare.max_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let row = row.expect("no more groups than points");
        sizes[labels[row]] -= 1;
        (labels[row], sizes[empty]) = (empty, 1);
    }
    Ok(labels)
}
