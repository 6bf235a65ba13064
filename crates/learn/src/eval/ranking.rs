//! Features in order of information gain.

use garimpo_base::Result;

use crate::features::{FeatureSettings, Matrix, Task, information_gain, rank};
use crate::model::{Example, Prepared};

/// A feature, and how well it tells entities from others.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Ranked {
    /// The feature's name.
    pub name: String,
    /// Its information gain, in bits.
    pub gain: f64,
    /// Its mean value among entities.
    pub entity_mean: f64,
    /// Its mean value among the others.
    pub other_mean: f64,
}

/// The best first: the order that `--top-features` keeps.
pub fn of_matrix(names: &[String], x: &Matrix, y: &[bool]) -> Vec<Ranked> {
    let gains = information_gain(x, y);
    let mut sums = vec![[0.0; 2]; names.len()];
    for (row, &label) in x.rows().zip(y) {
        for &(column, value) in row {
            sums[column as usize][usize::from(label)] += f64::from(value);
        }
    }
    let entities = y.iter().filter(|label| **label).count();
    let ranked = |column: usize| Ranked {
        name: names[column].clone(),
        gain: gains[column],
        entity_mean: sums[column][1] / entities as f64,
        other_mean: sums[column][0] / (y.len() - entities) as f64,
    };
    rank(&gains).into_iter().map(ranked).collect()
}

pub fn of_examples(
    task: Task,
    examples: &[&Example],
    settings: &FeatureSettings,
) -> Result<Vec<Ranked>> {
    let Prepared { vocabulary, matrix, labels, .. } =
        Prepared::new(task, examples, settings, None)?;
    Ok(of_matrix(vocabulary.names(), &matrix, &labels))
}
