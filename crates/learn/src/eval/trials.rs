//! What is trained on and what is tested, in each round of a study.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_base::{Error, Result, counted};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::comparison::numbered;
use crate::corpus::split::{self, Fold, Scheme};
use crate::corpus::{Corpus, Part};

pub const MOST_REPEATS: usize = 100;
pub const MOST_FOLDS: usize = 1000;
const USUAL_FOLDS: usize = 5;

/// How data is split into training and test sides.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The data's own folds if it has them and nothing else is asked; else by site if it has sites.
    #[default]
    Auto,
    /// Keeps each site, or group of sites, on one side.
    Sites,
    /// Stratified by class, ignoring sites.
    Random,
    /// Tests on the very examples that it trains on.
    Training,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Split {
    pub method: Method,
    pub folds: Option<usize>,
    pub test_fraction: Option<f64>,
    pub balance: bool,
}

/// What a split needs to know of each case.
pub struct Labelled<'a> {
    pub labels: &'a [bool],
    pub groups: Option<&'a [usize]>,
    pub parts: &'a [Option<Part>],
}

#[derive(Debug, Clone)]
pub struct Trial {
    pub repeat: usize,
    /// That of the manifest's fold, or else its place.
    pub number: usize,
    /// For the learners, and whatever else is drawn at random in this repeat.
    pub seed: u64,
    pub fold: Fold,
}

pub struct Plan {
    pub trials: Vec<Trial>,
    /// How the data was split, as a sentence.
    pub description: String,
    pub warning: Option<String>,
}

impl Split {
    /// Refuses settings that contradict each other.
    pub fn check(&self) -> Result<()> {
        let problem = match *self {
            Self { folds: Some(_), test_fraction: Some(_), .. } => {
                "give folds or a test fraction, not both"
            }
            Self { test_fraction: Some(share), .. } if !(share > 0.0 && share < 1.0) => {
                "the test fraction must be between 0 and 1, such as 0.3"
            }
            Self { method: Method::Training, .. } if self.is_shaped() => {
                "testing on the training set takes no folds, test fraction or balance"
            }
            Self { method: Method::Random, balance: true, .. } => {
                "only a split by site can be balanced"
            }
            _ => return Ok(()),
        };
        Err(Error::input(problem))
    }

    fn is_shaped(&self) -> bool {
        self.folds.is_some() || self.test_fraction.is_some() || self.balance
    }

    /// Whether the folds are those that the data gives.
    pub fn obeys(&self, parts: &[Option<Part>]) -> bool {
        self.method == Method::Auto && !self.is_shaped() && parts.iter().any(Option::is_some)
    }

    /// Each repeat has a seed of its own, and so a split of its own unless the data gives one.
    pub fn plan(&self, data: &Labelled, repeats: usize, seed: u64) -> Result<Plan> {
        self.check()?;
        let mut plan = Plan { trials: Vec::new(), description: String::new(), warning: None };
        for repeat in 0..repeats {
            let seed = seed.wrapping_add(repeat as u64);
            let folds;
            (folds, plan.description, plan.warning) = self.folds(data, seed)?;
            plan.trials.extend(folds.into_iter().enumerate().map(|(place, fold)| {
                let number = match fold.test.first().and_then(|&case| data.parts[case]) {
                    Some(Part::Fold(number)) if self.obeys(data.parts) => number,
                    _ => place,
                };
                Trial { repeat, number, seed, fold }
            }));
        }
        if repeats > 1 {
            plan.description +=
                &format!(" This is done with {repeats} seeds, and the counts are summed.");
        }
        Ok(plan)
    }

    /// On a whole corpus.
    pub fn plan_for(&self, corpus: &Corpus, repeats: usize, seed: u64) -> Result<Plan> {
        let entries = || corpus.entries.iter();
        let labels = Vec::from_iter(entries().map(|entry| entry.label == Some(true)));
        let (_, groups) = numbered(entries().map(|entry| &*entry.group).collect());
        let parts = Vec::from_iter(entries().map(|entry| entry.part));
        self.plan(
            &Labelled { labels: &labels, groups: Some(&groups), parts: &parts },
            repeats,
            seed,
        )
    }

    /// As [`Self::plan`], with only the `usable` cases split and counted.
    pub fn plan_among(
        &self,
        usable: &[usize],
        data: &Labelled,
        repeats: usize,
        seed: u64,
    ) -> Result<Plan> {
        fn pick<T: Copy>(all: &[T], indices: &[usize]) -> Vec<T> {
            indices.iter().map(|&index| all[index]).collect()
        }
        let groups = data.groups.map(|groups| pick(groups, usable));
        let (labels, parts) = (pick(data.labels, usable), pick(data.parts, usable));
        let mut plan = self.plan(
            &Labelled { labels: &labels, groups: groups.as_deref(), parts: &parts },
            repeats,
            seed,
        )?;
        for Trial { fold, .. } in &mut plan.trials {
            *fold = Fold { train: pick(usable, &fold.train), test: pick(usable, &fold.test) };
        }
        Ok(plan)
    }

    fn folds(&self, data: &Labelled, seed: u64) -> Result<(Vec<Fold>, String, Option<String>)> {
        if self.method == Method::Training {
            let rows = (0..data.labels.len()).filter(|&row| data.parts[row] != Some(Part::Test));
            let all: Vec<_> = rows.collect();
            let warning = "these figures come from the examples that were trained on, so they say \
                           nothing of new ones";
            let fold = Fold { train: all.clone(), test: all };
            return Ok((vec![fold], "Tested on the training set.".into(), Some(warning.into())));
        }
        if self.obeys(data.parts)
            && let Some(folds) = split::given(data.parts)?
        {
            let description = match folds.len() {
                1 => "Trained and tested on the two sides that the data gives.".to_owned(),
                count => format!("Tested on each of the {count} folds that the data gives."),
            };
            return Ok((folds, description, None));
        }
        let groups = data.groups.filter(|_| self.method != Method::Random);
        let units = groups.map_or(data.labels.len(), |groups| BTreeSet::from_iter(groups).len());
        let count = self.folds.unwrap_or(units.clamp(2, USUAL_FOLDS));
        let (scheme, shape) = match self.test_fraction {
            Some(share) => {
                (Scheme::TestFraction(share), format!("{:.0}% held out for testing", 100.0 * share))
            }
            None => (Scheme::Folds(count), format!("{count} folds")),
        };
        let has_parts = data.parts.iter().any(Option::is_some);
        let aside = if has_parts { " The data's own split is set aside." } else { "" };
        if let Some(groups) = groups {
            let folds = split::by_site(groups, data.labels, scheme, self.balance, seed)?;
            let even = if self.balance { ", with even classes on each side" } else { "" };
            return Ok((folds, format!("Split by site: {shape}{even}.{aside}"), None));
        }
        if self.method == Method::Sites || self.balance {
            return Err(Error::input(
                "the data names no sites, so it cannot be split by site or balanced; \
                 add a `site` attribute, or ask for neither",
            ));
        }
        let cause = if data.groups.is_some() {
            "the split ignores sites"
        } else {
            "the data names no sites"
        };
        let warning = format!(
            "{cause}, so the folds are stratified by class alone; pages of one site on both sides \
             make the figures too high for new sites"
        );
        let folds = split::stratified(data.labels, scheme, seed)?;
        Ok((folds, format!("Split at random, stratified by class: {shape}.{aside}"), Some(warning)))
    }
}

impl Trial {
    /// Trains on only `count` sites, drawn at random but with both classes among them. A larger
    /// count adds to the sites of a smaller one. `usable` gives a case's site and label.
    pub fn with_training_sites(
        &self,
        count: usize,
        usable: impl Fn(usize) -> Option<(usize, bool)>,
    ) -> Result<Self> {
        let mut classes_of = BTreeMap::<usize, [bool; 2]>::new();
        for (site, label) in self.fold.train.iter().filter_map(|&case| usable(case)) {
            classes_of.entry(site).or_default()[usize::from(label)] = true;
        }
        if count > classes_of.len() {
            return Err(Error::input(format!(
                "`training_sites` asks for {count}, but a training side has only {}; ask for fewer",
                counted(classes_of.len(), "site")
            )));
        }
        let mut sites = Vec::from_iter(classes_of);
        let purpose = format!("training sites before case {:?}", self.fold.test.first());
        sites.shuffle(&mut garimpo_base::seed::rng(self.seed, &purpose));
        let lacking = sites.first().and_then(|(_, has)| has.iter().position(|has| !has));
        if let Some(other) = lacking.and_then(|class| sites.iter().position(|(_, has)| has[class]))
        {
            sites.swap(1, other);
        }
        let kept: BTreeSet<_> = sites[..count].iter().map(|(site, _)| *site).collect();
        let mut trial = self.clone();
        trial.fold.train.retain(|&case| usable(case).is_some_and(|(site, _)| kept.contains(&site)));
        Ok(trial)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fewer_training_sites_are_nested_and_hold_both_classes() {
        // Ten sites of three cases; only the last site has entities.
        let usable = |case: usize| Some((case / 3, case >= 27));
        for seed in 0..20 {
            let trial = Trial {
                repeat: 0,
                number: 0,
                seed,
                fold: Fold { train: (0..30).collect(), test: vec![30] },
            };
            let [two, five] =
                [2, 5].map(|n| trial.with_training_sites(n, usable).unwrap().fold.train);
            assert_eq!((two.len(), five.len()), (6, 15));
            assert!(two.contains(&29) && two.iter().all(|case| five.contains(case)));
            assert!(trial.with_training_sites(11, usable).is_err());
        }
    }
}
