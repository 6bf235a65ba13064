use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, counted};
use garimpo_learn::eval::lineup::{Member, Team};
use garimpo_learn::eval::trials::{MOST_FOLDS, MOST_REPEATS, Method, Split, Trial};
use garimpo_learn::features::{FeatureSet, Task};
use garimpo_learn::learner::{Learner, Settings};

use super::input::owned_paths;
use super::{Corpus, CorpusOptions, FitOptions, Job, TestFold};
use crate::experiment::{
    Experiment, Floor, Measurement, Outcome, PairedTest, Run, adjust, is_experiment, with_settings,
};

/// The options of [`evaluate`]. An experiment file takes only `model`, `predictions`, `data` and the floors.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// By default each that the corpus can give.
    pub tasks: Vec<Task>,
    /// By default `Classic` with every learner, and `Rich` with its own.
    pub features: Vec<FeatureSet>,
    /// By default all but `Forest` and `Blend`.
    pub learners: Vec<Learner>,
    /// Scores this model as it is: a file, or a bundled model's name.
    pub model: Option<String>,
    /// Sets the learners as near to Weka's defaults as they go.
    pub weka: bool,
    /// Options of the learners, each such as `ridge=0.1`.
    pub set: Vec<String>,
    /// Chooses each learner's other options inside each training fold.
    pub tune: bool,
    /// Other programs' predictions, as `toolkit predict` prints them, each with a name for its row.
    pub predictions: Vec<(String, PathBuf)>,
    /// The classifiers to test against each other, by learner or as `features/learner`; by default every two.
    pub pairs: Vec<[String; 2]>,
    /// What shapes every fit.
    pub fit: FitOptions,
    /// By default the corpus's own split, else 5 folds by site.
    pub split: Method,
    /// Makes this many folds.
    pub folds: Option<usize>,
    /// Tests once, on this share of the pages.
    pub test_fraction: Option<f64>,
    /// Makes the classes even on each side.
    pub balance: bool,
    /// Repeats with this many seeds: 1.
    pub repeats: Option<usize>,
    /// The folder that an experiment's paths start from; by default the file's own.
    pub data: Option<PathBuf>,
    /// For [`Evaluation::check`], besides the experiment's own.
    pub floors: Vec<Floor>,
    /// Refuses to start if there would be no floor to check.
    pub needs_floors: bool,
    /// How to read the sources.
    pub corpus: CorpusOptions,
}

/// What [`evaluate`] measured.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evaluation {
    /// One for each classifier and task.
    pub results: Vec<Measurement>,
    /// Rules that learn nothing, which a learner must beat.
    pub baselines: Vec<Measurement>,
    /// Paired tests of the classifiers.
    pub comparisons: Vec<PairedTest>,
    /// All of `metrics.json`, with an experiment's crawl, topic and labelling studies.
    pub metrics: serde_json::Value,
    /// What to know before trusting the figures.
    pub warnings: Vec<String>,
    /// The main tables, as `toolkit eval` prints them.
    pub summary: String,
    /// The path of `report.html`.
    pub report: PathBuf,
    floors: Vec<Floor>,
}

/// Compares classifiers on sites that they were not trained on, and writes a report in `out`.
///
/// The sources are corpora, an experiment file, an ARFF file, or a pair for training and test.
pub fn evaluate(
    sources: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
    options: &EvalOptions,
) -> Job<Evaluation> {
    let (sources, out, options) = (owned_paths(sources), out.as_ref().to_owned(), options.clone());
    Job::new("eval", move |progress| {
        let experiment = options.experiment(&sources?)?;
        if options.needs_floors && experiment.floors.is_empty() {
            return Err(no_floor());
        }
        let Outcome { results, baselines, comparisons, metrics, warnings, tables, report } =
            experiment.run(&out, progress)?;
        let floors = experiment.floors;
        Ok(Evaluation {
            results,
            baselines,
            comparisons,
            metrics,
            warnings,
            summary: tables,
            report,
            floors,
        })
    })
}

fn no_floor() -> Error {
    Error::input(
        "--check has no floor to check; add --floor f1=0.9, or [[floors]] to the experiment",
    )
}

impl Evaluation {
    /// Gives how many floors held, or fails with [`Error::CheckFailed`].
    pub fn check(&self) -> Result<usize> {
        if self.floors.is_empty() {
            return Err(no_floor());
        }
        let problems = self.floors.iter().map(|floor| floor.shortfalls(&self.metrics));
        let problems = problems.collect::<Result<Vec<_>>>()?.concat();
        if problems.is_empty() {
            return Ok(self.floors.len());
        }
        let summary = format!("the check failed on {}", counted(problems.len(), "figure"));
        Err(Error::CheckFailed { summary, problems })
    }
}

impl EvalOptions {
    /// The folds that [`evaluate`] uses on this corpus, for predictions of your own on equal terms.
    pub fn folds_of(&self, corpus: &Corpus) -> Result<Vec<TestFold>> {
        let run = self.described_run(&[])?;
        let trials = run.split.plan_for(&corpus.inner, run.repeats, run.seed)?.trials.into_iter();
        let fold = |own: Trial| TestFold {
            repeat: own.repeat,
            fold: own.number,
            train: own.fold.train,
            test: own.fold.test,
        };
        Ok(trials.map(fold).collect())
    }

    fn described_run(&self, sources: &[PathBuf]) -> Result<Run> {
        let teams = self.features.iter().map(|&set| Team::new(set, Vec::new())).collect();
        let learners: Vec<_> =
            self.learners.iter().map(|&learner| Member::from(Settings::new(learner))).collect();
        let mut run = Run::choosing(sources.to_vec(), &self.tasks, teams, &learners)?;
        let is_arff = run.is_arff();
        for team in run.teams_mut() {
            let shaped = self.fit.shaping.settings(team.features.set);
            if is_arff && shaped != team.features {
                return Err(Error::input(
                    "an ARFF file brings its own features; only --top-features can change them",
                ));
            }
            (team.features, team.top_features) = (shaped, self.fit.top());
        }
        for Member { settings, grid, .. } in run.members_mut() {
            let solver = self.fit.solver;
            *settings = with_settings(Settings { solver, ..settings.clone() }, &self.set)?;
            adjust(settings, grid, self.tune, self.weka);
        }
        let Self { split: method, folds, test_fraction, balance, repeats, .. } = *self;
        for (name, count, least, most) in
            [("folds", folds, 2, MOST_FOLDS), ("repeats", repeats, 1, MOST_REPEATS)]
        {
            if count.is_some_and(|count| !(least..=most).contains(&count)) {
                return Err(Error::input(format!("`{name}` must be from {least} to {most}")));
            }
        }
        let split = Split { method, folds, test_fraction, balance };
        split.check()?;
        let (options, repeats) = (self.corpus.labelled(), repeats.unwrap_or(1));
        Ok(Run { options, split, repeats, seed: self.fit.seed, pairs: self.pairs.clone(), ..run })
    }

    fn experiment(&self, sources: &[PathBuf]) -> Result<Experiment> {
        let run = self.described_run(sources)?;
        let mut experiment = match sources {
            [file] if is_experiment(file) => {
                if run.settings() != Run::new(run.sources.clone())?.settings()
                    || !run.options.columns.is_empty()
                {
                    return Err(Error::in_file(
                        file,
                        "holds all of its settings, so that it can be repeated; change them there, not with flags",
                    ));
                }
                Experiment::open(file, self.data.as_deref())?
            }
            sources if sources.iter().any(|source| is_experiment(source)) => {
                return Err(Error::input(
                    "give an experiment file alone; it names its own corpora",
                ));
            }
            _ if self.data.is_some() => {
                return Err(Error::input(
                    "--data is for an experiment file; give a corpus by its own path",
                ));
            }
            _ => {
                let plain = Run::choosing(run.sources.clone(), &self.tasks, Vec::new(), &[])?;
                let plain = Run {
                    seed: run.seed,
                    options: run.options.clone(),
                    pairs: run.pairs.clone(),
                    ..plain
                };
                if self.model.is_some() && run.settings() != plain.settings() {
                    return Err(Error::input(
                        "--model is scored as it is; give no features, learner or split with it",
                    ));
                }
                Experiment::of(run)
            }
        };
        if let Some(model) = &self.model {
            experiment.use_model(model);
        }
        experiment.add_predictions(&self.predictions)?;
        experiment.floors.extend(self.floors.iter().cloned());
        Ok(experiment)
    }
}
