//! A study, from a TOML file or from flags: runs it, writes its report, and holds it to its floors.

mod crawls;
mod fields;
mod file;
mod floors;
mod labelling;
mod perform;
mod rivals;
mod root;
mod run;
mod section;
mod sites;
mod study;
mod topics;

use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result, files};
use garimpo_learn::eval::comparison::{Comparison, Figures, Measured};
use garimpo_learn::eval::findings::Findings;
use garimpo_learn::eval::pairs::Pair;
use garimpo_report as report;
use garimpo_report::Document;
use serde_json::{Value, json};

use self::study::{Draft, Study, row};

pub use file::{is_experiment, with_settings};
pub use floors::Floor;
pub use run::{Run, adjust};
pub use sites::crawl_sites;
pub use topics::crawl_topic;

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

/// One classifier's figures in one task: a row of `results` in `metrics.json`.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// Its run's name, in an experiment that names them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// `page`, `link` or, for features made elsewhere, `arff`.
    pub task: String,
    /// The feature set's name.
    pub features: String,
    /// The learner's name.
    pub learner: String,
    /// On a learning curve, how many sites it was trained on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub training_sites: Option<usize>,
    /// For the entity class, pooled over the test folds.
    #[serde(flatten)]
    pub figures: Figures,
}

/// A paired test of two classifiers in one task: a row of `comparisons` in `metrics.json`.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct PairedTest {
    /// Its run's name, in an experiment that names them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// As in [`Measurement::task`].
    pub task: String,
    /// The two classifiers, and how they differ.
    #[serde(flatten)]
    pub pair: Pair,
}

pub struct Outcome {
    pub comparisons: Vec<PairedTest>,
    pub results: Vec<Measurement>,
    pub baselines: Vec<Measurement>,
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

    /// Adds predictions to the only run.
    pub fn add_predictions(&mut self, predictions: &[(String, PathBuf)]) -> Result<()> {
        match &mut self.runs[..] {
            [only] => only.predictions.extend_from_slice(predictions),
            _ if predictions.is_empty() => {}
            _ => {
                return Err(Error::input(
                    "--predictions needs an experiment of one run; give each run its own `predictions` in the file",
                ));
            }
        }
        Ok(())
    }

    /// Writes the report and `metrics.json` into `out`.
    pub fn run(&self, out: &Path, progress: &Progress) -> Result<Outcome> {
        // A folder that cannot be made should not cost the whole study first.
        files::create_folder(out)?;
        let mut findings = Vec::new();
        for runs in self.runs.chunk_by(Run::reads_same_data) {
            findings.extend(perform::perform(runs, progress)?);
        }

        let mut document = Document::new(&self.title);
        let mut warnings = report::classifiers::unbeaten_baselines(&findings);
        warnings.iter().for_each(|warning| _ = document.warning(warning));
        for paragraph in self.about.split("\n\n").filter(|text| !text.trim().is_empty()) {
            document.paragraph(paragraph.trim());
        }
        let ranks =
            report::classifiers::ranks(&findings, self.runs.first().map_or(0, |run| run.seed));
        report::classifiers::write(&mut document, &findings, &ranks);
        report::classifiers::files::write(out, &findings)?;
        for warning in findings.iter().flat_map(|run| &run.warnings) {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
        let tables = report::classifiers::terminal(&findings);
        let results = measurements(&findings, |comparison| &comparison.learners);
        let baselines = measurements(&findings, |comparison| &comparison.baselines);
        let comparisons = comparisons(&findings);
        let mut metrics = self.metrics(&findings, &results, &baselines);
        metrics["comparisons"] = json!(comparisons);
        metrics["ranks"] =
            ranks.iter().map(|(task, ranks)| row(json!({"task": task}), ranks)).collect();
        let mut draft = Draft { document, metrics, tables, warnings };
        for study in &self.studies {
            study.perform(out, &mut draft, progress)?;
        }
        let Draft { document, metrics, tables, warnings } = draft;
        files::write_json(&out.join("metrics.json"), &metrics)?;
        Ok(Outcome {
            comparisons,
            results,
            baselines,
            tables: tables.join("\n"),
            report: document.write(out)?,
            warnings,
            metrics,
        })
    }

    fn metrics(
        &self,
        findings: &[Findings],
        results: &[Measurement],
        baselines: &[Measurement],
    ) -> Value {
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

fn measurements(findings: &[Findings], list: fn(&Comparison) -> &[Measured]) -> Vec<Measurement> {
    let mut rows = Vec::new();
    for run in findings {
        for task in &run.tasks {
            for (training_sites, comparison) in &task.steps {
                rows.extend(list(comparison).iter().map(|each| Measurement {
                    run: Some(run.name.clone()).filter(|name| !name.is_empty()),
                    task: task.task.clone(),
                    features: each.contender.features.clone(),
                    learner: each.contender.learner.clone(),
                    training_sites: *training_sites,
                    figures: each.figures.clone(),
                }));
            }
        }
    }
    rows
}

fn comparisons(findings: &[Findings]) -> Vec<PairedTest> {
    let mut rows = Vec::new();
    for run in findings {
        for task in &run.tasks {
            rows.extend(task.pairs.iter().map(|pair| PairedTest {
                run: Some(run.name.clone()).filter(|name| !name.is_empty()),
                task: task.task.clone(),
                pair: pair.clone(),
            }));
        }
    }
    rows
}
