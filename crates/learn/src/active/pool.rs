//! The pages that may be asked about, and the labels that they have so far.

use std::collections::BTreeMap;

use garimpo_base::seed;
use rand::Rng;

use super::candidate::Candidate;
use super::likeness::Likeness;
use super::sample;
use crate::model::Example;

/// The most labels that one retraining learns from, which bounds its time.
const MOST_TRAINING_PAGES: usize = 400;

/// What is known of a page, besides its features.
pub struct Member {
    pub template: usize,
    pub hint: Option<f64>,
    /// From 0 to 1, drawn once, so that the same labels always lead to the same questions.
    pub luck: f64,
    pub label: Option<bool>,
}

pub struct Pool {
    /// An example's label counts only while its member has one.
    pub examples: Vec<Example>,
    pub members: Vec<Member>,
    pub sites: BTreeMap<String, usize>,
    pub templates: BTreeMap<(usize, String), usize>,
    pub likeness: Likeness,
    rng: seed::Rng,
}

impl Pool {
    pub fn new(candidates: Vec<Candidate>, seed: u64) -> Self {
        let mut pool = Self {
            examples: Vec::new(),
            members: Vec::new(),
            sites: BTreeMap::new(),
            templates: BTreeMap::new(),
            likeness: Likeness::scaled_to(&Vec::from_iter(
                candidates.iter().map(|c| &c.observation),
            )),
            // The word is part of the seed: another would change every figure.
            rng: seed::rng(seed, "teacher"),
        };
        for candidate in candidates {
            pool.add(candidate);
        }
        pool
    }

    /// Gives the page's place.
    pub fn add(&mut self, candidate: Candidate) -> usize {
        let Candidate { observation, site, template, hint } = candidate;
        let (entry, site) = (self.members.len(), number(&mut self.sites, site));
        let template = number(&mut self.templates, (site, template));
        self.likeness.add(&observation);
        self.members.push(Member { template, hint, luck: self.rng.r#gen(), label: None });
        self.examples.push(Example {
            entry,
            label: false,
            class: 0,
            site,
            group: site,
            observation,
        });
        entry
    }

    /// Forgets any other labels.
    pub fn set_labels(&mut self, labels: &[(usize, bool)]) {
        self.members.iter_mut().for_each(|member| member.label = None);
        for &(page, label) in labels {
            (self.members[page].label, self.examples[page].label) = (Some(label), label);
        }
    }

    /// The labelled pages; of too many, those of the largest templates are left out.
    pub fn training_pages(&self) -> Vec<usize> {
        let labelled = self.members.iter().enumerate().filter_map(|(page, member)| {
            Some((page, (member.label?, self.examples[page].site), member.template, member.luck))
        });
        sample::spread(labelled, MOST_TRAINING_PAGES)
    }
}

/// Numbers names in the order of their first use.
fn number<K: Ord>(numbers: &mut BTreeMap<K, usize>, name: K) -> usize {
    let next = numbers.len();
    *numbers.entry(name).or_insert(next)
}
