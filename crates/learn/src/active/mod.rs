//! Active learning: learns from the labels so far, and picks the pages to ask about next.

mod candidate;
mod choice;
mod likeness;
mod pool;
mod sample;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::features::Task;
use crate::model::Classifier;
use choice::Questions;
use pool::Pool;

pub use candidate::{Candidate, recipe};
pub use sample::{MOST_PAGES, shortlist};

/// Picks the pages to label. Pages are named by their place in the pool.
pub struct ActiveLearner {
    pool: Pool,
    classifier: Option<Classifier>,
    /// The classifier's, for each page.
    scores: Vec<f64>,
}

impl ActiveLearner {
    pub fn new(pool: Vec<Candidate>, seed: u64) -> Self {
        Self { pool: Pool::new(pool, seed), classifier: None, scores: Vec::new() }
    }

    /// Puts one more page in the pool, and gives its place.
    pub fn add(&mut self, candidate: Candidate) -> usize {
        self.scores.extend(
            self.classifier.as_ref().map(|model| model.probability(&candidate.observation)),
        );
        self.pool.add(candidate)
    }

    /// Retrains on all the labels so far, and forgets any others.
    pub fn learn(&mut self, labels: &[(usize, bool)]) {
        self.pool.set_labels(labels);
        let examples = &self.pool.examples;
        let training: Vec<_> =
            self.pool.training_pages().into_iter().map(|page| &examples[page]).collect();
        // With one class only, there is nothing to fit yet.
        self.classifier = Classifier::fit(Task::Page, &training, &recipe()).ok();
        self.scores = self.classifier.as_ref().map_or(Vec::new(), |model| {
            examples.par_iter().map(|page| model.probability(&page.observation)).collect()
        });
    }

    /// Up to `count` pages with no label, the most instructive first.
    pub fn next(&self, count: usize, is_skipped: impl Fn(usize) -> bool) -> Vec<usize> {
        Questions::new(&self.pool, &self.scores, is_skipped).take(count).collect()
    }

    /// What scores and explains any page. None until both classes have a label.
    pub fn classifier(&self) -> Option<&Classifier> {
        self.classifier.as_ref()
    }
}
