use garimpo_base::Result;
use garimpo_learn::features::{FeatureSet, Task};
use garimpo_learn::learner::{Grid, Learner};
use garimpo_learn::model::{self, Recipe, Recipes};

use super::{Corpus, FitOptions, Job, Model};
use crate::experiment::{adjust, with_settings};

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
    /// Options of the learners, each such as `ridge=0.1`. A learner takes those that it has.
    pub set: Vec<String>,
    /// Chooses the learners' other options by validation on the training sites, as `evaluate` does.
    pub tune: bool,
    /// Sets the learners as near to Weka's defaults as they go.
    pub weka: bool,
    /// What shapes both fits.
    pub fit: FitOptions,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            features: FeatureSet::Rich,
            learner: None,
            link_learner: None,
            set: Vec::new(),
            tune: false,
            weka: false,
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
    let (corpus, options) = (corpus.inner.clone(), options.clone());
    Job::new("train", move |progress| {
        let recipes = options.recipes()?;
        let model::Trained { model, warnings } = model::Model::train(&corpus, &recipes, progress)?;
        Ok(Trained { model: Model::new("trained", model), warnings })
    })
}

impl TrainOptions {
    fn recipes(&self) -> Result<Recipes> {
        let named = [self.learner, self.link_learner];
        let learners = Task::ALL.map(|task| {
            named[usize::from(task == Task::Link)]
                .unwrap_or(Recipe::best(task, self.features).learner.learner)
        });
        let has = |learner: &Learner, assignment: &str| {
            let key = assignment.split('=').next().unwrap_or_default().trim();
            learner.options().contains(&key.to_lowercase().replace('-', "_").as_str())
        };
        // An option is meant for a learner that was named, if one was.
        let meant = if named == [None; 2] {
            learners.to_vec()
        } else {
            named.into_iter().flatten().collect()
        };
        for stray in self.set.iter().filter(|own| !meant.iter().any(|learner| has(learner, own))) {
            with_settings(self.fit.learner(meant[0]), std::slice::from_ref(stray))?;
        }
        let [page, link] = learners.map(|learner| -> Result<Recipe> {
            let own = Vec::from_iter(self.set.iter().filter(|own| has(&learner, own)).cloned());
            let (mut learner, mut grid) =
                (with_settings(self.fit.learner(learner), &own)?, Grid::default());
            adjust(&mut learner, &mut grid, self.tune, self.weka);
            let features = self.fit.shaping.settings(self.features);
            Ok(Recipe { features, learner, grid, top_features: self.fit.top() })
        });
        Ok(Recipes { page: page?, link: link? })
    }
}
