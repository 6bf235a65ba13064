use std::path::PathBuf;

use garimpo_base::counted;

use super::corpus::parts_table;
use super::flags::CorpusArgs;
use super::terminal;
use crate::{Error, Result, SplitOptions};

/// Split a corpus for training and testing, never parting a site or a group
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit split corpus --out split.csv --test-fraction 0.4 --balance
  toolkit split corpus --out folds.csv --folds 5")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The manifest to write, with a `split` or a `fold` column
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
    /// The share of the pages to test on
    #[arg(long, value_name = "F", default_value_t = 0.3, conflicts_with = "folds")]
    test_fraction: f64,
    /// Make this many folds instead of a training and a test side
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Leave out pages of the larger class until each side has as many of both
    #[arg(long)]
    balance: bool,
    /// The same seed gives the same split
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let corpus = args.corpus.open()?;
    if args.balance && overwrites_input(&args) {
        let problem = "would lose the rows that --balance leaves out; choose another --out";
        return Err(Error::in_file(&args.out, problem));
    }
    let Args { test_fraction, folds, balance, seed, .. } = args;
    let split = corpus.split(&SplitOptions { test_fraction, folds, balance, seed })?;
    split.save(&args.out)?;
    if let dropped @ 1.. = corpus.rows().len() - split.rows().len() {
        terminal::note(format!("Left out {} to even the classes.", counted(dropped, "page")));
    }
    split.warnings().iter().for_each(terminal::warn);
    terminal::print(parts_table(&split).terminal())
}

fn overwrites_input(args: &Args) -> bool {
    let Ok(out) = args.out.canonicalize() else { return false };
    let mut inputs = args.corpus.corpora.iter().filter_map(|path| path.canonicalize().ok());
    inputs.any(|input| input == out || input.join("manifest.csv") == out)
}
