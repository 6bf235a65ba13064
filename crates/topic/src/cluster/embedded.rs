//! Places documents by an encoder's vectors as well as by their words.

use garimpo_base::{Progress, Result};
use ndarray::{Array2, Axis, concatenate, stack};

use super::lsa::unit_rows;
use crate::embedding::Embedder;

const BATCH: usize = 64;
/// Against 1 for the words.
const WEIGHT: f32 = 0.6;

/// Each of `points` with its text's embedding after it, at length 1.
pub fn beside(
    points: &Array2<f32>,
    texts: &[String],
    embedder: &Embedder,
    progress: &Progress,
) -> Result<Array2<f32>> {
    let mut all = Vec::new();
    for batch in texts.chunks(BATCH) {
        progress.step("embedding", all.len(), texts.len())?;
        all.extend(embedder.embed(batch)?);
    }
    let rows = stack(Axis(0), &Vec::from_iter(all.iter().map(|row| row.view())))
        .expect("vectors of one size");
    // What all the documents have in common tells none apart.
    let own = unit_rows(&rows - rows.sum_axis(Axis(0)) / texts.len() as f32) * WEIGHT;
    let both = concatenate(Axis(1), &[points.view(), own.view()]).expect("a row for each point");
    Ok(unit_rows(both.as_standard_layout().into_owned()))
}
