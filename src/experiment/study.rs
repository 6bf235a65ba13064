//! A table of an experiment file that is a study of its own, such as `[crawl]`.

use std::path::Path;

use garimpo_base::{Progress, Result};
use garimpo_report::Document;
use serde_json::{Value, json};

pub(super) trait Study {
    /// Adds its results to `report`. Files of its own may go inside `out`.
    fn perform(&self, out: &Path, report: &mut Draft, progress: &Progress) -> Result<()>;

    /// Takes the model that `--model` names, if it scores with one.
    fn use_model(&mut self, _model: &str) {}
}

/// An experiment's results so far.
pub(super) struct Draft {
    pub document: Document,
    /// The object that becomes `metrics.json`.
    pub metrics: Value,
    /// The main tables, for a terminal.
    pub tables: Vec<String>,
    pub warnings: Vec<String>,
}

impl Draft {
    /// Both in the report and on the terminal.
    pub fn warn(&mut self, warning: String) {
        self.document.warning(&warning);
        self.warnings.push(warning);
    }
}

/// One flat object: the `names` that are not null, then the figures.
pub(super) fn row(mut names: Value, figures: &impl serde::Serialize) -> Value {
    if let (Value::Object(row), Value::Object(figures)) = (&mut names, json!(figures)) {
        row.retain(|_, name| !name.is_null());
        row.extend(figures);
    }
    names
}
