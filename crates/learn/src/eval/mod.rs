//! Measures of classifiers.

pub mod bootstrap;
pub mod comparison;

pub mod findings;
pub mod labelling;
pub mod lineup;
pub mod metrics;
pub mod pages;
pub mod ranking;
pub mod rows;

pub mod trials;
