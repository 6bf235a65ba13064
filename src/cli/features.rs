use std::num::NonZeroUsize;
use std::path::PathBuf;

use garimpo_base::counted;

use super::flags::{CorpusArgs, FeatureArgs};
use super::meter::watch;
use super::terminal;
use crate::{ExportFeaturesOptions, FeatureSet, Result, Task, export_features};

/// Write a corpus's feature vectors for Weka, scikit-learn or a data frame
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit features corpus --out pages.arff
  toolkit features corpus --per-fold --out folds/pages.libsvm
  toolkit features corpus --task link --out links.parquet")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The file to write: .arff, .libsvm or .parquet. Given a `split` column, NAME.train.EXT and
    /// NAME.test.EXT are written instead, both with the training side's vocabulary
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to describe: page or link
    #[arg(long, default_value_t = Task::Page)]
    task: Task,
    /// The feature set: classic, rich or structural
    #[arg(long, value_name = "SET", default_value_t = FeatureSet::Classic)]
    features: FeatureSet,
    /// Keep only the best K features, by information gain on the training side
    #[arg(long, value_name = "K")]
    top_features: Option<NonZeroUsize>,
    /// Write NAME.foldN.train.EXT and NAME.foldN.test.EXT for each fold that `eval` uses, with that
    /// fold's own vocabulary
    #[arg(long)]
    per_fold: bool,
    #[command(flatten)]
    shaping: FeatureArgs,
}

pub fn run(args: Args) -> Result<()> {
    let Args { corpus, out, task, features, top_features, per_fold, shaping } = args;
    let options = ExportFeaturesOptions {
        task,
        features,
        top_features,
        per_fold,
        shaping: shaping.options(),
    };
    let written = watch(export_features(&corpus.open()?, out, &options))?;
    written.warnings.iter().for_each(terminal::warn);
    for file in &written.files {
        let (rows, features) = (counted(file.rows, "row"), counted(file.features, "feature"));
        terminal::print(format!("{}: {rows}, {features}\n", file.path.display()))?;
    }
    if written.files.len() == 1 {
        terminal::note(
            "The vocabulary was fitted on all these rows. To test on unseen sites, add --per-fold.",
        );
    }
    Ok(())
}
