//! The classifiers that a study compares, and running them all through its trials.

use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Error, Progress, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::comparison::{Choice, Contender, Size};
use super::metrics::Answer;
use super::trials::Trial;
use crate::features::{FeatureSet, FeatureSettings, Matrix, Row};
use crate::learner as learn;
use crate::learner::Grid;
use crate::model::Guess;

/// Trials run side by side only while their training sides hold this many rows in all, which
/// bounds the memory of their matrices.
const ROWS_AT_ONCE: usize = 36_000;

/// One way to make features, and the learners that share its matrix.
#[derive(Debug, Clone, Serialize)]
pub struct Team {
    pub name: String,
    #[serde(flatten)]
    pub features: FeatureSettings,
    pub top_features: Option<usize>,
    pub anchors: Anchors,
    pub learners: Vec<Member>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Member {
    pub name: String,
    #[serde(flatten)]
    pub settings: learn::Settings,
    #[serde(skip_serializing_if = "Grid::is_empty")]
    pub grid: Grid,
    #[serde(skip)]
    pub published: Option<[f64; 3]>,
}

/// Where the link task reads the corpus's anchors. Elsewhere the page's title stands in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Anchors {
    #[default]
    Always,
    /// What a crawler meets with a classifier that was trained on titles.
    InTest,
    Never,
}

impl Team {
    pub fn new(set: FeatureSet, learners: Vec<Member>) -> Self {
        let features = FeatureSettings::new(set);
        Self {
            name: set.to_string(),
            features,
            top_features: None,
            anchors: Anchors::Always,
            learners,
        }
    }
}

impl From<learn::Settings> for Member {
    fn from(settings: learn::Settings) -> Self {
        Self {
            name: settings.learner.to_string(),
            settings,
            grid: Grid::default(),
            published: None,
        }
    }
}

/// A trial's test side as a matrix, with the case and label of each row.
pub struct TestSide {
    pub matrix: Matrix,
    pub cases: Vec<(usize, bool)>,
}

/// A learner's answers in one trial, and the settings that gave them.
pub struct Round {
    pub answers: Vec<Answer>,
    pub size: Size,
    pub settings: learn::Settings,
}

impl TestSide {
    /// For the first fold of the first repeat.
    pub fn answer(
        &self,
        settings: &learn::Settings,
        leaves: Option<usize>,
        guess: impl Fn(&Row) -> Guess,
    ) -> Round {
        let answers = self.matrix.rows().zip(&self.cases).map(|(row, &(case, label))| {
            let Guess { probability, class } = guess(row);
            Answer { case, repeat: 0, fold: 0, label, guess: class == 0, class, probability }
        });
        let size = Size { features: self.matrix.column_count(), leaves };
        Round { answers: answers.collect(), size, settings: settings.clone() }
    }
}

/// Every learner of every team in every trial. `prepare` runs once for a team and trial, and
/// `fit` once for each of its learners. The result does not depend on the number of threads.
pub fn compete<Shared: Sync>(
    teams: &[Team],
    trials: &[Trial],
    progress: &Progress,
    prepare: impl Fn(&Team, &Trial) -> Result<Shared> + Sync,
    fit: impl Fn(&Shared, &learn::Settings, &Grid) -> Result<Round> + Sync,
) -> Result<Vec<Contender>> {
    let total = trials.len() * teams.iter().map(|team| team.learners.len()).sum::<usize>();
    let done = AtomicUsize::new(0);
    let play = |&(team, trial): &(usize, &Trial)| -> Result<Vec<Round>> {
        progress.check()?;
        let team = &teams[team];
        let shared = prepare(team, trial).map_err(|error| {
            Error::input(format!("{} features, in one of the folds: {error}", team.name))
        })?;
        let fit_one = |member: &Member| {
            progress.check()?;
            let round = fit(
                &shared,
                &learn::Settings { seed: trial.seed, ..member.settings.clone() },
                &member.grid,
            );
            progress.step("fitting", done.fetch_add(1, Ordering::Relaxed) + 1, total)?;
            round.map_err(|error| {
                Error::input(format!("{} on {} features: {error}", member.name, team.name))
            })
        };
        let rounds: Vec<_> = team.learners.par_iter().with_max_len(1).map(fit_one).collect();
        rounds.into_iter().collect()
    };

    let enter = |team: &Team| {
        let contender = |member: &Member| Contender {
            features: team.name.clone(),
            learner: member.name.clone(),
            published: member.published,
            ..Contender::default()
        };
        team.learners.iter().map(contender).collect()
    };
    let mut contenders: Vec<Vec<_>> = teams.iter().map(enter).collect();
    let jobs: Vec<_> =
        (0..teams.len()).flat_map(|team| trials.iter().map(move |trial| (team, trial))).collect();
    let rows = trials.iter().map(|trial| trial.fold.train.len()).max().unwrap_or(0);
    for batch in jobs.chunks((ROWS_AT_ONCE / rows.max(1)).max(1)) {
        let played: Vec<_> = batch.par_iter().with_max_len(1).map(play).collect();
        for (&(team, trial), rounds) in batch.iter().zip(played) {
            let (repeat, fold) = (trial.repeat, trial.number);
            let entrants = contenders[team].iter_mut().zip(&teams[team].learners);
            for ((contender, Member { grid, .. }), round) in entrants.zip(rounds?) {
                let answers = round.answers.into_iter();
                contender.answers.extend(answers.map(|answer| Answer { repeat, fold, ..answer }));
                contender.sizes.push(round.size);
                if !grid.is_empty() {
                    let options = grid.values_in(&round.settings);
                    contender.choices.push(Choice { repeat, fold, options });
                }
            }
        }
    }
    Ok(contenders.into_iter().flatten().collect())
}

/// A rule that learns nothing, put to the cases that `like` answered. What it does not take for an
/// entity is of the class `other`.
pub fn baseline(
    name: &str,
    like: &Contender,
    other: usize,
    rule: impl Fn(usize) -> bool,
) -> Contender {
    let answer = |asked: &Answer| {
        let guess = rule(asked.case);
        Answer {
            guess,
            class: if guess { 0 } else { other },
            probability: f64::from(guess),
            ..*asked
        }
    };
    Contender {
        features: "baseline".to_owned(),
        learner: name.to_owned(),
        answers: like.answers.iter().map(answer).collect(),
        ..Contender::default()
    }
}
