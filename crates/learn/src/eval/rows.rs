//! Testing learners on rows of features that were made elsewhere, as an ARFF file has them.

use garimpo_base::{Progress, Result};
use sha2::{Digest, Sha256};

use super::comparison::{Cases, Contender};
use super::lineup::{self, Team, TestSide};
use super::ranking::{self, Ranked};
use super::trials::Trial;
use crate::corpus::Part;
use crate::corpus::arff::Arff;
use crate::features::{Matrix, View, information_gain, rank};
use crate::learner as learn;
use crate::learner::Training;
use crate::model::Guess;

const THRESHOLD: f64 = 0.5;

pub struct Rows {
    pub arff: Arff,
    pub cases: Cases,
}

struct TrainingSide {
    x: Matrix,
    y: Vec<bool>,
    groups: Option<Vec<usize>>,
}

impl Rows {
    pub fn new(arff: Arff) -> Self {
        let first_test = arff.parts.iter().position(|part| *part == Some(Part::Test)).unwrap_or(0);
        let name = |(row, part): (usize, &Option<Part>)| match part {
            Some(Part::Test) => format!("test row {}", row - first_test + 1),
            _ => format!("row {}", row + 1),
        };
        let names: Vec<_> = arff.parts.iter().enumerate().map(name).collect();
        let cases = match &arff.groups {
            Some(sites) => {
                Cases::with_sites(names, sites.iter().map(|s| &**s), sites.iter().map(|s| &**s))
            }
            None => Cases {
                units: (0..names.len()).collect(),
                paths: names.clone(),
                names,
                ..Cases::default()
            },
        };
        Self { arff, cases }
    }

    /// Each row's group, if the file names sites.
    pub fn groups(&self) -> Option<&[usize]> {
        self.arff.groups.as_ref().map(|_| &*self.cases.units)
    }

    /// SHA-256 of the values, so that it is the same however the file was saved.
    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        for (index, row) in self.arff.x.rows().enumerate() {
            let is_test = self.arff.parts[index] == Some(Part::Test);
            let facts = (row, self.arff.y[index], self.cases.units[index], is_test);
            digest.update(serde_json::to_vec(&facts).expect("plain data"));
        }
        garimpo_base::hex(&digest.finalize())
    }

    fn side(&self, rows: &[usize]) -> TrainingSide {
        TrainingSide {
            x: self.arff.x.select_rows(rows),
            y: rows.iter().map(|&row| self.arff.y[row]).collect(),
            groups: self.groups().map(|groups| rows.iter().map(|&row| groups[row]).collect()),
        }
    }

    pub fn compare(
        &self,
        teams: &[Team],
        trials: &[Trial],
        progress: &Progress,
    ) -> Result<Vec<Contender>> {
        let prepare = |team: &Team, trial: &Trial| {
            let mut training = self.side(&trial.fold.train);
            let mut matrix = self.arff.x.select_rows(&trial.fold.test);
            if let Some(top) = team.top_features {
                let mut kept = rank(&information_gain(&training.x, &training.y));
                kept.truncate(top);
                kept.sort_unstable();
                for x in [&mut training.x, &mut matrix] {
                    *x = x.transpose().select_rows(&kept).transpose();
                }
            }
            let cases = trial.fold.test.iter().map(|&row| (row, self.arff.y[row])).collect();
            Ok((training, TestSide { matrix, cases }))
        };
        lineup::compete(teams, trials, progress, prepare, |(side, test), settings, grid| {
            let TrainingSide { x, y, groups } = side;
            let training = Training { x, y, weights: None, groups: groups.as_deref() };
            let settings = grid.choose(settings, &training, &[View::all_of(x)])?;
            let scorer = learn::fit(&settings, &training)?;
            Ok(test.answer(&settings, scorer.leaves(), |row| {
                let probability = scorer.probability(row);
                Guess::of(probability, probability >= THRESHOLD)
            }))
        })
    }

    /// Over all rows but those of a test file.
    pub fn ranking(&self) -> Vec<Ranked> {
        let rows = (0..self.arff.y.len()).filter(|&row| self.arff.parts[row] != Some(Part::Test));
        let TrainingSide { x, y, .. } = self.side(&rows.collect::<Vec<_>>());
        ranking::of_matrix(&self.arff.names, &x, &y)
    }
}
