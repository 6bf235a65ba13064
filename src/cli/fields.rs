use serde_json::json;

use super::corpus::{CorpusArgs, warn_left_out};
use super::terminal;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::page::Layout;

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
    let read = match (args.text_only, args.declared_only) {
        (true, _) => Fields::of_text,
        (_, true) => Fields::of_declared,
        _ => Fields::of,
    };
    let corpus = args.corpus.open_unlabelled()?;
    let outcomes = corpus.read_pages(&terminal::progress_bar(), |entry, page| {
        let fields = read(page, &Layout::of(page));
        let mut line = json!({ "path": entry.name(), "url": entry.url });
        for (name, value) in fields.values() {
            line[name] = value;
        }
        line["sources"] = json!(fields.sources);
        format!("{line}\n")
    });
    let unreadable: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    if let Some(first) = unreadable.first().filter(|_| unreadable.len() == outcomes.len()) {
        return Err(Error::input(format!("no page could be read; {first}")));
    }
    warn_left_out("page", &unreadable);
    terminal::print(outcomes.into_iter().flatten().collect::<String>())
}
