use std::path::PathBuf;

use super::flags::CorpusArgs;
use super::meter::watch;
use super::terminal;
use crate::api::corpus::left_out;
use crate::{FieldOptions, FieldSources, PageFields, Result};

/// Read the fields of saved pages as a crawl does, and print a line of JSON for each page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit fields advert.html
  toolkit fields advert.html --explain
  toolkit fields corpus --examples rows.csv > fields.jsonl")]
pub struct Args {
    #[command(flatten)]
    pub corpus: CorpusArgs,
    /// A CSV with a page's `url` or `path`, then columns with the values that it shows. Every page of its template gets them
    #[arg(long, value_name = "CSV")]
    examples: Option<PathBuf>,
    /// Add each field's best candidates, with the signals behind their scores
    #[arg(long)]
    explain: bool,
    /// Read only the text, as if the pages had no JSON-LD, microdata or Open Graph
    #[arg(long)]
    text_only: bool,
    /// Read only JSON-LD, microdata and Open Graph
    #[arg(long, conflicts_with = "text_only")]
    declared_only: bool,
}

impl Args {
    pub fn options(&self) -> FieldOptions {
        let sources = match (self.text_only, self.declared_only) {
            (true, _) => FieldSources::Text,
            (_, true) => FieldSources::Declared,
            _ => FieldSources::All,
        };
        FieldOptions { sources, examples: self.examples.clone(), explain: self.explain }
    }
}

pub fn run(args: Args) -> Result<()> {
    let table = watch(args.corpus.open_unlabelled()?.field_table(args.options()))?;
    let pages = table.pages;
    let unreadable = Vec::from_iter(pages.iter().filter_map(|page| page.fields.as_ref().err()));
    left_out("page", &unreadable).iter().chain(&table.warnings).for_each(terminal::warn);
    terminal::print(String::from_iter(
        pages.iter().filter_map(PageFields::to_json).map(|line| format!("{line}\n")),
    ))
}
