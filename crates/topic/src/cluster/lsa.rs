//! Latent semantic analysis of sparse vectors, by subspace iteration. linfa-reduction's PCA needs
//! the whole matrix dense.

use garimpo_base::seed;
use garimpo_page::text::{Term, Vector};
use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use rand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const ROUNDS: usize = 8;
/// A length below this is rounding error.
const NOTHING: f32 = 1e-4;

/// Columns with their weights.
type Row = Vec<(u32, f32)>;

/// A row of length 1 or 0 for each vector: its place along the directions in which the first
/// `sample` vectors differ most.
pub fn project(vectors: &[Vector], sample: usize, dimensions: usize, seed: u64) -> Array2<f32> {
    let (rows, columns) = shared_terms(vectors, sample);
    let mut rng = seed::rng(seed, "cluster directions");
    let mut directions =
        Array2::from_shape_simple_fn((columns, dimensions), || rng.gen_range(-1.0..1.0));
    for _ in 0..ROUNDS {
        let places = orthonormal(centred_product(&rows[..sample], &directions, sample));
        directions.fill(0.0);
        let sums = directions.as_slice_mut().expect("in row order");
        for (row, place) in rows.iter().zip(places.rows()) {
            let place = place.as_slice().expect("in row order");
            for &(column, weight) in row {
                add(&mut sums[column as usize * dimensions..], weight, place);
            }
        }
    }
    unit_rows(centred_product(&rows, &orthonormal(directions), sample))
}

pub fn unit_rows(mut points: Array2<f32>) -> Array2<f32> {
    for mut row in points.rows_mut() {
        let length = length(row.view());
        row *= if length > NOTHING { length.recip() } else { 0.0 };
    }
    points
}

/// The vectors with only the terms that two of the sample share, and the number of those terms.
fn shared_terms(vectors: &[Vector], sample: usize) -> (Vec<Row>, usize) {
    let mut terms: Vec<Term> =
        vectors[..sample].iter().flat_map(Vector::iter).map(|t| t.0).collect();
    terms.sort_unstable();
    let shared = terms.chunk_by(Term::eq).filter(|same| same.len() > 1);
    let columns: FxHashMap<Term, u32> = shared.map(|same| same[0]).zip(0..).collect();
    let row = |vector: &Vector| {
        let kept: Vector = vector.iter().filter(|(term, _)| columns.contains_key(term)).collect();
        kept.iter().map(|(term, weight)| (columns[&term], weight)).collect()
    };
    (vectors.par_iter().map(row).collect(), columns.len())
}

/// `rows` × `directions`, less the mean of its first `sample` rows.
fn centred_product(rows: &[Row], directions: &Array2<f32>, sample: usize) -> Array2<f32> {
    let width = directions.ncols();
    let directions = directions.as_slice().expect("in row order");
    let mut product = Array2::zeros((rows.len(), width));
    let places = product.as_slice_mut().expect("in row order").par_chunks_mut(width);
    places.zip(rows).for_each(|(place, row)| {
        for &(column, weight) in row {
            add(place, weight, &directions[column as usize * width..]);
        }
    });
    let mean = product.slice(s![..sample, ..]).sum_axis(Axis(0)) / sample as f32;
    product - mean
}

fn add(sums: &mut [f32], weight: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// Gram-Schmidt on the columns. One that the earlier ones already span becomes zero.
fn orthonormal(mut matrix: Array2<f32>) -> Array2<f32> {
    let mut basis: Vec<Array1<f32>> = Vec::new();
    for mut column in matrix.columns_mut() {
        let mut rest = column.to_owned();
        let whole = length(rest.view());
        for earlier in &basis {
            rest.scaled_add(-rest.dot(earlier), earlier);
        }
        let left = length(rest.view());
        rest *= if left > NOTHING * whole.max(1.0) { left.recip() } else { 0.0 };
        column.assign(&rest);
        basis.push(rest);
    }
    matrix
}

fn length(vector: ArrayView1<f32>) -> f32 {
    vector.dot(&vector).sqrt()
}
