use std::path::PathBuf;

use super::corpus::{CorpusArgs, parts_table};
use super::terminal;
use crate::corpus::split::{self, Scheme};
use crate::corpus::{Part, UNKNOWN_SITE, counted};
use crate::error::{Error, Result};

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
    let mut corpus = args.corpus.open()?;
    if args.balance && overwrites_input(&args) {
        let problem = "would lose the rows that --balance leaves out; choose another --out";
        return Err(Error::in_file(&args.out, problem));
    }
    let groups: Vec<_> = corpus.entries.iter().map(|entry| &entry.group).collect();
    let labels: Vec<_> = corpus.entries.iter().map(|entry| entry.label == Some(true)).collect();
    let scheme = args.folds.map_or(Scheme::TestFraction(args.test_fraction), Scheme::Folds);
    let folds = split::by_site(&groups, &labels, scheme, args.balance, args.seed)?;

    corpus.entries.iter_mut().for_each(|entry| entry.part = None);
    let sides = match args.folds {
        Some(_) => folds.iter().enumerate().map(|(n, fold)| (Part::Fold(n), &fold.test)).collect(),
        None => vec![(Part::Train, &folds[0].train), (Part::Test, &folds[0].test)],
    };
    for (part, members) in sides {
        members.iter().for_each(|&index| corpus.entries[index].part = Some(part));
    }
    corpus.entries.retain(|entry| entry.part.is_some());
    corpus.save(&args.out)?;

    let dropped = labels.len() - corpus.entries.len();
    if dropped > 0 {
        terminal::note(format!("Left out {} to even the classes.", counted(dropped, "page")));
    }
    let siteless = corpus.entries.iter().filter(|entry| entry.site == UNKNOWN_SITE).count();
    if siteless > 0 {
        terminal::warn(format!(
            "{} with no site or URL went to one side, whatever their real sites; fill in `site`",
            counted(siteless, "page")
        ));
    }
    terminal::print(parts_table(&corpus).terminal())
}

fn overwrites_input(args: &Args) -> bool {
    let Ok(out) = args.out.canonicalize() else { return false };
    let mut inputs = args.corpus.corpora.iter().filter_map(|path| path.canonicalize().ok());
    inputs.any(|input| input == out || input.join("manifest.csv") == out)
}
