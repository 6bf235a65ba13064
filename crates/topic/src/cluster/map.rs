//! Places the sample on a plane: neighbours attract and random pairs repel, as in UMAP. The groups
//! play no part, so the map is a check on them.

use garimpo_base::seed;
use ndarray::Array2;
use rand::Rng;

use super::graph::Graph;

const NEIGHBOURS: usize = 10;
const REPULSIONS: usize = 3;
const LONGEST_STEP: f32 = 2.0;

pub fn lay_out(points: &Array2<f32>, graph: &Graph, seed: u64) -> Vec<[f32; 2]> {
    let mut rng = seed::rng(seed, "cluster map");
    // The two main directions give the broad arrangement; the jitter parts points that coincide.
    let mut start = |row, axis| 10.0 * points[[row, axis]] + rng.gen_range(-0.1..0.1);
    let mut places: Vec<_> = (0..graph.sample).map(|row| [start(row, 0), start(row, 1)]).collect();
    let rounds = (150_000 / graph.sample).clamp(50, 150);
    for round in 0..rounds {
        let rate = 1.0 - round as f32 / rounds as f32;
        for (row, neighbours) in graph.neighbours[..graph.sample].iter().enumerate() {
            for &(neighbour, _) in neighbours.iter().take(NEIGHBOURS) {
                push(&mut places, row, neighbour, rate, |square| -0.5 / (1.0 + square));
                for _ in 0..REPULSIONS {
                    let other = rng.gen_range(0..graph.sample as u32) as usize;
                    let force = |square| 1.0 / ((0.01 + square) * (1.0 + square));
                    push(&mut places, row, other, rate, force);
                }
            }
        }
    }
    places
}

/// Moves `row` away from `other` by a force that depends on their squared distance.
fn push(places: &mut [[f32; 2]], row: usize, other: usize, rate: f32, force: fn(f32) -> f32) {
    let gap = [0, 1].map(|axis| places[row][axis] - places[other][axis]);
    let force = force(gap[0] * gap[0] + gap[1] * gap[1]);
    for (place, gap) in places[row].iter_mut().zip(gap) {
        *place += rate * (force * gap).clamp(-LONGEST_STEP, LONGEST_STEP);
    }
}
