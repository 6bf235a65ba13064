//! Figures of a classifier of more than two classes.

use serde::Serialize;

use super::bootstrap::{interval, resample};
use super::comparison::Cases;
use super::metrics::{Answer, Confusion};
use super::paired::{score, sum};

/// How well each of more than two classes was told from the rest.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ClassFigures {
    /// The mean F1 of the classes.
    pub macro_f1: f64,
    /// Its 95% bootstrap interval.
    pub macro_f1_interval: Option<[f64; 2]>,
    /// The entities' first.
    pub classes: Vec<OneClass>,
    /// A row for each true class and a column for each predicted one, in the order of `classes`.
    pub confusion_matrix: Vec<Vec<usize>>,
}

/// One class against all the rest.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct OneClass {
    /// Its label.
    pub class: String,
    /// The share of the cases given this class that have it.
    pub precision: f64,
    /// The share of its cases that were given it.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// How many of the tested cases have it.
    pub support: usize,
}

impl Cases {
    /// The answers to the question whether a case is of this class.
    pub(super) fn against_rest(&self, answers: &[Answer], class: usize) -> Vec<Answer> {
        let asked = |answer: &Answer| Answer {
            label: self.classes[answer.case] == class,
            guess: answer.class == class,
            ..*answer
        };
        answers.iter().map(asked).collect()
    }
}

impl ClassFigures {
    /// None for two classes.
    pub fn of(cases: &Cases, answers: &[Answer], seed: u64) -> Option<Self> {
        let count = Some(cases.class_names.len()).filter(|count| *count > 0)?;
        let mut confusion_matrix = vec![vec![0; count]; count];
        answers.iter().for_each(|own| confusion_matrix[cases.classes[own.case]][own.class] += 1);
        let one = |(class, name): (usize, &String)| {
            let counts = Confusion::by(&cases.against_rest(answers, class), 1, |_| 0)[0];
            let (precision, recall, f1) = (counts.precision(), counts.recall(), counts.f1());
            OneClass { class: name.clone(), precision, recall, f1, support: counts.entities() }
        };
        let parts = cases.parts(answers);
        let over = |units: &[usize]| score(&sum(units.iter().map(|&unit| &parts[unit])));
        Some(Self {
            macro_f1: score(&sum(&parts)),
            macro_f1_interval: interval(resample(parts.len(), seed, over)),
            classes: cases.class_names.iter().enumerate().map(one).collect(),
            confusion_matrix,
        })
    }
}
