//! Features and a learner, fitted together for one task.

use std::collections::BTreeMap;
use std::sync::Arc;

use garimpo_base::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Example;
use super::classes::Classes;
use crate::features::{
    FeatureSet, FeatureSettings, Matrix, Observation, Row, Task, Vocabulary, information_gain, rank,
};
use crate::learner as learn;
use crate::learner::{Grid, Learner, Scorer, Training};

const THRESHOLD: f64 = 0.5;

/// How to make a classifier.
#[derive(Debug, Clone, Serialize)]
pub struct Recipe {
    pub features: FeatureSettings,
    pub learner: learn::Settings,
    #[serde(skip_serializing_if = "Grid::is_empty")]
    pub grid: Grid,
    /// Keeps only this many features, by information gain on the training side.
    pub top_features: Option<usize>,
}

impl Recipe {
    /// A feature set with the learner that suits it. Those of `classic` are the thesis's choices.
    pub fn best(task: Task, set: FeatureSet) -> Self {
        let learner = match (task, set) {
            (Task::Page, FeatureSet::Rich) => Learner::Blend,
            (Task::Link, FeatureSet::Rich) => Learner::Logistic,
            (Task::Page, _) => Learner::SimpleLogistic,
            (Task::Link, _) => Learner::NaiveBayes,
        };
        let learner = learn::Settings::new(learner);
        Self {
            features: FeatureSettings::new(set),
            learner,
            grid: Grid::default(),
            top_features: None,
        }
    }
}

/// A training side as a matrix, which any number of learners can share.
pub struct Prepared {
    pub vocabulary: Arc<Vocabulary>,
    pub matrix: Matrix,
    pub labels: Vec<bool>,
    groups: Vec<usize>,
    classes: Vec<usize>,
    top_features: Option<usize>,
}

impl Prepared {
    pub fn new(
        task: Task,
        examples: &[&Example],
        settings: &FeatureSettings,
        top_features: Option<usize>,
    ) -> Result<Self> {
        let labels: Vec<_> = examples.iter().map(|example| example.label).collect();
        if let Some(lack) = lack(task, &labels) {
            return Err(Error::input(lack));
        }
        let with_sites: Vec<_> = examples.iter().map(|e| (&e.observation, e.site)).collect();
        let mut vocabulary = Vocabulary::fit(task, settings, &with_sites);
        if vocabulary.names().is_empty() {
            return Err(Error::input(format!(
                "no term of the {task} task is frequent enough to be a feature; \
                 add pages, or lower --min-frequency"
            )));
        }
        let observations: Vec<_> = examples.iter().map(|example| &example.observation).collect();
        let mut matrix = vocabulary.matrix(&observations);
        if let Some(top) = top_features.filter(|top| *top < matrix.column_count()) {
            vocabulary = vocabulary.keep(&rank(&information_gain(&matrix, &labels))[..top]);
            matrix = vocabulary.matrix(&observations);
        }
        let groups = examples.iter().map(|example| example.group).collect();
        let classes = examples.iter().map(|example| example.class).collect();
        Ok(Self { vocabulary: Arc::new(vocabulary), matrix, labels, groups, classes, top_features })
    }

    /// `classes` are those of [`Examples`](super::Examples).
    pub fn fit(
        &self,
        learner: &learn::Settings,
        grid: &Grid,
        classes: &[String],
    ) -> Result<Classifier> {
        let training = Training {
            x: &self.matrix,
            y: &self.labels,
            weights: None,
            groups: Some(&self.groups),
        };
        let views = self.vocabulary.views();
        let learner = grid.choose(learner, &training, views)?;
        let fit_classes = || Classes::fit(classes, &self.classes, &learner, &training, views);
        Ok(Classifier {
            scorer: learn::fit_with_views(&learner, &training, views)?,
            classes: (!classes.is_empty()).then(fit_classes).transpose()?,
            learner,
            top_features: self.top_features,
            threshold: THRESHOLD,
            entities: self.labels.iter().filter(|label| **label).count(),
            examples: self.labels.len(),
            vocabulary: Arc::clone(&self.vocabulary),
        })
    }
}

/// Why nothing can be learnt from these labels, if so.
fn lack(task: Task, labels: &[bool]) -> Option<String> {
    let needed = if task == Task::Page { "a readable page" } else { "a URL" };
    let missing = match (labels.contains(&true), labels.contains(&false)) {
        (true, true) => return None,
        (false, false) => return Some(format!("no row to train on has {needed}")),
        (false, true) => "entities (label 1)",
        (true, false) => "other pages (label 0)",
    };
    Some(format!("the rows to train on that have {needed} are all of one class; add {missing}"))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Classifier {
    pub learner: learn::Settings,
    pub top_features: Option<usize>,
    /// A probability of this or more means an entity.
    pub threshold: f64,
    /// How many examples it was fitted on, and how many of those were entities.
    pub examples: usize,
    pub entities: usize,
    pub vocabulary: Arc<Vocabulary>,
    /// Of the entities against all the rest.
    pub scorer: Scorer,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<Classes>,
}

/// What a classifier says of one case.
#[derive(Debug, Clone, Copy)]
pub struct Guess {
    pub probability: f64,
    /// Its place among the classes, of which 0 is the entities.
    pub class: usize,
}

impl Guess {
    /// Of two classes.
    pub fn of(probability: f64, is_entity: bool) -> Self {
        Self { probability, class: usize::from(!is_entity) }
    }
}

/// A feature that moved a score.
pub struct Reason<'a> {
    pub feature: &'a str,
    /// Its count or measurement; none if the page lacks it and the usual value stood in.
    pub value: Option<f32>,
    /// What it added to the log-odds of an entity.
    pub push: f64,
}

impl Classifier {
    pub fn fit(task: Task, examples: &[&Example], recipe: &Recipe) -> Result<Self> {
        Self::fit_classes(task, examples, recipe, &[])
    }

    pub fn fit_classes(
        task: Task,
        examples: &[&Example],
        recipe: &Recipe,
        classes: &[String],
    ) -> Result<Self> {
        let prepared = Prepared::new(task, examples, &recipe.features, recipe.top_features)?;
        prepared.fit(&recipe.learner, &recipe.grid, classes)
    }

    pub fn guess(&self, row: &Row) -> Guess {
        let probability = self.scorer.probability(row);
        match &self.classes {
            Some(classes) if probability < self.threshold => {
                Guess { probability, class: classes.other(row) }
            }
            _ => Guess::of(probability, probability >= self.threshold),
        }
    }

    /// The entities' first; none if there are only two.
    pub fn class_names(&self) -> &[String] {
        self.classes.as_ref().map_or(&[], |classes| &classes.names)
    }

    pub fn features(&self) -> &FeatureSettings {
        self.vocabulary.settings()
    }

    pub fn probability(&self, seen: &Observation) -> f64 {
        self.scorer.probability(&self.vocabulary.row(seen))
    }

    /// The features that moved the score, the strongest first.
    pub fn explain(&self, seen: &Observation) -> impl Iterator<Item = Reason<'_>> {
        let mut pushes = BTreeMap::from_iter(self.scorer.contributions(&self.vocabulary.row(seen)));
        // Every page has every measurement, so only a departure from the usual one is a reason.
        for (column, usual) in self.scorer.contributions(&self.vocabulary.usual_row()) {
            *pushes.entry(column).or_default() -= usual;
        }
        let mut pushes: Vec<_> = pushes.into_iter().filter(|(_, push)| *push != 0.0).collect();
        pushes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        pushes.into_iter().map(move |(column, push)| Reason {
            feature: &self.vocabulary.names()[column as usize],
            value: self.vocabulary.observed(seen, column),
            push,
        })
    }
}
