use garimpo_base::Error;
use garimpo_learn::corpus::Entry;
use garimpo_learn::features::Task;
use garimpo_learn::model::{Guess, observe};

use super::{Corpus, Job, Model, Score};

/// The options of [`Model::predict`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PredictOptions {
    /// `Page`, the default, scores saved pages. `Link` scores URLs with their anchors.
    pub task: Task,
    /// How many reasons to give for each score: none by default.
    pub reasons: usize,
}

impl Default for PredictOptions {
    fn default() -> Self {
        Self { task: Task::Page, reasons: 0 }
    }
}

/// What a model says of one row of a corpus.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The row's path as given, else its URL.
    pub name: String,
    /// Or why there is none, as when the page cannot be read.
    pub score: Result<Score, String>,
    /// Its likeliest class, if the model has more than two.
    pub class: Option<String>,
    /// The strongest first.
    pub reasons: Vec<Reason>,
}

/// A feature that moved a score.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// Its name.
    pub feature: String,
    /// Its count or measurement; `None` if the page lacks it and the usual value stood in.
    pub value: Option<f32>,
    /// What it added to the log-odds of an entity.
    pub log_odds: f64,
}

impl Model {
    /// Scores each row of a corpus, in order. It fails only if no row can be scored.
    pub fn predict(&self, corpus: &Corpus, options: &PredictOptions) -> Job<Vec<Prediction>> {
        let (model, corpus) = (self.inner.clone(), corpus.inner.clone());
        let PredictOptions { task, reasons } = *options;
        Job::new("predict", move |progress| {
            let classifier = model.require(task)?;
            let predict = |entry: &Entry, page: Option<&_>| {
                let seen = observe(task, classifier.features(), entry, page)?;
                let Guess { probability, class } =
                    classifier.guess(&classifier.vocabulary.row(&seen));
                let explained = (reasons > 0).then(|| classifier.explain(&seen).take(reasons));
                let reasons = explained.into_iter().flatten().map(|reason| Reason {
                    feature: reason.feature.to_owned(),
                    value: reason.value,
                    log_odds: reason.push,
                });
                Some(Prediction {
                    name: entry.name().to_owned(),
                    score: Ok(Score { probability, is_entity: class == 0 }),
                    class: classifier.class_names().get(class).cloned(),
                    reasons: reasons.collect(),
                })
            };
            let outcomes = corpus.read_pages(progress, |entry, page| predict(entry, Some(page)))?;
            let predictions = corpus.entries.iter().zip(outcomes).map(|(entry, outcome)| {
                let name = entry.name().to_owned();
                let predicted = match outcome {
                    Ok(prediction) => prediction.ok_or_else(|| format!("{name}: has no URL")),
                    Err(unreadable) => predict(entry, None).ok_or_else(|| unreadable.to_string()),
                };
                predicted.unwrap_or_else(|why| Prediction {
                    name,
                    score: Err(why),
                    class: None,
                    reasons: Vec::new(),
                })
            });
            let predictions = Vec::from_iter(predictions);
            match predictions.first().map(|first| &first.score) {
                Some(Err(why)) if predictions.iter().all(|each| each.score.is_err()) => {
                    Err(Error::input(format!("nothing could be scored; {why}")))
                }
                _ => Ok(predictions),
            }
        })
    }
}
