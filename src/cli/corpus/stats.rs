use std::collections::BTreeSet;
use std::fmt::Display;

use super::{CorpusArgs, warn_left_out};
use crate::cli::terminal;
use crate::corpus::stats::{self, Facts, members_by};
use crate::corpus::{Corpus, Entry, split};
use crate::error::Result;
use crate::report::Table;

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
    let entries = &corpus.entries;
    let (mut facts, mut unreadable) = (Vec::new(), Vec::new());
    let outcomes = corpus.read_pages(&terminal::progress_bar(), |_, page| Facts::of(page));
    for (entry, outcome) in entries.iter().zip(outcomes) {
        unreadable.extend(outcome.as_ref().err().filter(|_| entry.path.is_some()).cloned());
        facts.push(outcome.ok());
    }
    warn_left_out("unreadable page", &unreadable);
    let duplicates = stats::near_duplicates(&facts);

    let count = |has: fn(&Entry) -> bool| entries.iter().filter(|entry| has(entry)).count();
    let sizes = [
        ("pages", entries.len()),
        ("entities", count(|entry| entry.label == Some(true))),
        ("others", count(|entry| entry.label == Some(false))),
        ("sites", members_by(entries, |entry| Some(&entry.site)).len()),
        ("groups", members_by(entries, |entry| Some(&entry.group)).len()),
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
        sections.push(classes_by("site", &corpus, |entry| Some(&entry.site)).terminal());
    }
    if args.duplicates {
        let pages = || duplicates.iter().flatten().map(|&index| &entries[index]);
        let numbers = duplicates.iter().zip(1_usize..).flat_map(|(set, n)| vec![n; set.len()]);
        let table = Table::new()
            .counts("set", numbers)
            .counts("label", pages().map(|entry| entry.label.map(usize::from)))
            .text("page", pages().map(Entry::name));
        sections.push(table.terminal());
    }

    let parts: Vec<_> = entries.iter().map(|entry| entry.part).collect();
    let folds = split::given(&parts).inspect_err(|error| terminal::warn(error));
    let findings = stats::warnings(&corpus, &facts, &folds.ok().flatten().unwrap_or_default());
    // They are this command's result, so they go with the data.
    sections.push(match findings.is_empty() {
        true => "No sign of a leak was found.\n".into(),
        false => findings.iter().map(|finding| format!("- {finding}\n")).collect(),
    });
    terminal::print(sections.join("\n"))
}

/// The size of each fold or side.
pub fn parts_table(corpus: &Corpus) -> Table {
    let sites = |members: Vec<usize>| {
        members.iter().map(|&index| &corpus.entries[index].site).collect::<BTreeSet<_>>().len()
    };
    let parts = members_by(&corpus.entries, |entry| entry.part).into_values();
    classes_by("part", corpus, |entry| entry.part).counts("sites", parts.map(sites))
}

fn classes_by<'a, K: Ord + Display>(
    heading: &str,
    corpus: &'a Corpus,
    key: impl Fn(&'a Entry) -> Option<K>,
) -> Table {
    let members = members_by(&corpus.entries, key);
    let of_class = |class| {
        let is_it = move |index: &&usize| corpus.entries[**index].label == Some(class);
        members.values().map(move |members| members.iter().filter(is_it).count())
    };
    let sizes = || members.values().map(Vec::len);
    Table::new()
        .text(heading, members.keys())
        .counts("pages", sizes())
        .percents("share", sizes().map(|size| size as f64 / corpus.entries.len() as f64))
        .counts("entities", of_class(true))
        .counts("others", of_class(false))
}
