//! What tables and plots call a classifier.

use garimpo_learn::eval::comparison::{Comparison, Measured};

pub fn full_name(measured: &Measured) -> String {
    format!("{} {}", measured.contender.features, measured.contender.learner)
}

/// The shortest name that tells a learner from the others of its comparison.
pub fn label(comparison: &Comparison, measured: &Measured) -> String {
    let own = &measured.contender;
    let mut others = comparison
        .learners
        .iter()
        .map(|other| &other.contender)
        .filter(|other| !other.sizes.is_empty());
    if own.sizes.is_empty() || others.clone().all(|other| other.features == own.features) {
        own.learner.clone()
    } else if others.all(|other| other.learner == own.learner) {
        own.features.clone()
    } else {
        full_name(measured)
    }
}
