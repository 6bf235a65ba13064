//! Classifiers that answered the same test cases, measured side by side.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::bootstrap::{interval, resample};
use super::classes::ClassFigures;
use super::metrics::{self, Answer, Confusion, Curve};
use super::paired::Part;

/// The things that were classified: the entries of a corpus, or the rows of an ARFF file.
#[derive(Debug, Clone, Default)]
pub struct Cases {
    /// What reports call each.
    pub names: Vec<String>,
    /// What `toolkit predict` calls each.
    pub paths: Vec<String>,
    /// Each one's saved page; empty for rows.
    pub files: Vec<Option<PathBuf>>,
    /// For each case, an index into `class_names`, which is empty if there are only two classes.
    pub classes: Vec<usize>,
    pub class_names: Vec<String>,
    /// For each case, an index into `site_names`; empty if the data has no sites.
    pub sites: Vec<usize>,
    pub site_names: Vec<String>,
    /// For each case, the number of what it is resampled with: its group of sites, else itself.
    pub units: Vec<usize>,
}

impl Cases {
    pub fn with_sites<'a>(
        names: Vec<String>,
        sites: impl Iterator<Item = &'a str>,
        groups: impl Iterator<Item = &'a str>,
    ) -> Self {
        let (site_names, sites) = numbered(sites.collect());
        let (paths, units) = (names.clone(), numbered(groups.collect()).1);
        Self { names, paths, sites, site_names, units, ..Self::default() }
    }

    pub fn by_site(&self, answers: &[Answer]) -> Vec<Confusion> {
        if self.sites.is_empty() {
            return Vec::new();
        }
        Confusion::by(answers, self.site_names.len(), |answer| self.sites[answer.case])
    }

    /// Each tested unit's part of F1 or, with more than two classes, of macro F1.
    pub fn parts(&self, answers: &[Answer]) -> Vec<Part> {
        let classes = 0..self.class_names.len();
        let mut counts =
            Vec::from_iter(classes.map(|at| self.by_unit(&self.against_rest(answers, at))));
        if counts.is_empty() {
            counts.push(self.by_unit(answers));
        }
        let ratio = |own: &Confusion| {
            [0, own.mistakes()].map(|more| (2 * own.true_positives + more) as f64)
        };
        (0..counts[0].len())
            .map(|unit| counts.iter().map(|all| ratio(&all[unit])).collect())
            .collect()
    }

    fn by_unit(&self, answers: &[Answer]) -> Vec<Confusion> {
        let count = self.units.iter().max().map_or(0, |last| last + 1);
        let mut all = Confusion::by(answers, count, |answer| self.units[answer.case]);
        all.retain(|counts| counts.total() > 0);
        all
    }
}

/// The distinct names in order, and the place of each name among them.
pub(super) fn numbered(names: Vec<&str>) -> (Vec<String>, Vec<usize>) {
    let distinct = Vec::from_iter(BTreeSet::from_iter(names.iter().copied()));
    let places = names.iter().map(|name| distinct.partition_point(|known| known < name)).collect();
    (distinct.into_iter().map(String::from).collect(), places)
}

/// One classifier's answers over all trials.
#[derive(Debug, Clone, Default)]
pub struct Contender {
    pub features: String,
    pub learner: String,
    pub answers: Vec<Answer>,
    /// For each trial, the number of features and, of a tree, its leaves.
    pub sizes: Vec<Size>,
    /// For each trial, if it was tuned.
    pub choices: Vec<Choice>,
    /// Precision, recall and F1 from a paper, to show beside ours.
    pub published: Option<[f64; 3]>,
}

/// What tuning chose inside one training side.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// From 0.
    pub repeat: usize,
    /// The fold that was then tested.
    pub fold: usize,
    /// By name, each option that was tuned.
    pub options: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub features: usize,
    pub leaves: Option<usize>,
}

/// A row of `metrics.json`. Figures are pooled over all test cases unless their name says otherwise.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The share of the cases classified as entities that are entities.
    pub precision: f64,
    /// The share of the entities that were classified as entities.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The share of the cases that were classified correctly.
    pub accuracy: f64,
    /// The confusion matrix.
    #[serde(flatten)]
    pub counts: Confusion,
    /// The 95% bootstrap interval of the precision.
    pub precision_interval: Option<[f64; 2]>,
    /// The 95% bootstrap interval of the recall.
    pub recall_interval: Option<[f64; 2]>,
    /// The 95% bootstrap interval of F1.
    pub f1_interval: Option<[f64; 2]>,
    /// This F1 less the best learner's.
    pub f1_gap: f64,
    /// The 95% paired bootstrap interval of that gap.
    pub f1_gap_interval: Option<[f64; 2]>,
    /// The standard deviation of F1 between repeats.
    pub f1_deviation: Option<f64>,
    /// The mean F1 of the sites that have entities.
    pub site_mean_f1: Option<f64>,
    /// The mean accuracy of all sites.
    pub site_mean_accuracy: Option<f64>,
    /// The area under the precision-recall curve, as average precision.
    pub pr_area: Option<f64>,
    /// The area under the ROC curve.
    pub roc_area: Option<f64>,
    /// The Brier score: the mean squared error of the probabilities.
    pub brier: f64,
    /// The expected calibration error, in ten bins.
    pub calibration_error: f64,
    /// The mean number of features over the fits.
    pub mean_features: Option<f64>,
    /// The mean number of leaves over the fits, if the classifier is one tree.
    pub mean_leaves: Option<f64>,
    /// With more than two classes.
    #[serde(flatten)]
    pub by_class: Option<ClassFigures>,
    /// For each fold, if the learner was tuned.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chosen: Vec<Choice>,
}

pub struct Measured {
    pub contender: Contender,
    pub figures: Figures,
}

impl Measured {
    /// F1 or, with more than two classes, macro F1.
    pub fn score(&self) -> f64 {
        self.figures.by_class.as_ref().map_or(self.figures.f1, |classes| classes.macro_f1)
    }
}

pub struct Comparison {
    pub learners: Vec<Measured>,
    /// Rules that learn nothing, which a learner must beat to be worth having.
    pub baselines: Vec<Measured>,
    /// How many independent units the intervals rest on.
    pub units: usize,
    best: usize,
}

impl Comparison {
    /// There must be a learner, and all must have answered the same cases.
    pub fn new(
        cases: &Cases,
        learners: Vec<Contender>,
        baselines: Vec<Contender>,
        seed: u64,
    ) -> Self {
        let f1_of = |index: usize| pooled(&learners[index].answers).f1();
        // Reversed, so that the first of equals wins.
        let best = (0..learners.len()).rev().max_by(|&a, &b| f1_of(a).total_cmp(&f1_of(b)));
        let best = best.expect("at least one learner");
        let leader = cases.by_unit(&learners[best].answers);
        let leader =
            Leader { f1: f1_of(best), resamples: resampled(&leader, seed), units: leader.len() };
        let measure = |contenders: Vec<Contender>| {
            let measure = |contender| Measured {
                figures: figures(&contender, cases, &leader, seed),
                contender,
            };
            contenders.into_par_iter().map(measure).collect()
        };
        Self {
            learners: measure(learners),
            baselines: measure(baselines),
            units: leader.units,
            best,
        }
    }

    /// The learner with the highest F1.
    pub fn best(&self) -> &Measured {
        &self.learners[self.best]
    }

    /// The strongest baseline, if no learner beats it.
    pub fn unbeaten_baseline(&self) -> Option<&Measured> {
        let by_score = |a: &&Measured, b: &&Measured| a.score().total_cmp(&b.score());
        let best = self.learners.iter().max_by(by_score)?;
        self.baselines.iter().max_by(by_score).filter(|rule| rule.score() >= best.score())
    }

    /// The learners, then the baselines.
    pub fn all(&self) -> impl Iterator<Item = &Measured> + Clone {
        self.learners.iter().chain(&self.baselines)
    }
}

struct Leader {
    f1: f64,
    resamples: Vec<Confusion>,
    units: usize,
}

fn pooled(answers: &[Answer]) -> Confusion {
    Confusion::by(answers, 1, |_| 0)[0]
}

/// Resamples with no entity are left out, since they have no recall.
fn resampled(units: &[Confusion], seed: u64) -> Vec<Confusion> {
    let mut sums: Vec<Confusion> =
        resample(units.len(), seed, |drawn| drawn.iter().map(|&unit| &units[unit]).sum());
    sums.retain(|counts| counts.entities() > 0);
    sums
}

fn figures(contender: &Contender, cases: &Cases, leader: &Leader, seed: u64) -> Figures {
    let Contender { answers, sizes, .. } = contender;
    let counts = pooled(answers);
    let resamples = resampled(&cases.by_unit(answers), seed);
    let gaps = resamples.iter().zip(&leader.resamples).map(|(own, best)| own.f1() - best.f1());
    let repeats = answers.iter().map(|answer| answer.repeat + 1).max().unwrap_or(0);
    let repeats = Confusion::by(answers, repeats, |answer| answer.repeat);
    let sites = cases.by_site(answers);
    let curve = Curve::of(answers);
    Figures {
        precision: counts.precision(),
        recall: counts.recall(),
        f1: counts.f1(),
        accuracy: counts.accuracy(),
        counts,
        precision_interval: interval(resamples.iter().map(Confusion::precision)),
        recall_interval: interval(resamples.iter().map(Confusion::recall)),
        f1_interval: interval(resamples.iter().map(Confusion::f1)),
        f1_gap: counts.f1() - leader.f1,
        f1_gap_interval: interval(gaps),
        f1_deviation: metrics::deviation(&repeats.iter().map(Confusion::f1).collect::<Vec<_>>()),
        site_mean_f1: metrics::mean(
            sites.iter().filter(|site| site.entities() > 0).map(Confusion::f1),
        ),
        site_mean_accuracy: metrics::mean(
            sites.iter().filter(|site| site.total() > 0).map(Confusion::accuracy),
        ),
        pr_area: curve.as_ref().map(Curve::pr_area),
        roc_area: curve.as_ref().map(Curve::roc_area),
        brier: metrics::brier(answers),
        calibration_error: metrics::calibration_error(answers),
        mean_features: metrics::mean(sizes.iter().map(|size| size.features as f64)),
        mean_leaves: metrics::mean(sizes.iter().filter_map(|size| Some(size.leaves? as f64))),
        by_class: ClassFigures::of(cases, answers, seed),
        chosen: contender.choices.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten sites of twenty pages, half of them entities.
    fn cases() -> Cases {
        let sites: Vec<_> = (0..200).map(|case| case / 20).collect();
        let site_names = (0..10).map(|site| site.to_string()).collect();
        Cases { units: sites.clone(), sites, site_names, ..Cases::default() }
    }

    fn missing(is_missed: impl Fn(usize) -> bool) -> Contender {
        let answer = |case: usize| {
            let label = case.is_multiple_of(2);
            let guess = label && !is_missed(case);
            Answer { case, label, guess, probability: f64::from(guess), ..Answer::default() }
        };
        Contender { answers: (0..200).map(answer).collect(), ..Contender::default() }
    }

    #[test]
    fn mistakes_heaped_on_a_few_sites_widen_the_interval() {
        let learners = vec![missing(|case| case % 20 < 4), missing(|case| case < 40)];
        let comparison = Comparison::new(&cases(), learners, Vec::new(), 0);
        let [spread, heaped] = [0, 1].map(|index| &comparison.learners[index].figures);
        assert_eq!((spread.recall, heaped.recall), (0.8, 0.8));
        assert_eq!(spread.recall_interval, Some([0.8, 0.8]));
        assert_eq!(heaped.recall_interval, Some([0.5, 1.0]));
        assert_eq!(heaped.site_mean_f1, Some(0.8));
    }

    #[test]
    fn pairing_tells_apart_learners_whose_intervals_overlap() {
        let learners = vec![missing(|case| case < 60 || case % 20 == 0), missing(|case| case < 60)];
        let comparison = Comparison::new(&cases(), learners, Vec::new(), 0);
        let (worse, best) = (&comparison.learners[0].figures, &comparison.best().figures);
        assert!(worse.f1_interval.unwrap()[1] > best.f1 && best.f1 > worse.f1);
        assert!(worse.f1_gap_interval.unwrap()[1] < 0.0);
        assert_eq!(best.f1_gap_interval, Some([0.0, 0.0]));
    }
}
