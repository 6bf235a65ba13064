use garimpo_learn::features::{FeatureSet, Task};
use garimpo_learn::learner::Learner;
use garimpo_learn::model::{self, Recipe, Recipes};

use super::{Corpus, FitOptions, Job, Model};

/// The options of [`train`]. The default is the best that Garimpo has.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TrainOptions {
    /// `Rich` by default.
    pub features: FeatureSet,
    /// The page detector's; by default the one that suits the features.
    pub learner: Option<Learner>,
    /// The link classifier's; by default the one that suits the features.
    pub link_learner: Option<Learner>,
    /// What shapes both fits.
    pub fit: FitOptions,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            features: FeatureSet::Rich,
            learner: None,
            link_learner: None,
            fit: FitOptions::default(),
        }
    }
}

/// What [`train`] made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trained {
    /// Ready to score, crawl with or save.
    pub model: Model,
    /// Such as pages that were left out, or too few sites.
    pub warnings: Vec<String>,
}

/// Fits a page detector and a link classifier on the corpus, or on its training side.
pub fn train(corpus: &Corpus, options: &TrainOptions) -> Job<Trained> {
    let recipe = |task, learner: Option<Learner>| {
        let best = Recipe::best(task, options.features).learner.learner;
        Recipe {
            features: options.fit.shaping.settings(options.features),
            learner: options.fit.learner(learner.unwrap_or(best)),
            top_features: options.fit.top(),
        }
    };
    let recipes = Recipes {
        page: recipe(Task::Page, options.learner),
        link: recipe(Task::Link, options.link_learner),
    };
    let corpus = corpus.inner.clone();
    Job::new("train", move |progress| {
        let model::Trained { model, warnings } = model::Model::train(&corpus, &recipes, progress)?;
        Ok(Trained { model: Model::new("trained", model), warnings })
    })
}
