use std::path::PathBuf;

use clap::value_parser;

use super::corpus::CorpusArgs;
use super::terminal;
use super::train::RecipeArgs;
use crate::corpus::counted;
use crate::error::{Error, Result};
use crate::eval::lineup::{Member, Team};
use crate::eval::trials::{MOST_FOLDS, MOST_REPEATS, Method, Split};
use crate::experiment::{Experiment, Floor, Run, is_experiment, with_settings};
use crate::features::{FeatureSet, Task};
use crate::learn::{Learner, Settings};

/// Compare classifiers on sites that they were not trained on, and write a report
///
/// CORPUS may also be an experiment file (.toml), an ARFF file, or a pair of ARFF files for
/// training and test.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit eval corpus --out report
  toolkit eval corpus --task page --features classic,rich --learner logistic,svm --out report
  toolkit eval other-corpus --model shops.model --task page --check --floor f1=0.9 --out report
  toolkit eval train.arff test.arff --weka --out report
  toolkit eval experiments/ablations.toml --data DATA --out report")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The folder for report.html, report.md, metrics.json, plots and tables
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// page, link or both [default: each that the corpus can give]
    #[arg(long, value_name = "TASK,...", value_delimiter = ',')]
    task: Vec<Task>,
    /// classic, structural or rich [default: classic, and rich with its own learner]
    #[arg(long, value_name = "SET,...", value_delimiter = ',')]
    features: Vec<FeatureSet>,
    /// naive-bayes, gaussian-nb, c45, cart, logistic, simple-logistic, svm, forest or blend
    /// [default: the first seven]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    learner: Vec<Learner>,
    /// Score this model as it is: a file, real-estate or products
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// Set the learners as near to Weka's defaults as they go
    #[arg(long)]
    weka: bool,
    /// An option of the learners, such as ridge=0.1; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    recipe: RecipeArgs,
    #[command(flatten)]
    split: SplitArgs,
    /// The folder that an experiment's paths start from [default: the experiment file's]
    #[arg(long, value_name = "DIR", help_heading = GATE)]
    data: Option<PathBuf>,
    /// Exit with 1 if a figure is under its floor, and name each one
    #[arg(long, help_heading = GATE)]
    check: bool,
    /// A floor for every result, such as f1=0.9, besides the experiment's; may be repeated
    #[arg(long, value_name = "FIGURE=LEAST", requires = "check", help_heading = GATE)]
    floor: Vec<Floor>,
}

const GATE: &str = "Experiments and floors";
const SPLIT: &str = "Split (by default the corpus's own, else 5 folds by site)";

#[derive(clap::Args)]
struct SplitArgs {
    /// Make this many folds
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(2..=MOST_FOLDS as i64), help_heading = SPLIT)]
    folds: Option<u16>,
    /// Test once, on this share of the pages
    #[arg(long, value_name = "F", help_heading = SPLIT)]
    test_fraction: Option<f64>,
    /// Make the classes even on each side
    #[arg(long, help_heading = SPLIT)]
    balance: bool,
    /// Repeat with this many seeds
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=MOST_REPEATS as i64), help_heading = SPLIT)]
    repeats: u16,
    /// Ignore sites, to see how much that flatters
    #[arg(long, help_heading = SPLIT)]
    random_split: bool,
    /// Test on the training set, to check a learner against another program's
    #[arg(long, conflicts_with = "random_split", help_heading = SPLIT)]
    on_training: bool,
}

impl SplitArgs {
    fn split(&self) -> Split {
        let method = match (self.random_split, self.on_training) {
            (true, _) => Method::Random,
            (_, true) => Method::Training,
            _ => Method::Auto,
        };
        Split {
            method,
            folds: self.folds.map(usize::from),
            test_fraction: self.test_fraction,
            balance: self.balance,
        }
    }
}

impl Args {
    /// The run that the flags describe.
    fn described_run(&self) -> Result<Run> {
        let teams = self.features.iter().map(|&set| Team::new(set, Vec::new())).collect();
        let learners: Vec<_> =
            self.learner.iter().map(|&learner| Member::from(Settings::new(learner))).collect();
        let mut run = Run::choosing(self.corpus.corpora.clone(), &self.task, teams, &learners)?;
        let is_arff = run.is_arff();
        for team in run.teams_mut() {
            let shaped = self.recipe.features(team.features.set);
            if is_arff && shaped != team.features {
                return Err(Error::input(
                    "an ARFF file brings its own features; only --top-features can change them",
                ));
            }
            (team.features, team.top_features) = (shaped, self.recipe.top_features);
        }
        for settings in run.learners_mut() {
            let solver = self.recipe.learner(settings.learner).solver;
            let chosen = with_settings(Settings { solver, ..settings.clone() }, &self.set)?;
            *settings = if self.weka { chosen.like_weka() } else { chosen };
        }
        let split = self.split.split();
        split.check()?;
        Ok(Run {
            options: self.corpus.options(),
            split,
            repeats: self.split.repeats.into(),
            seed: self.recipe.seed,
            ..run
        })
    }

    fn experiment(&self) -> Result<Experiment> {
        let run = self.described_run()?;
        let mut experiment = match &self.corpus.corpora[..] {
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
                let plain = Run::choosing(run.sources.clone(), &self.task, Vec::new(), &[])?;
                let plain = Run { seed: run.seed, options: run.options.clone(), ..plain };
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
        experiment.floors.extend(self.floor.iter().cloned());
        Ok(experiment)
    }
}

pub fn run(args: Args) -> Result<()> {
    let experiment = args.experiment()?;
    if args.check && experiment.floors.is_empty() {
        return Err(Error::input(
            "--check has no floor to check; add --floor f1=0.9, or [[floors]] to the experiment",
        ));
    }
    let outcome = experiment.run(&args.out, &terminal::progress_bar())?;
    outcome.warnings.iter().for_each(terminal::warn);
    // A closed pipe is success, so it must not cut the check short.
    let printed = terminal::print(&outcome.tables);
    terminal::note(format_args!("wrote {}", outcome.report.display()));
    if args.check {
        let shortfalls = experiment.floors.iter().map(|floor| floor.shortfalls(&outcome.metrics));
        let shortfalls = shortfalls.collect::<Result<Vec<_>>>()?.concat();
        if !shortfalls.is_empty() {
            let count = counted(shortfalls.len(), "figure");
            return Err(Error::Failed(format!(
                "the check failed on {count}:\n  {}",
                shortfalls.join("\n  ")
            )));
        }
        terminal::note(format_args!(
            "the check passed: {} held",
            counted(experiment.floors.len(), "floor")
        ));
    }
    printed
}
