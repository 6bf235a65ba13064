//! Measures of classifiers and of crawls.

pub mod crawl;
