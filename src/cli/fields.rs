use std::path::PathBuf;

use serde_json::json;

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
    corpus: CorpusArgs,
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

pub fn run(args: Args) -> Result<()> {
    let sources = match (args.text_only, args.declared_only) {
        (true, _) => FieldSources::Text,
        (_, true) => FieldSources::Declared,
        _ => FieldSources::All,
    };
    let options = FieldOptions { sources, examples: args.examples, explain: args.explain };
    let table = watch(args.corpus.open_unlabelled()?.field_table(options))?;
    let pages = table.pages;
    let unreadable = Vec::from_iter(pages.iter().filter_map(|page| page.fields.as_ref().err()));
    left_out("page", &unreadable).iter().chain(&table.warnings).for_each(terminal::warn);
    terminal::print(pages.iter().filter_map(line).collect::<String>())
}

fn line(page: &PageFields) -> Option<String> {
    let fields = page.fields.as_ref().ok()?;
    let mut line = json!({ "path": page.name, "url": page.url });
    fields.add_to(&mut line);
    for candidates in page.contenders.chunk_by(|a, b| a.column == b.column) {
        line["candidates"][candidates[0].column] = json!(candidates);
    }
    Some(format!("{line}\n"))
}
