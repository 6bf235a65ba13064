//! Tables, plots and the reports made of them.

pub mod crawl;
mod document;
mod escape;
pub mod parquet;
mod plot;
mod table;

pub use document::Document;
pub use plot::{Bars, Boxes, Lines, Svg};
pub use table::Table;

/// A figure and, where it is known, its interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { value, interval: None }
    }
}
