use std::path::Path;
use std::sync::Arc;

use garimpo_base::{Error, Result};
use garimpo_crawl::{Plan, Store};
use garimpo_learn::features::{FeatureSet, Task};
use garimpo_learn::learner::Learner;
use garimpo_learn::model;

use super::input::{parse_page, parse_url};
use crate::models;

/// The setting by which a crawl's store finds its model again.
const SOURCE: &str = "model";

/// A page detector and a link classifier. Clones share one copy, and any thread may use it.
#[derive(Clone)]
pub struct Model {
    /// What reports call it.
    pub(crate) name: String,
    /// What opens it again from any folder; none if it is only in memory.
    source: Option<String>,
    pub(crate) inner: Arc<model::Model>,
}

/// What a model says of one page.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// That the page is an entity page, from 0 to 1.
    pub probability: f64,
    /// Whether the probability reaches the model's threshold.
    pub is_entity: bool,
}

/// How one of a model's two classifiers was made.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ClassifierInfo {
    /// What fitted it.
    pub learner: Learner,
    /// The kind of its features.
    pub feature_set: FeatureSet,
    /// How many features it has.
    pub features: usize,
    /// How many pages or links it was fitted on.
    pub examples: usize,
    /// How many of those were entities.
    pub entities: usize,
}

impl Model {
    /// Opens a file that `toolkit train` wrote, or the bundled `real-estate` or `products`.
    ///
    /// Every failure is an [`Error::Input`].
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        Self::read(name_or_path.as_ref()).map_err(|error| Error::Input(error.to_string()))
    }

    fn read(path: &Path) -> Result<Self> {
        let text = path.to_str().ok_or_else(|| Error::in_file(path, "is not UTF-8; rename it"))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            source: Some(models::from_anywhere(text)),
            ..Self::new(&name, models::open(text)?)
        })
    }

    pub(crate) fn new(name: &str, inner: model::Model) -> Self {
        Self { name: name.to_owned(), source: None, inner: Arc::new(inner) }
    }

    /// Opens the model of the last visit of the crawl in `folder`, if there is such a crawl.
    pub fn of_crawl(folder: impl AsRef<Path>) -> Result<Option<Self>> {
        if !Store::is_in(folder.as_ref()) {
            return Ok(None);
        }
        let source: Option<String> = Store::open(folder.as_ref())?.get(SOURCE)?;
        source.map(|source| Self::read(source.as_ref())).transpose()
    }

    /// The earlier version of this bundled model that the crawl in `folder` was made with, if it was.
    pub(crate) fn retired_in(&self, folder: &Path) -> Result<Option<Self>> {
        let Some(name) = self.source.as_ref().filter(|_| Store::is_in(folder)) else {
            return Ok(None);
        };
        let identity: serde_json::Value = Store::open(folder)?.get("crawl")?.unwrap_or_default();
        let digest = identity["model"].as_str().filter(|digest| *digest != self.inner.digest());
        let earlier = digest.and_then(|digest| models::retired(name, digest));
        Ok(earlier.map(|inner| Self { inner: Arc::new(inner), ..self.clone() }))
    }

    /// Lets [`Self::of_crawl`] find it even if the visit is cut off.
    pub(crate) fn name_in(&self, plan: &mut Plan) {
        plan.kept.extend(self.source.clone().map(|source| (SOURCE.to_owned(), source.into())));
    }

    /// Lets [`Self::of_crawl`] find it. A model with no file is saved in the crawl's folder.
    pub(crate) fn keep_in(&self, store: &Store) -> Result<()> {
        if let Some(source) = &self.source {
            return store.set(SOURCE, source);
        }
        let copy = store.folder().join("crawl.model");
        self.save(&copy)?;
        store.set(SOURCE, &models::from_anywhere(&copy.to_string_lossy()))
    }

    /// Writes the file that [`Self::open`] and `--model` read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.inner.save(path.as_ref())
    }

    /// The sites that it was trained on, in order of name.
    pub fn training_sites(&self) -> impl ExactSizeIterator<Item = &str> {
        self.inner.trained_on.sites.iter().map(String::as_str)
    }

    /// Describes the page detector or the link classifier, if the model has it.
    pub fn classifier(&self, task: Task) -> Option<ClassifierInfo> {
        self.inner.classifier(task).map(|classifier| ClassifierInfo {
            learner: classifier.learner.learner,
            feature_set: classifier.features().set,
            features: classifier.vocabulary.names().len(),
            examples: classifier.examples,
            entities: classifier.entities,
        })
    }

    /// The options of a classifier's learner that were set or tuned, each as `ridge=0.1`.
    pub fn learner_options(&self, task: Task) -> Vec<String> {
        let Some(classifier) = self.inner.classifier(task) else { return Vec::new() };
        let settings = serde_json::json!(classifier.learner);
        let line = garimpo_report::settings_line(&settings, &["learner", "seed", "solver"]);
        line.split_whitespace().map(String::from).collect()
    }

    /// The classes that it tells apart, the entities' first; none if there are only two.
    pub fn classes(&self, task: Task) -> &[String] {
        self.inner.classifier(task).map_or(&[], |classifier| classifier.class_names())
    }

    /// Scores HTML in any encoding, as `toolkit predict` does. The URL helps, if it is known.
    pub fn score_page(&self, html: impl AsRef<[u8]>, url: Option<&str>) -> Result<Score> {
        self.inner.require(Task::Page)?;
        let probability = self.inner.page_probability(&parse_page(html.as_ref(), url)?);
        Ok(Score { probability, is_entity: probability >= self.inner.page_threshold() })
    }

    /// The probability that a link leads to an entity page, from its URL and its text alone.
    pub fn score_link(&self, url: &str, anchor: &str) -> Result<f64> {
        self.inner.require(Task::Link)?;
        Ok(self.inner.link_probability(&parse_url(url)?, anchor))
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Model").field(&self.name).finish()
    }
}
