//! Active learning: learns from the labels so far, and picks the pages to ask about next.

mod choice;
mod likeness;
mod sample;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rand::Rng;
use rayon::prelude::*;

pub use sample::{MOST_PAGES, shortlist};

use super::{Classifier, Example, Recipe};
use crate::features::{FeatureSet, Observation, Task, observe_page};
use crate::page::Page;
use crate::seed;
use choice::Questions;
use likeness::Likeness;

/// The most labels that one retraining learns from, which bounds its time.
const MOST_LESSONS: usize = 400;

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

/// What the teacher knows of a page, besides its features.
struct Member {
    template: usize,
    hint: Option<f64>,
    /// From 0 to 1, drawn once, so that the same labels always lead to the same questions.
    luck: f64,
    label: Option<bool>,
}

/// Pages are named by their place in the pool.
pub struct Teacher {
    /// An example's label counts only while its member has one.
    examples: Vec<Example>,
    members: Vec<Member>,
    sites: BTreeMap<String, usize>,
    templates: BTreeMap<(usize, String), usize>,
    likeness: Likeness,
    rng: seed::Rng,
    classifier: Option<Classifier>,
    /// The classifier's, for each page.
    scores: Vec<f64>,
}

impl Teacher {
    pub fn new(pool: Vec<Candidate>, seed: u64) -> Self {
        let mut teacher = Self {
            examples: Vec::new(),
            members: Vec::new(),
            sites: BTreeMap::new(),
            templates: BTreeMap::new(),
            likeness: Likeness::scaled_to(&Vec::from_iter(pool.iter().map(|c| &c.observation))),
            rng: seed::rng(seed, "teacher"),
            classifier: None,
            scores: Vec::new(),
        };
        for candidate in pool {
            teacher.add(candidate);
        }
        teacher
    }

    /// Puts one more page in the pool, and gives its place.
    pub fn add(&mut self, candidate: Candidate) -> usize {
        let Candidate { observation, site, template, hint } = candidate;
        let (entry, site) = (self.members.len(), number(&mut self.sites, site));
        let template = number(&mut self.templates, (site, template));
        self.likeness.add(&observation);
        self.scores.extend(self.classifier.as_ref().map(|model| model.probability(&observation)));
        self.members.push(Member { template, hint, luck: self.rng.r#gen(), label: None });
        self.examples.push(Example { entry, label: false, site, group: site, observation });
        entry
    }

    /// Retrains on all the labels so far, and forgets any others.
    pub fn learn(&mut self, labels: &[(usize, bool)]) {
        self.members.iter_mut().for_each(|member| member.label = None);
        for &(page, label) in labels {
            (self.members[page].label, self.examples[page].label) = (Some(label), label);
        }
        let lessons: Vec<_> = self.lessons().into_iter().map(|page| &self.examples[page]).collect();
        // With one class only, there is nothing to fit yet.
        self.classifier = Classifier::fit(Task::Page, &lessons, &recipe()).ok();
        self.scores = self.classifier.as_ref().map_or(Vec::new(), |model| {
            self.examples.par_iter().map(|page| model.probability(&page.observation)).collect()
        });
    }

    /// The labelled pages; of too many, those of the largest templates are left out.
    fn lessons(&self) -> Vec<usize> {
        let labelled = self.members.iter().enumerate().filter_map(|(page, member)| {
            Some((page, (member.label?, self.examples[page].site), member.template, member.luck))
        });
        sample::spread(labelled, MOST_LESSONS)
    }

    /// Up to `count` pages with no label, the most instructive first.
    pub fn next(&self, count: usize, is_skipped: impl Fn(usize) -> bool) -> Vec<usize> {
        Questions::new(self, is_skipped).take(count).collect()
    }

    /// What scores and explains any page. None until both classes have a label.
    pub fn classifier(&self) -> Option<&Classifier> {
        self.classifier.as_ref()
    }

    fn score(&self, page: usize) -> Option<f64> {
        self.scores.get(page).copied()
    }
}

/// Numbers names in the order of their first use.
fn number<K: Ord>(numbers: &mut BTreeMap<K, usize>, name: K) -> usize {
    let next = numbers.len();
    *numbers.entry(name).or_insert(next)
}
