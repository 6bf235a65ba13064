//! The learners, one to a file: a sparse matrix and labels go in, and a [`Scorer`] comes out.

mod blend;
mod c45;
mod calibration;
mod cart;
mod dense;
mod folds;
mod forest;
mod gaussian_nb;
mod growth;
mod hinge;
mod linear;
mod logistic;
mod naive_bayes;
mod newton;
mod quadratic;
mod scorer;
mod settings;
mod simple_logistic;
mod svm;
#[cfg(test)]
mod tests;
mod training;
mod tree;
mod tuning;

pub use calibration::{logit, sigmoid};
pub use scorer::Scorer;
pub use settings::{Learner, Settings, Solver};
pub use training::Training;
pub use tuning::Grid;

use std::time::Instant;

use garimpo_base::{Error, Result};

use crate::features::View;

/// Fits `settings.learner`. The same input gives the same scorer, on any number of threads.
pub fn fit(settings: &Settings, training: &Training) -> Result<Scorer> {
    fit_with_views(settings, training, &[View::all_of(training.x)])
}

/// As [`fit`], for columns that come in several views. Only `blend` tells them apart.
pub fn fit_with_views(settings: &Settings, training: &Training, views: &[View]) -> Result<Scorer> {
    settings.check()?;
    training.check()?;
    let weighty: Vec<usize> =
        (0..training.len()).filter(|&row| training.weight(row) > 0.0).collect();
    if weighty.len() < training.len() {
        return training.with_rows(&weighty, |weighty| fit_with_views(settings, weighty, views));
    }
    let started = Instant::now();
    let (form, solver) = match settings.learner {
        Learner::NaiveBayes => naive_bayes::fit(settings, training)?,
        Learner::GaussianNb => gaussian_nb::fit(settings, training)?,
        Learner::C45 => (c45::fit(settings, training), Solver::Sparse),
        Learner::Cart => cart::fit(settings, training)?,
        Learner::Logistic => logistic::fit(settings, training)?,
        Learner::SimpleLogistic => (simple_logistic::fit(settings, training), Solver::Sparse),
        Learner::Svm => svm::fit(settings, training)?,
        Learner::Blend => (blend::fit(settings.seed, training, views), Solver::Sparse),
        Learner::Forest => (forest::fit(settings, training), Solver::Sparse),
    };
    let scorer = Scorer::new(solver, form);
    scorer.validate(training.x.column_count()).map_err(|_| {
        Error::input(format!(
            "{} cannot fit values of such extreme size; rescale the features",
            settings.learner
        ))
    })?;
    tracing::debug!(
        learner = %settings.learner,
        rows = training.len(),
        columns = training.x.column_count(),
        milliseconds = started.elapsed().as_millis(),
        "fitted"
    );
    Ok(scorer)
}
