//! `toolkit corpus`, and the flags of every command that reads a corpus.

mod import;
mod stats;

use std::fmt::Display;
use std::path::PathBuf;

pub use stats::parts_table;

use super::terminal;
use crate::corpus::{Column, Corpus, OpenOptions, counted};
use crate::error::Result;

/// Make a corpus from saved pages, URL lists, WARC files or a crawl, and check it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit corpus import saved-pages --out corpus
  toolkit corpus stats corpus")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Import(Box<import::Args>),
    Stats(Box<stats::Args>),
}

pub fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Import(args) => import::run(*args),
        Command::Stats(args) => stats::run(*args),
    }
}

/// Counts and lists what was left out, if anything was.
pub fn warn_left_out(noun: &str, items: &[impl Display]) {
    if !items.is_empty() {
        let list: String = items.iter().map(|item| format!("\n  {item}")).collect();
        terminal::warn(format!("left out {}:{list}", counted(items.len(), noun)));
    }
}

#[derive(clap::Args)]
pub struct CorpusArgs {
    /// A manifest (CSV), or a folder with a manifest.csv
    #[arg(value_name = "CORPUS", required = true)]
    pub corpora: Vec<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
}

#[derive(clap::Args)]
pub struct ColumnArgs {
    /// The label of entities, when it is not 1, pos, true, yes or sim; all others mean "other"
    #[arg(long, value_name = "LABEL", alias = "positive-label", help_heading = HEADING)]
    positive: Option<String>,
    /// The column of labels, when it has another name
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    label_column: Option<String>,
    /// The column of saved pages' paths
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    path_column: Option<String>,
    /// The column of URLs
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    url_column: Option<String>,
    /// The column of anchor texts
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    anchor_column: Option<String>,
    /// The column of sites
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    site_column: Option<String>,
    /// The column of groups: sites that share a template
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    group_column: Option<String>,
    /// The column of fold numbers, or of train and test
    #[arg(long, value_name = "NAME", alias = "fold-column", help_heading = HEADING)]
    split_column: Option<String>,
}

const HEADING: &str = "Columns and labels";

impl CorpusArgs {
    pub fn options(&self) -> OpenOptions {
        self.columns.options()
    }

    /// Opens a labelled corpus, and prints the reader's warnings.
    pub fn open(&self) -> Result<Corpus> {
        self.open_with(&self.options())
    }

    /// Opens manifests that need no labels, bare pages and folders of pages.
    pub fn open_unlabelled(&self) -> Result<Corpus> {
        self.open_with(&OpenOptions { ignore_labels: true, ..self.options() })
    }

    fn open_with(&self, options: &OpenOptions) -> Result<Corpus> {
        let corpus = Corpus::open(&self.corpora, options)?;
        corpus.warnings.iter().for_each(terminal::warn);
        Ok(corpus)
    }
}

impl ColumnArgs {
    pub fn options(&self) -> OpenOptions {
        let names = [
            (Column::Label, &self.label_column),
            (Column::Path, &self.path_column),
            (Column::Url, &self.url_column),
            (Column::Anchor, &self.anchor_column),
            (Column::Site, &self.site_column),
            (Column::Group, &self.group_column),
            (Column::Split, &self.split_column),
        ];
        let columns = names.into_iter().filter_map(|(column, name)| Some((column, name.clone()?)));
        OpenOptions {
            columns: columns.collect(),
            positive: self.positive.clone(),
            ignore_labels: false,
        }
    }
}
