//! Measures of classifiers.

pub mod bootstrap;
pub mod classes;
pub mod comparison;
pub mod findings;
pub mod labelling;
pub mod lineup;
pub mod metrics;
pub mod outside;
pub mod pages;
pub mod paired;
pub mod pairs;
pub mod ranking;
pub mod ranks;
pub mod rows;
pub mod trials;
