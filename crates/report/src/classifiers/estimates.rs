//! A classifier's main figures, each with its interval.

use garimpo_learn::eval::comparison::Measured;

use crate::Estimate;

pub fn f1(measured: &Measured) -> Estimate {
    Estimate { value: measured.figures.f1, interval: measured.figures.f1_interval }
}

pub fn precision(measured: &Measured) -> Estimate {
    Estimate { value: measured.figures.precision, interval: measured.figures.precision_interval }
}

pub fn recall(measured: &Measured) -> Estimate {
    Estimate { value: measured.figures.recall, interval: measured.figures.recall_interval }
}
