use std::path::PathBuf;

use super::flags::{CorpusArgs, FeatureArgs};
use super::meter::watch;
use super::terminal;
use crate::{FeatureSet, RankOptions, Result, Task, rank};

/// List the features by information gain, in the order that --top-features keeps
///
/// Given a train and test split, it reads the training side. CORPUS may also be an ARFF file.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit rank corpus
  toolkit rank corpus --task link --top 15 --out gain")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// page or link [default: page, unless the corpus has only URLs]
    #[arg(long)]
    task: Option<Task>,
    /// The feature set: classic, structural or rich
    #[arg(long, value_name = "SET", default_value_t = FeatureSet::Classic)]
    features: FeatureSet,
    #[command(flatten)]
    shaping: FeatureArgs,
    /// How many features to print and plot
    #[arg(long, value_name = "N", default_value_t = 30)]
    top: usize,
    /// A folder for a report with the plot, and the whole table as CSV
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let Args { corpus, task, features, shaping, top, out } = args;
    let options =
        RankOptions { task, features, shaping: shaping.options(), corpus: corpus.options() };
    let ranking = watch(rank(&corpus.corpora, &options))?;
    ranking.warnings.iter().for_each(terminal::warn);
    if let Some(out) = out {
        terminal::note(format_args!("wrote {}", ranking.write_report(out, top)?.display()));
    }
    let best = &ranking.features[..top.min(ranking.features.len())];
    terminal::print(garimpo_report::ranking::table(best).terminal())
}
