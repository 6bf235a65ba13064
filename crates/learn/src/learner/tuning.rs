//! Chooses a learner's options by validation inside its training side.

use garimpo_base::{Error, Result};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::folds::{InnerFold, inner_folds};
use super::{Learner, Settings, Training, fit_with_views};
use crate::features::View;

const FOLDS: usize = 3;
const MOST_CANDIDATES: usize = 500;

/// By option, the values to try. Every combination is tried, and the earliest of equals wins.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Grid(Map<String, Value>);

impl Grid {
    /// Around the learner's defaults, which come first. An option that `settings` has stays as it is.
    pub fn usual(settings: &Settings) -> Self {
        let grid = match settings.learner {
            Learner::NaiveBayes => json!({"smoothing": [1.0, 0.3, 0.1, 0.01, 3.0]}),
            Learner::GaussianNb => json!({"spread": [1.0 / 6.0, 0.5, 1.5, 5.0, 15.0]}),
            Learner::C45 => json!({"confidence": [0.25, 0.05], "min_leaf": [2, 5, 15]}),
            Learner::Cart => json!({"min_leaf": [2, 5, 15], "best_features": [100, 20, 500]}),
            Learner::Logistic => json!({"ridge": [1.0, 0.1, 10.0, 0.01, 100.0, 1000.0]}),
            Learner::Svm => json!({"cost": [1.0, 0.1, 0.01, 0.001, 10.0]}),
            Learner::Forest => json!({"min_leaf": [2, 5], "best_features": [1000, 200]}),
            // These validate their rounds and their weights in every fit.
            Learner::SimpleLogistic | Learner::Blend => json!({}),
        };
        let (mut grid, given) = (grid.as_object().cloned().unwrap_or_default(), json!(settings));
        grid.retain(|option, _| given.get(option).is_none());
        Self(grid)
    }

    /// Refuses a grid that has an option or a value that the learner cannot take.
    pub fn of(settings: &Settings, options: Map<String, Value>) -> Result<Self> {
        let grid = Self(options);
        grid.candidates(settings).map(|_| grid.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn candidates(&self, settings: &Settings) -> Result<Vec<Settings>> {
        let mut all = vec![json!(settings)];
        for (option, values) in &self.0 {
            let values = values.as_array().filter(|values| !values.is_empty());
            let values = values.filter(|_| !["learner", "seed"].contains(&option.as_str()));
            let Some(values) = values else {
                let problem = "must be an option with a list of values, such as ridge = [0.1, 1]";
                return Err(Error::input(format!("the grid's `{option}` {problem}")));
            };
            if all.len() * values.len() > MOST_CANDIDATES {
                let problem = format!("has over {MOST_CANDIDATES} combinations; try fewer values");
                return Err(Error::input(format!("the grid {problem}")));
            }
            let with = |mut candidate: Value, value: &Value| {
                candidate[option] = value.clone();
                candidate
            };
            let each =
                all.iter().flat_map(|own| values.iter().map(|value| with(own.clone(), value)));
            all = each.collect();
        }
        let read = |candidate| {
            let settings = serde_json::from_value::<Settings>(candidate)
                .map_err(|error| Error::input(format!("the grid: {error}")))?;
            settings.check().map(|()| settings)
        };
        all.into_iter().map(read).collect()
    }

    /// The candidate with the highest F1 over folds that part no group.
    pub fn choose(
        &self,
        settings: &Settings,
        training: &Training,
        views: &[View],
    ) -> Result<Settings> {
        if self.is_empty() {
            return Ok(settings.clone());
        }
        let folds = inner_folds(training.y, training.groups, FOLDS, settings.seed);
        if folds.len() < 2 {
            return Err(Error::input(
                "tuning needs each class on two training sites or more; add sites, or do not tune",
            ));
        }
        let candidates = self.candidates(settings)?;
        let scores = candidates.par_iter().map(|each| validated_f1(each, training, views, &folds));
        let scored = scores.collect::<Result<Vec<_>>>()?.into_iter().zip(candidates);
        Ok(scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).expect("a candidate").1)
    }

    /// What `chosen` has for this grid's options.
    pub fn values_in(&self, chosen: &Settings) -> Map<String, Value> {
        let chosen = json!(chosen);
        self.0.keys().map(|option| (option.clone(), chosen[option].clone())).collect()
    }
}

fn validated_f1(
    settings: &Settings,
    training: &Training,
    views: &[View],
    folds: &[InnerFold],
) -> Result<f64> {
    let (mut hits, mut mistakes) = (0, 0);
    for fold in folds {
        let scorer =
            training.with_rows(&fold.train, |part| fit_with_views(settings, part, views))?;
        for &row in &fold.test {
            let guess = scorer.log_odds(training.x.row(row)) >= 0.0;
            hits += u32::from(guess && training.y[row]);
            mistakes += u32::from(guess != training.y[row]);
        }
    }
    Ok(f64::from(2 * hits) / f64::from(2 * hits + mistakes).max(1.0))
}
