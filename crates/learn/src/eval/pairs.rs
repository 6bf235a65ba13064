//! Which classifiers of a comparison are tested against each other.

use garimpo_base::{Error, Result};
use serde::Serialize;

use super::comparison::{Cases, Comparison, Measured};
use super::paired::Test;

/// A paired test of two classifiers: a row of `comparisons` in `metrics.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The first's learner, or `features/learner` if two classifiers have that learner.
    pub a: String,
    /// The second's.
    pub b: String,
    /// The first's F1 less the second's; with more than two classes, macro F1.
    pub f1_gap: f64,
    /// Its 95% paired bootstrap interval.
    pub f1_gap_interval: Option<[f64; 2]>,
    /// Two-sided, from swapping the two classifiers' answers on whole sites.
    pub p: f64,
    /// After Holm's correction for all the pairs tested in this task.
    pub p_adjusted: f64,
}

/// The places of each two among `count`.
pub fn all(count: usize) -> Vec<[usize; 2]> {
    (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).collect()
}

impl Comparison {
    pub fn name_of(&self, own: &Measured) -> String {
        let learner = &own.contender.learner;
        match self.all().filter(|each| each.contender.learner == *learner).count() {
            1 => learner.clone(),
            _ => format!("{}/{learner}", own.contender.features),
        }
    }

    /// Its place among all; none if this comparison lacks it.
    fn find(&self, name: &str) -> Result<Option<usize>> {
        let is_named = |(_, Measured { contender, .. }): &(usize, &Measured)| {
            let full = format!("{}/{}", contender.features, contender.learner);
            [&contender.learner, &full].iter().any(|own| own.eq_ignore_ascii_case(name.trim()))
        };
        match Vec::from_iter(self.all().enumerate().filter(is_named))[..] {
            [] => Ok(None),
            [(place, _)] => Ok(Some(place)),
            [(_, first), ..] => Err(Error::input(format!(
                "several classifiers are called {name}; name one as in {}",
                self.name_of(first)
            ))),
        }
    }

    /// Tests those of the `named` pairs that it has, or with none named, every two learners.
    pub fn test(&self, cases: &Cases, named: &[[String; 2]], seed: u64) -> Result<Vec<Pair>> {
        let mut places = if named.is_empty() { all(self.learners.len()) } else { Vec::new() };
        for [a, b] in named {
            places.extend(self.find(a)?.zip(self.find(b)?).map(<[_; 2]>::from));
        }
        let all = Vec::from_iter(self.all());
        let parts = Vec::from_iter(all.iter().map(|each| cases.parts(&each.contender.answers)));
        let pair = |(places, (test, p_adjusted)): (&[usize; 2], (Test, f64))| {
            let [a, b] = places.map(|place| self.name_of(all[place]));
            Pair {
                a,
                b,
                f1_gap: test.gap,
                f1_gap_interval: test.gap_interval,
                p: test.p,
                p_adjusted,
            }
        };
        Ok(places.iter().zip(Test::all(&parts, &places, seed)).map(pair).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        !matches!(self.find(name), Ok(None))
    }
}
