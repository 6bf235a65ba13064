//! Figures of one classifier's answers. All are for the entity class.

use std::iter::Sum;

use serde::Serialize;

const CALIBRATION_BINS: usize = 10;

/// What a classifier said of one test case.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Answer {
    /// Index of the case in its corpus or ARFF file.
    pub case: usize,
    pub repeat: usize,
    /// As the manifest numbers it.
    pub fold: usize,
    pub label: bool,
    pub guess: bool,
    /// The place of the class that was guessed.
    pub class: usize,
    pub probability: f64,
}

impl Answer {
    /// How far the probability is from the truth.
    pub fn error(&self) -> f64 {
        (f64::from(self.label) - self.probability).abs()
    }
}

/// A confusion matrix, in which entities are the positive class.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Confusion {
    /// Entities classified as entities.
    pub true_positives: usize,
    /// Others classified as entities.
    pub false_positives: usize,
    /// Entities classified as others.
    pub false_negatives: usize,
    /// Others classified as others.
    pub true_negatives: usize,
}

impl Confusion {
    /// The counts within each of `groups` groups.
    pub fn by(answers: &[Answer], groups: usize, group_of: impl Fn(&Answer) -> usize) -> Vec<Self> {
        let mut all = vec![Self::default(); groups];
        for answer in answers {
            let counts = &mut all[group_of(answer)];
            *match (answer.label, answer.guess) {
                (true, true) => &mut counts.true_positives,
                (false, true) => &mut counts.false_positives,
                (true, false) => &mut counts.false_negatives,
                (false, false) => &mut counts.true_negatives,
            } += 1;
        }
        all
    }

    pub fn entities(&self) -> usize {
        self.true_positives + self.false_negatives
    }

    pub fn correct(&self) -> usize {
        self.true_positives + self.true_negatives
    }

    pub fn mistakes(&self) -> usize {
        self.false_positives + self.false_negatives
    }

    pub fn total(&self) -> usize {
        self.correct() + self.mistakes()
    }

    pub fn precision(&self) -> f64 {
        share(self.true_positives, self.true_positives + self.false_positives)
    }

    pub fn recall(&self) -> f64 {
        share(self.true_positives, self.entities())
    }

    pub fn f1(&self) -> f64 {
        share(2 * self.true_positives, 2 * self.true_positives + self.mistakes())
    }

    pub fn accuracy(&self) -> f64 {
        share(self.correct(), self.total())
    }
}

impl<'a> Sum<&'a Confusion> for Confusion {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            true_positives: sum.true_positives + part.true_positives,
            false_positives: sum.false_positives + part.false_positives,
            false_negatives: sum.false_negatives + part.false_negatives,
            true_negatives: sum.true_negatives + part.true_negatives,
        })
    }
}

/// A share of nothing is 0, as in Weka and scikit-learn.
fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), x| (sum + x, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The sample standard deviation, which takes two values.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    let squares: f64 = values.iter().map(|x| (x - centre).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt())
}

/// The counts at every threshold, from the highest down. Equal probabilities pass together.
pub struct Curve(Vec<Confusion>);

impl Curve {
    /// None unless both classes were tested.
    pub fn of(answers: &[Answer]) -> Option<Self> {
        let entities = answers.iter().filter(|answer| answer.label).count();
        let others = answers.len() - entities;
        let mut ranked: Vec<_> = answers.iter().map(|a| (a.probability, a.label)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut hits, mut passed) = (0, 0);
        let steps = ranked.chunk_by(|a, b| a.0 == b.0).map(|tied| {
            hits += tied.iter().filter(|(_, label)| *label).count();
            passed += tied.len();
            Confusion {
                true_positives: hits,
                false_positives: passed - hits,
                false_negatives: entities - hits,
                true_negatives: others - (passed - hits),
            }
        });
        (entities > 0 && others > 0).then(|| Self(steps.collect()))
    }

    /// (recall, precision) as a staircase, whose area is [`Self::pr_area`].
    pub fn precision_recall(&self) -> Vec<(f64, f64)> {
        let mut reached = 0.0;
        let mut points = Vec::new();
        for step in &self.0 {
            if step.recall() > reached {
                points.extend([(reached, step.precision()), (step.recall(), step.precision())]);
                reached = step.recall();
            }
        }
        points
    }

    /// (false positive rate, recall), from the origin.
    pub fn roc(&self) -> Vec<(f64, f64)> {
        let alarms = |c: &Confusion| share(c.false_positives, c.false_positives + c.true_negatives);
        [(0.0, 0.0)].into_iter().chain(self.0.iter().map(|c| (alarms(c), c.recall()))).collect()
    }

    /// Average precision.
    pub fn pr_area(&self) -> f64 {
        area_under(&self.precision_recall())
    }

    pub fn roc_area(&self) -> f64 {
        area_under(&self.roc())
    }
}

fn area_under(points: &[(f64, f64)]) -> f64 {
    points.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0).sum()
}

/// The answers whose probabilities fall in one tenth of the range.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bin {
    pub answers: usize,
    pub mean_probability: f64,
    pub entity_share: f64,
}

/// The bins that hold answers, in rising order.
pub fn calibration(answers: &[Answer]) -> Vec<Bin> {
    let mut sums = [(0, 0.0, 0); CALIBRATION_BINS];
    for answer in answers {
        let bin = (answer.probability * CALIBRATION_BINS as f64) as usize;
        let (count, probability, entities) = &mut sums[bin.min(CALIBRATION_BINS - 1)];
        *count += 1;
        *probability += answer.probability;
        *entities += usize::from(answer.label);
    }
    let bin = |(answers, probability, entities): (usize, f64, usize)| Bin {
        answers,
        mean_probability: probability / answers as f64,
        entity_share: share(entities, answers),
    };
    sums.into_iter().filter(|sum| sum.0 > 0).map(bin).collect()
}

/// The expected calibration error: the mean gap between a bin's probability and its share of entities.
pub fn calibration_error(answers: &[Answer]) -> f64 {
    let gap = |bin: Bin| {
        share(bin.answers, answers.len()) * (bin.mean_probability - bin.entity_share).abs()
    };
    calibration(answers).into_iter().map(gap).sum()
}

pub fn brier(answers: &[Answer]) -> f64 {
    mean(answers.iter().map(|answer| answer.error().powi(2))).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    fn answers(pairs: impl IntoIterator<Item = (bool, f64)>) -> Vec<Answer> {
        let answer = |(case, (label, probability))| Answer {
            case,
            label,
            guess: probability >= 0.5,
            probability,
            ..Answer::default()
        };
        pairs.into_iter().enumerate().map(answer).collect()
    }

    fn assert_near(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
    }

    #[test]
    fn figures_match_a_worked_example() {
        let answers = answers([
            (true, 0.95),
            (false, 0.85),
            (true, 0.85),
            (false, 0.65),
            (true, 0.0),
            (false, 0.0),
        ]);
        let counts = Confusion::by(&answers, 1, |_| 0)[0];
        assert_near(counts.precision(), 2.0 / 4.0);
        assert_near(counts.recall(), 2.0 / 3.0);
        assert_near(counts.f1(), 4.0 / 7.0);
        let curve = Curve::of(&answers).unwrap();
        assert_near(curve.pr_area(), (1.0 + 2.0 / 3.0 + 0.5) / 3.0);
        assert_near(curve.roc_area(), (3.0 + 2.5 + 0.5) / 9.0);
        assert_near(calibration_error(&answers), (0.05 + 2.0 * 0.35 + 0.65 + 2.0 * 0.5) / 6.0);
        assert_near(brier(&answers), (0.0025 + 0.7225 + 0.0225 + 0.4225 + 1.0) / 6.0);
    }

    #[test]
    fn roc_area_is_the_share_of_pairs_in_the_right_order() {
        let mut rng = garimpo_base::seed::rng(1, "roc");
        for _ in 0..50 {
            let draw = |n| (n % 3 == 0, f64::from(rng.gen_range(0..=5)) / 5.0);
            let answers = answers((0..30).map(draw));
            let (entities, others): (Vec<&Answer>, Vec<_>) = answers.iter().partition(|a| a.label);
            let credit = |entity: &Answer, other: &Answer| {
                (f64::from(entity.probability.total_cmp(&other.probability) as i8) + 1.0) / 2.0
            };
            let pairs = entities.iter().flat_map(|e| others.iter().map(|o| credit(e, o)));
            assert_near(Curve::of(&answers).unwrap().roc_area(), mean(pairs).unwrap());
        }
    }

    #[test]
    fn one_class_has_no_curve() {
        assert!(Curve::of(&answers([(true, 0.9), (true, 0.1)])).is_none());
    }
}
