//! How good a model each number of labels gives, with known labels standing in for the person.

use garimpo_base::seed;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::metrics::{Answer, Confusion, deviation, mean};
use crate::active::{self, ActiveLearner, Candidate};
use crate::features::Task;
use crate::model::{Classifier, Example};

/// Who picks the pages to label.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Chooser {
    /// Active learning, under the name that `metrics.json` and experiment files give it.
    #[serde(rename = "teacher")]
    Active,
    Random,
}

/// One sitting: the pages that may be labelled, and pages of other sites to test on.
pub struct Sitting<'a> {
    /// Each with its template.
    pub pool: Vec<(&'a Example, &'a str)>,
    pub test: Vec<&'a Example>,
    pub repeat: usize,
    pub seed: u64,
}

/// What a sitting gave. Each pair is active learning's, then random choice's.
pub struct Sat {
    repeat: usize,
    pages: usize,
    entities: usize,
    /// For each number of labels.
    curve: Vec<[Confusion; 2]>,
    whole: Confusion,
    /// None if the labels ran out first.
    until_both_classes: [Option<usize>; 2],
}

impl Sitting<'_> {
    /// `labels` rise. The active learner retrains after every `batch` labels.
    pub fn sit(&self, labels: &[usize], batch: usize) -> Sat {
        let most = labels.last().map_or(0, |most| self.pool.len().min(*most));
        let mut at_random = Vec::from_iter(0..self.pool.len());
        at_random.shuffle(&mut seed::rng(self.seed, "random labels"));
        let orders = [&self.asked_about(most, batch), &at_random[..most]];
        let label = |page: &usize| self.pool[*page].0.label;
        let until_both = |order: &[usize]| {
            order.iter().position(|page| label(page) != label(&order[0])).map(|place| place + 1)
        };
        let point = |&count: &usize| orders.map(|order| self.test(&order[..count.min(most)]));
        Sat {
            repeat: self.repeat,
            pages: self.pool.len(),
            entities: at_random.iter().filter(|page| label(page)).count(),
            curve: labels.iter().map(point).collect(),
            whole: self.test(&at_random),
            until_both_classes: orders.map(until_both),
        }
    }

    /// The first `most` pages that active learning asks about. It learns a label only by asking.
    fn asked_about(&self, most: usize, batch: usize) -> Vec<usize> {
        let candidate = |&(example, template): &(&Example, &str)| Candidate {
            observation: example.observation.clone(),
            site: example.site.to_string(),
            template: template.to_owned(),
            hint: None,
        };
        let mut learner = ActiveLearner::new(self.pool.iter().map(candidate).collect(), self.seed);
        let mut answers = Vec::new();
        while answers.len() < most {
            learner.learn(&answers);
            let asked = learner.next(batch.min(most - answers.len()), |_| false);
            answers.extend(asked.into_iter().map(|page| (page, self.pool[page].0.label)));
        }
        answers.into_iter().map(|(page, _)| page).collect()
    }

    /// Tests what `toolkit train` makes of these pages. One class gives no model, which finds nothing.
    fn test(&self, labelled: &[usize]) -> Confusion {
        let mut training: Vec<_> = labelled.iter().map(|&page| self.pool[page].0).collect();
        training.sort_by_key(|example| example.entry);
        let model = Classifier::fit(Task::Page, &training, &active::recipe()).ok();
        let answer = |example: &&Example| {
            let probability = model.as_ref().map_or(0.0, |m| m.probability(&example.observation));
            let guess = model.as_ref().is_some_and(|model| probability >= model.threshold);
            Answer {
                case: example.entry,
                label: example.label,
                guess,
                probability,
                ..Answer::default()
            }
        };
        Confusion::by(&Vec::from_iter(self.test.iter().map(answer)), 1, |_| 0)[0]
    }
}

/// Means over the seeds, each of which pools the counts of its folds.
#[derive(Debug, Clone, Serialize)]
pub struct Figures {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub f1_deviation: Option<f64>,
    /// The worst seed's and the best's.
    pub f1_range: [f64; 2],
}

/// All the sittings on one pool.
pub struct Curves {
    pub name: String,
    /// In the order of their repeats.
    pub sittings: Vec<Sat>,
}

impl Chooser {
    pub const ALL: [Self; 2] = [Self::Active, Self::Random];
}

impl Curves {
    /// At the `step`th number of labels.
    pub fn at(&self, step: usize, chooser: Chooser) -> Figures {
        self.figures(|sat| &sat.curve[step][chooser as usize])
    }

    /// With every page of the pool labelled.
    pub fn whole(&self) -> Figures {
        self.figures(|sat| &sat.whole)
    }

    fn figures(&self, counts: impl Fn(&Sat) -> &Confusion) -> Figures {
        let seeds = self.sittings.chunk_by(|a, b| a.repeat == b.repeat);
        let seeds: Vec<Confusion> = seeds.map(|folds| folds.iter().map(&counts).sum()).collect();
        let average = |of: fn(&Confusion) -> f64| mean(seeds.iter().map(of)).unwrap_or(0.0);
        let mut f1: Vec<_> = seeds.iter().map(Confusion::f1).collect();
        f1.sort_by(f64::total_cmp);
        Figures {
            precision: average(Confusion::precision),
            recall: average(Confusion::recall),
            f1: average(Confusion::f1),
            f1_deviation: deviation(&f1),
            f1_range: [f1[0], f1[f1.len() - 1]],
        }
    }

    /// The mean number of pages in the pool, and of entities among them.
    pub fn size(&self) -> [Option<f64>; 2] {
        let average = |of: fn(&Sat) -> usize| mean(self.sittings.iter().map(|sat| of(sat) as f64));
        [average(|sat| sat.pages), average(|sat| sat.entities)]
    }

    /// The labels until both classes were seen: the mean and the most. None if some sitting never saw both.
    pub fn until_both_classes(&self, chooser: Chooser) -> Option<(f64, usize)> {
        let counts = self.sittings.iter().map(|sat| sat.until_both_classes[chooser as usize]);
        let counts: Vec<usize> = counts.collect::<Option<_>>()?;
        mean(counts.iter().map(|&count| count as f64)).zip(counts.iter().copied().max())
    }
}
