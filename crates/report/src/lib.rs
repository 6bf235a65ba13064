//! Tables, plots, and the reports and exports made of them.
//!
//! A [`Table`] is built a column at a time and written in five formats. A [`Document`] holds tables
//! and plots, and becomes `report.html` and `report.md`. Text from pages is escaped for each format.
//! This is the only crate that uses polars and plotters.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

pub mod audit;
pub mod changes;
pub mod classifiers;
pub mod clusters;
pub mod coverage;
pub mod crawl;
mod document;
mod escape;
pub mod export;
pub mod labelling;
pub mod parquet;
mod plot;
pub mod ranking;
mod significance;
pub mod strategies;
mod table;
pub mod topic;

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

/// An object as `key=value` words, without what is unset or `hidden`, or a name that adds nothing.
pub fn settings_line(settings: &serde_json::Value, hidden: &[&str]) -> String {
    use serde_json::Value;
    let is_idle_name = |key: &str| {
        key == "name"
            && ["learner", "set", "strategy"].iter().any(|kind| settings[kind] == settings[key])
    };
    let fields = settings.as_object().into_iter().flatten();
    let words = fields
        .filter(|(key, _)| !hidden.contains(&key.as_str()) && !is_idle_name(key))
        .filter_map(|(key, value)| match value {
            Value::Null => None,
            Value::Array(items) if items.is_empty() => None,
            Value::Object(_) => Some(format!("{key}=({})", settings_line(value, &[]))),
            Value::String(word) if !word.contains(' ') => Some(format!("{key}={word}")),
            _ => Some(format!("{key}={value}")),
        });
    words.collect::<Vec<_>>().join(" ")
}
