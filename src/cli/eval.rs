use std::path::PathBuf;

use clap::value_parser;
use garimpo_base::counted;
use garimpo_learn::eval::trials::{MOST_FOLDS, MOST_REPEATS};

use super::flags::{CorpusArgs, RecipeArgs};
use super::meter::watch;
use super::signals::cancel_on_ctrl_c;
use super::terminal;
use crate::{EvalOptions, FeatureSet, Floor, Learner, Result, SplitMethod, Task, evaluate};

/// Compare classifiers on sites that they were not trained on, and write a report
///
/// CORPUS may also be an experiment file (.toml), an ARFF file, or a pair of ARFF files for
/// training and test.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit eval corpus --out report
  toolkit eval corpus --task page --features classic,rich --learner logistic,svm --out report
  toolkit eval corpus --task page --tune --predictions mine=mine.csv --out report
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
    /// Add another program's predictions as a row: a CSV with path,probability, and label if its
    /// threshold is not 0.5; may be repeated
    #[arg(long, value_name = "NAME=CSV", value_parser = named_file)]
    predictions: Vec<(String, PathBuf)>,
    /// Test only these two against each other, such as mine,svm or rich/logistic,classic/logistic; may
    /// be repeated [default: every two]
    #[arg(long, value_name = "A,B", value_parser = two_names)]
    pair: Vec<[String; 2]>,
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

fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let halves =
        text.split_once('=').filter(|(name, file)| !name.trim().is_empty() && !file.is_empty());
    halves
        .map(|(name, file)| (name.trim().into(), file.into()))
        .ok_or("give a name and a file, such as mine=mine.csv")
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    let names = text.split_once(',').filter(|(a, b)| a != b && !b.contains(','));
    names.map(|(a, b)| [a.into(), b.into()]).ok_or("give two classifiers, such as svm,c45")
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

impl Args {
    /// The sources, and the options.
    pub fn request(self) -> (Vec<PathBuf>, EvalOptions) {
        let SplitArgs { folds, test_fraction, balance, repeats, random_split, on_training } =
            self.split;
        let options = EvalOptions {
            tasks: self.task,
            features: self.features,
            learners: self.learner,
            model: self.model,
            fit: self.recipe.options(),
            weka: self.recipe.weka,
            tune: self.recipe.tune,
            set: self.recipe.set,
            predictions: self.predictions,
            pairs: self.pair,
            split: match (random_split, on_training) {
                (true, _) => SplitMethod::Random,
                (_, true) => SplitMethod::Training,
                _ => SplitMethod::Auto,
            },
            folds: folds.map(usize::from),
            test_fraction,
            balance,
            repeats: Some(repeats.into()),
            data: self.data,
            floors: self.floor,
            needs_floors: self.check,
            corpus: self.corpus.options(),
        };
        (self.corpus.corpora, options)
    }
}

pub fn run(args: Args) -> Result<()> {
    let out = args.out.clone();
    let (sources, options) = args.request();
    let job = evaluate(&sources, out, &options);
    let evaluation = watch(job.cancel_with(&cancel_on_ctrl_c()?))?;
    evaluation.warnings.iter().for_each(terminal::warn);
    // A closed pipe is success, so it must not cut the check short.
    let printed = terminal::print(&evaluation.summary);
    terminal::note(format_args!("wrote {}", evaluation.report.display()));
    if options.needs_floors {
        let floors = counted(evaluation.check()?, "floor");
        terminal::note(format_args!("the check passed: {floors} held"));
    }
    printed
}
