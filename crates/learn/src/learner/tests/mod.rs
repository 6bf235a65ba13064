//! Tests of every learner through `fit`, and the small data sets that they share.

mod bad_input;
mod known_answers;
mod properties;

use garimpo_base::seed;
use rand::Rng;

use super::{Learner, Scorer, Settings, Solver, Training, fit};
use crate::features::Matrix;

struct Data {
    x: Matrix,
    y: Vec<bool>,
}

impl Data {
    fn new<R: AsRef<[f32]>>(examples: impl IntoIterator<Item = (R, bool)>) -> Self {
        let (rows, y): (Vec<R>, Vec<bool>) = examples.into_iter().unzip();
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        Self { x: Matrix::from_rows(columns, rows.iter().map(|row| sparse(row.as_ref()))), y }
    }

    /// Log counts of 30 words and two signed measurements, with a tenth of the labels wrong.
    fn random(seed: u64, rows: usize) -> Self {
        let mut rng = seed::rng(seed, "learner tests");
        // Either class may be the larger.
        let positive_share = rng.gen_range(0.3..0.7);
        Self::new((0..rows).map(|_| {
            let label = rng.gen_bool(positive_share);
            let mut row = Vec::new();
            for word in 0..30 {
                let typical = word < 10 && (word % 2 == 0) == label;
                let used = rng.gen_bool(if typical { 0.6 } else { 0.1 });
                row.push(if used { f32::from(rng.gen_range(1u8..4)).ln_1p() } else { 0.0 });
            }
            row.push(rng.gen_range(-1.0..1.0) + f32::from(label));
            row.push(rng.gen_range(-3.0..3.0));
            (row, label ^ rng.gen_bool(0.1))
        }))
    }

    fn training(&self) -> Training<'_> {
        Training { x: &self.x, y: &self.y, weights: None, groups: None }
    }

    fn fit(&self, settings: &Settings) -> Scorer {
        fit(settings, &self.training()).unwrap_or_else(|error| panic!("{settings:?}: {error}"))
    }

    fn correct(&self, scorer: &Scorer) -> usize {
        let rows = self.x.rows().zip(&self.y);
        rows.filter(|&(row, &label)| (scorer.probability(row) >= 0.5) == label).count()
    }

    /// The largest difference between two scorers' probabilities.
    fn gap(&self, a: &Scorer, b: &Scorer) -> f64 {
        self.x.rows().map(|row| (a.probability(row) - b.probability(row)).abs()).fold(0.0, f64::max)
    }
}

fn sparse(values: &[f32]) -> Vec<(u32, f32)> {
    (0..).zip(values.iter().copied()).filter(|cell| cell.1 != 0.0).collect()
}

fn every_learner() -> impl Iterator<Item = Settings> {
    let forest = Settings { trees: Some(30), ..Settings::new(Learner::Forest) };
    Learner::ALL.map(Settings::new).into_iter().chain([forest, Settings::new(Learner::Blend)])
}

fn with_solver(settings: &Settings, solver: Solver) -> Settings {
    Settings { solver, ..settings.clone() }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
