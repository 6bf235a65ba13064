//! The page detector and the link classifier as one file, and scoring with it.

mod classes;
mod classifier;
mod examples;
mod file;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use garimpo_base::{Error, Progress, Result, counted};
use garimpo_page::{Layout, Page};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::corpus::Corpus;
use crate::features::{FeatureSet, Task, observe_laid_out, observe_link};

pub use classifier::{Classifier, Guess, Prepared, Reason, Recipe};
pub use examples::{Example, Examples, observe};

/// What a classifier that the model lacks says of everything.
const NO_OPINION: f64 = 0.5;
/// Below this, a fold of the validation inside training would learn from one site or none.
const FEW_GROUPS: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pub trained_on: Provenance,
    /// None if it was trained on URLs alone.
    pub page: Option<Classifier>,
    /// None if it was trained on pages without URLs.
    pub link: Option<Classifier>,
    #[serde(skip)]
    digest: OnceLock<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Provenance {
    pub corpus_digest: String,
    pub sites: BTreeSet<String>,
    pub groups: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub struct Recipes {
    pub page: Recipe,
    pub link: Recipe,
}

impl Recipes {
    pub fn best(set: FeatureSet) -> Self {
        Self { page: Recipe::best(Task::Page, set), link: Recipe::best(Task::Link, set) }
    }
}

pub struct Trained {
    pub model: Model,
    /// What was left out, for the user to see.
    pub warnings: Vec<String>,
}

impl Model {
    /// Fits both classifiers on the corpus's training side, or the one that it can give.
    pub fn train(corpus: &Corpus, recipes: &Recipes, progress: &Progress) -> Result<Trained> {
        let corpus = corpus.training_side();
        let wanted = [(Task::Page, recipes.page.features), (Task::Link, recipes.link.features)];
        let examples = Examples::read(&corpus, &wanted, progress)?;
        let [pages, links] = wanted.map(|(task, way)| Vec::from_iter(examples.of(task, &way)));
        progress.step("fitting", 0, 1)?;
        let (page, link) = rayon::join(
            || Classifier::fit_classes(Task::Page, &pages, &recipes.page, &examples.classes),
            || Classifier::fit_classes(Task::Link, &links, &recipes.link, &examples.classes),
        );
        progress.check()?;

        let mut warnings = Vec::new();
        if !examples.unreadable.is_empty() {
            let count = counted(examples.unreadable.len(), "unreadable page");
            warnings.push(format!("left out {count}:\n  {}", examples.unreadable.join("\n  ")));
        }
        let groups = pages.iter().map(|page| page.group).collect::<BTreeSet<_>>().len();
        if page.is_ok() && groups < FEW_GROUPS {
            warnings.push(format!(
                "the pages come from {}, too few to tell what carries over to other sites; \
                 add sites, or name them in a `site` or `url` column",
                counted(groups, "independent site")
            ));
        }
        let (page, link) = match (page, link) {
            (Ok(page), Ok(link)) => (Some(page), Some(link)),
            (Ok(page), Err(why)) => {
                warnings.push(format!("the model has no link classifier: {why}"));
                (Some(page), None)
            }
            (Err(why), link) if pages.is_empty() => {
                warnings.push(format!("the model has no page detector: {why}"));
                (None, Some(link?))
            }
            (Err(why), _) => {
                warnings.insert(0, why.to_string());
                return Err(Error::input(warnings.join("\n")));
            }
        };
        let trained_on = Provenance {
            corpus_digest: corpus.digest(),
            sites: corpus.entries.iter().map(|entry| entry.site.clone()).collect(),
            groups: corpus.entries.iter().map(|entry| entry.group.clone()).collect(),
        };
        Ok(Trained { model: Self { trained_on, page, link, digest: OnceLock::new() }, warnings })
    }

    /// SHA-256 of the model's content, in hexadecimal.
    pub fn digest(&self) -> String {
        let content = || serde_json::to_vec(self).expect("a model is plain data");
        self.digest.get_or_init(|| garimpo_base::hex(&Sha256::digest(content()))).clone()
    }

    pub fn classifier(&self, task: Task) -> Option<&Classifier> {
        match task {
            Task::Page => self.page.as_ref(),
            Task::Link => self.link.as_ref(),
        }
    }

    /// The task's classifier, for work that cannot do without it.
    pub fn require(&self, task: Task) -> Result<&Classifier> {
        self.classifier(task).ok_or_else(|| {
            Error::input(match task {
                Task::Page => "the model has no page detector; train one on saved pages",
                Task::Link => "the model has no link classifier; train one on a corpus with URLs",
            })
        })
    }

    pub fn page_probability(&self, page: &Page) -> f64 {
        self.laid_out_probability(page, &Layout::of(page))
    }

    /// As [`Self::page_probability`], for a caller that has the page's layout already.
    pub fn laid_out_probability(&self, page: &Page, layout: &Layout) -> f64 {
        let score = |found: &Classifier| {
            found.probability(&observe_laid_out(page, layout, found.features()))
        };
        self.page.as_ref().map_or(NO_OPINION, score)
    }

    pub fn page_threshold(&self) -> f64 {
        self.page.as_ref().map_or(1.0, |detector| detector.threshold)
    }

    pub fn link_probability(&self, url: &Url, anchor: &str) -> f64 {
        let score =
            |found: &Classifier| found.probability(&observe_link(url, anchor, found.features()));
        self.link.as_ref().map_or(NO_OPINION, score)
    }
}
