//! Tables, plots and the reports made of them.

pub mod crawl;
