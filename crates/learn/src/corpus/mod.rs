//! Labelled pages: reading them as people keep them, splitting them by site, and checking them.

mod alike;
pub mod arff;
pub mod classes;
pub mod columns;
mod dataset;
mod entry;
pub mod examples;
pub mod labels;
pub mod libsvm;
pub mod lists;
pub mod manifest;
mod open;
mod options;
pub mod saved;
pub mod sheet;
pub mod split;
pub mod stats;
mod wording;

pub use columns::Column;
pub use dataset::{Corpus, UNKNOWN_SITE};
pub use entry::{Entry, Part, Unreadable};
pub use examples::{ExampleRow, read_example_rows};
pub use labels::meaning as label_meaning;
pub use lists::{parse_url, read_truth, read_url_list};
pub use options::OpenOptions;
