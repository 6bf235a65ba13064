//! All that one run of a study found: what its report and `metrics.json` are made from.

use serde::Serialize;

use super::comparison::{Cases, Comparison};
use super::pairs::Pair;
use super::ranking::Ranked;

pub struct Findings {
    /// Empty if the study has only this run.
    pub name: String,
    pub data: Data,
    /// How the data was split, as a sentence.
    pub method: String,
    pub warnings: Vec<String>,
    pub settings: serde_json::Value,
    pub cases: Cases,
    pub tasks: Vec<TaskFindings>,
    /// Whether the report shows curves, mistakes and features as well as the figures.
    pub details: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Data {
    /// Without the folders that they lie in on this machine.
    pub names: Vec<String>,
    pub digest: String,
    pub examples: usize,
    pub entities: usize,
    pub sites: usize,
}

pub struct TaskFindings {
    /// `page`, `link` or, for features made elsewhere, `arff`.
    pub task: String,
    /// One comparison or, for a learning curve, one for each number of training sites.
    pub steps: Vec<(Option<usize>, Comparison)>,
    /// Tests among the classifiers of the last step.
    pub pairs: Vec<Pair>,
    /// Empty without details, as is `structure`.
    pub ranking: Vec<Ranked>,
    pub structure: Vec<Measurement>,
}

/// One structural feature's values in each class.
pub struct Measurement {
    pub name: &'static str,
    pub entities: Vec<f64>,
    pub others: Vec<f64>,
}

impl TaskFindings {
    pub fn new(task: impl ToString, steps: Vec<(Option<usize>, Comparison)>) -> Self {
        Self {
            task: task.to_string(),
            steps,
            pairs: Vec::new(),
            ranking: Vec::new(),
            structure: Vec::new(),
        }
    }

    /// The only comparison, or the one with the most training sites.
    pub fn last(&self) -> &Comparison {
        &self.steps.last().expect("a task has a comparison").1
    }
}
