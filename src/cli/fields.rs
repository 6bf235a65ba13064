use serde_json::json;

use super::flags::CorpusArgs;
use super::meter::watch;
use super::terminal;
use crate::api::corpus::left_out;
use crate::{FieldSources, PageFields, Result};

/// Read the fields of saved pages as a crawl does, and print a line of JSON for each page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit fields advert.html
  toolkit fields corpus --text-only > fields.jsonl")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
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
    let pages = watch(args.corpus.open_unlabelled()?.read_fields(sources))?;
    let unreadable = Vec::from_iter(pages.iter().filter_map(|page| page.fields.as_ref().err()));
    left_out("page", &unreadable).iter().for_each(terminal::warn);
    terminal::print(pages.iter().filter_map(line).collect::<String>())
}

fn line(page: &PageFields) -> Option<String> {
    let fields = page.fields.as_ref().ok()?;
    let mut line = json!({ "path": page.name, "url": page.url });
    for (name, value) in fields.values() {
        line[name] = value;
    }
    line["sources"] = json!(fields.sources);
    Some(format!("{line}\n"))
}
