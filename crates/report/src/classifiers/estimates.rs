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

/// None for two classes.
pub fn macro_f1(measured: &Measured) -> Option<Estimate> {
    let classes = measured.figures.by_class.as_ref()?;
    Some(Estimate { value: classes.macro_f1, interval: classes.macro_f1_interval })
}
