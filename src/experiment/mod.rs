//! A study, from a TOML file or from flags: runs it, writes its report, and holds it to its floors.

mod crawls;
mod fields;
mod file;
mod floors;
mod labelling;
mod perform;
mod run;
mod section;
mod sites;
mod study;
mod topics;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use file::{is_experiment, with_settings};
pub use floors::Floor;
pub use run::Run;
pub use sites::crawl_sites;
pub use topics::crawl_topic;

use self::study::{Draft, Study};
use crate::error::Result;
use crate::eval::findings::Findings;
use crate::files;
use crate::progress::Progress;
use crate::report::{self, Document};

/// Of `metrics.json`.
const METRICS_VERSION: u32 = 1;

pub struct Experiment {
    pub title: String,
    /// Paragraphs that open the report.
    pub about: String,
    runs: Vec<Run>,
    studies: Vec<Box<dyn Study>>,
    pub floors: Vec<Floor>,
}

pub struct Outcome {
    /// The main tables, for a terminal.
    pub tables: String,
    pub report: PathBuf,
    pub warnings: Vec<String>,
    /// The content of `metrics.json`.
    pub metrics: Value,
}

impl Experiment {
    pub fn of(run: Run) -> Self {
        let title = format!("Evaluation on {}", run.source_names().join(", "));
        Self {
            title,
            about: String::new(),
            runs: vec![run],
            studies: Vec::new(),
            floors: Vec::new(),
        }
    }

    /// Scores and crawls with this model, whatever the file said.
    pub fn use_model(&mut self, model: &str) {
        self.runs.iter_mut().for_each(|run| run.model = Some(model.to_owned()));
        self.studies.iter_mut().for_each(|study| study.use_model(model));
    }

    /// Writes the report and `metrics.json` into `out`.
    pub fn run(&self, out: &Path, progress: Progress) -> Result<Outcome> {
        // A folder that cannot be made should not cost the whole study first.
        files::create_folder(out)?;
        let mut findings = Vec::new();
        for runs in self.runs.chunk_by(Run::reads_same_data) {
            findings.extend(perform::perform(runs, progress)?);
        }

        let mut document = Document::new(&self.title);
        for paragraph in self.about.split("\n\n").filter(|text| !text.trim().is_empty()) {
            document.paragraph(paragraph.trim());
        }
        report::classifiers::write(&mut document, &findings);
        let mut warnings: Vec<String> = Vec::new();
        for warning in findings.iter().flat_map(|run| &run.warnings) {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
        let tables = report::classifiers::terminal(&findings);
        let mut draft = Draft { document, metrics: self.metrics(&findings), tables, warnings };
        for study in &self.studies {
            study.perform(out, &mut draft, progress)?;
        }
        let Draft { document, metrics, tables, warnings } = draft;
        files::write_json(&out.join("metrics.json"), &metrics)?;
        Ok(Outcome { tables: tables.join("\n"), report: document.write(out)?, warnings, metrics })
    }

    fn metrics(&self, findings: &[Findings]) -> Value {
        let (mut results, mut baselines) = (Vec::new(), Vec::new());
        for run in findings {
            for task in &run.tasks {
                for (training_sites, comparison) in &task.steps {
                    let lists = [
                        (&mut results, &comparison.learners),
                        (&mut baselines, &comparison.baselines),
                    ];
                    for (rows, measured) in lists {
                        rows.extend(measured.iter().map(|each| {
                            let names = json!({
                                "run": Some(&run.name).filter(|name| !name.is_empty()),
                                "task": task.task,
                                "features": each.contender.features,
                                "learner": each.contender.learner,
                                "training_sites": training_sites,
                            });
                            row(names, &each.figures)
                        }));
                    }
                }
            }
        }
        let record = |run: &Findings| json!({"name": run.name, "data": run.data, "method": run.method, "settings": run.settings, "warnings": run.warnings});
        json!({
            "version": METRICS_VERSION,
            "toolkit": env!("CARGO_PKG_VERSION"),
            "title": self.title,
            "results": results,
            "baselines": baselines,
            "runs": Vec::from_iter(findings.iter().map(record)),
        })
    }
}

/// One flat object: the `names` that are not null, then the figures.
fn row(mut names: Value, figures: &impl serde::Serialize) -> Value {
    if let (Value::Object(row), Value::Object(figures)) = (&mut names, json!(figures)) {
        row.retain(|_, name| !name.is_null());
        row.extend(figures);
    }
    names
}
