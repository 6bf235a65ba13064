//! A page as active learning sees it.

use garimpo_page::Page;

use crate::features::{FeatureSet, Observation, Task, observe_page};
use crate::model::Recipe;

/// A page that may be asked about.
#[derive(Clone)]
pub struct Candidate {
    pub observation: Observation,
    pub site: String,
    /// Any name that the site's pages of one kind share.
    pub template: String,
    /// Another model's probability that it is an entity.
    pub hint: Option<f64>,
}

impl Candidate {
    pub fn new(page: &Page, site: &str, template: &str, hint: Option<f64>) -> Self {
        let observation = observe_page(page, &recipe().features);
        Self { observation, site: site.to_owned(), template: template.to_owned(), hint }
    }
}

/// That of plain `toolkit train`, so that the questions mend the model that the labels are for.
pub fn recipe() -> Recipe {
    Recipe::best(Task::Page, FeatureSet::Rich)
}
