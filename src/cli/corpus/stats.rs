use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use garimpo_report::Table;

use crate::api::corpus::left_out;
use crate::cli::flags::CorpusArgs;
use crate::cli::meter::watch;
use crate::cli::terminal;
use crate::{Corpus, CorpusRow, CorpusStats, Result};

/// Show a corpus's sizes, balance and duplicates, and the signs of label leaks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit corpus stats corpus
  toolkit corpus stats corpus other-corpus --sites")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// Also give a row for each site
    #[arg(long)]
    sites: bool,
    /// Also list each set of near-duplicates
    #[arg(long)]
    duplicates: bool,
}

pub fn run(args: Args) -> Result<()> {
    let corpus = args.corpus.open()?;
    let entries = Vec::from_iter(corpus.rows());
    let CorpusStats { unreadable, near_duplicates: duplicates, leaks, split_problem } =
        watch(corpus.stats())?;
    left_out("unreadable page", &unreadable).iter().chain(&split_problem).for_each(terminal::warn);

    let count = |has: fn(&CorpusRow) -> bool| entries.iter().filter(|entry| has(entry)).count();
    let sizes = [
        ("pages", entries.len()),
        ("entities", count(|entry| entry.label == Some(true))),
        ("others", count(|entry| entry.label == Some(false))),
        ("sites", rows_by(&corpus, |row| Some(row.site)).len()),
        ("groups", rows_by(&corpus, |row| Some(row.group)).len()),
        ("with a saved page", count(|entry| entry.path.is_some())),
        ("with a URL", count(|entry| entry.url.is_some())),
        ("with an anchor", count(|entry| entry.anchor.is_some())),
        ("unreadable", unreadable.len()),
        ("near-duplicates", duplicates.iter().map(|set| set.len() - 1).sum()),
    ];
    let table = Table::new().text("corpus", sizes.map(|size| size.0));
    let mut sections = vec![table.counts("count", sizes.map(|size| size.1)).terminal()];
    if entries.iter().any(|entry| entry.part.is_some()) {
        sections.push(parts_table(&corpus).terminal());
    }
    if args.sites {
        sections.push(classes_by("site", &corpus, |entry| Some(entry.site)).terminal());
    }
    if args.duplicates {
        let pages = || duplicates.iter().flatten().map(|&index| &entries[index]);
        let numbers = duplicates.iter().zip(1_usize..).flat_map(|(set, n)| vec![n; set.len()]);
        let table = Table::new()
            .counts("set", numbers)
            .counts("label", pages().map(|entry| entry.label.map(usize::from)))
            .text("page", pages().map(|entry| entry.name));
        sections.push(table.terminal());
    }

    // They are this command's result, so they go with the data.
    sections.push(match leaks.is_empty() {
        true => "No sign of a leak was found.\n".into(),
        false => leaks.iter().map(|leak| format!("- {leak}\n")).collect(),
    });
    terminal::print(sections.join("\n"))
}

/// The size of each fold or side.
pub fn parts_table(corpus: &Corpus) -> Table {
    let sites = |rows: Vec<CorpusRow>| BTreeSet::from_iter(rows.iter().map(|row| row.site)).len();
    let parts = rows_by(corpus, |row| row.part).into_values();
    classes_by("part", corpus, |row| row.part).counts("sites", parts.map(sites))
}

fn rows_by<'a, K: Ord>(
    corpus: &'a Corpus,
    key: impl Fn(CorpusRow<'a>) -> Option<K>,
) -> BTreeMap<K, Vec<CorpusRow<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, row) in corpus.rows().filter_map(|row| Some((key(row)?, row))) {
        groups.entry(key).or_default().push(row);
    }
    groups
}

fn classes_by<'a, K: Ord + Display>(
    heading: &str,
    corpus: &'a Corpus,
    key: impl Fn(CorpusRow<'a>) -> Option<K>,
) -> Table {
    let groups = rows_by(corpus, key);
    let of_class = |class| {
        groups.values().map(move |rows| rows.iter().filter(|row| row.label == Some(class)).count())
    };
    let sizes = || groups.values().map(Vec::len);
    Table::new()
        .text(heading, groups.keys())
        .counts("pages", sizes())
        .percents("share", sizes().map(|size| size as f64 / corpus.rows().len() as f64))
        .counts("entities", of_class(true))
        .counts("others", of_class(false))
}
