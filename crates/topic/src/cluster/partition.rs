//! k-means, and the choice of k.

use garimpo_base::{Error, Progress, Result, seed};
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict, Transformer};
use linfa_clustering::KMeans;
use ndarray::{Array1, Array2, ArrayView2, s};

use super::graph::Graph;

const COUNTS: [usize; 18] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20, 24, 28, 32];
/// The search ends after this many counts that are no better than an earlier one.
const PATIENCE: usize = 4;
/// Fewer groups are easier to read, so they win if they reach this share of the best modularity.
const NEARLY: f64 = 0.97;
/// Modularity likes groups of equal size, and so would cut a large subject in pieces. Such pieces
/// blur into each other by more than this.
const DISTINCT_BLUR: f64 = 0.25;
/// If no count is distinct, the least blurred will do up to here. Past it, all is one group.
const MAX_BLUR: f64 = 0.33;
const STARTS_OF_A_TRIAL: usize = 6;

/// A number of groups that was tried.
#[derive(Debug)]
pub struct Trial {
    pub count: usize,
    pub modularity: f64,
    pub blur: f64,
}

pub fn try_counts(
    points: &Array2<f32>,
    graph: &Graph,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<Trial>> {
    let points = points.slice(s![..graph.sample, ..]);
    let (mut trials, mut best, mut misses) = (Vec::new(), 0.0, 0);
    for count in COUNTS.into_iter().take_while(|count| count * 2 <= graph.sample) {
        progress.step("choosing the number of groups", trials.len(), COUNTS.len())?;
        let labels = k_means(points, graph.sample, count, STARTS_OF_A_TRIAL, seed)?;
        let ties = graph.ties(&labels, count);
        let modularity = ties.modularity();
        trials.push(Trial { count, modularity, blur: ties.blur() });
        (best, misses) = if modularity > best { (modularity, 0) } else { (best, misses + 1) };
        if misses == PATIENCE {
            break;
        }
    }
    Ok(trials)
}

/// The fewest distinct groups that come near the best modularity of distinct groups.
pub fn choose_count(trials: &[Trial]) -> usize {
    let limit = trials.iter().map(|trial| trial.blur).fold(MAX_BLUR, f64::min).max(DISTINCT_BLUR);
    let distinct = || trials.iter().filter(|trial| trial.blur <= limit && trial.modularity > 0.0);
    let best = distinct().map(|trial| trial.modularity).fold(0.0, f64::max);
    distinct().find(|trial| trial.modularity >= best * NEARLY).map_or(1, |trial| trial.count)
}

/// A label for each point. Each of the `count` groups, which are at most `sample`, gets a point.
pub fn split(points: &Array2<f32>, sample: usize, count: usize, seed: u64) -> Result<Vec<usize>> {
    // As many starts as a second or two allows.
    let starts = (300 / count).min(30_000 / sample).clamp(1, 30);
    k_means(points.view(), sample, count, starts, seed)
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
