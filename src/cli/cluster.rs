use std::num::NonZeroUsize;
use std::path::PathBuf;

use garimpo_base::counted;

use super::meter::watch;
use super::terminal;
use crate::{ClusterOptions, Language, Result, cluster};

/// Group the documents of a crawl or a folder, and pick a few of each group to read first
///
/// Writes clusters.csv and report.html. Only the text counts, never the names of files or folders.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit cluster articles --out groups
  toolkit cluster my-crawl --out groups --clusters 5")]
pub struct Args {
    /// A crawl's folder, or a folder with text, Markdown, HTML or PDF files at any depth
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// The folder for clusters.csv and the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The number of groups, up to 200 [default: chosen from the documents]
    #[arg(long, value_name = "K")]
    clusters: Option<NonZeroUsize>,
    /// The language of the stop words and stems, such as portuguese or en [default: detected]
    #[arg(long, value_name = "NAME", value_parser = Language::named)]
    language: Option<Language>,
    /// Group every page that a crawl fetched, not only its distinct entities or documents
    #[arg(long)]
    all_pages: bool,
    /// Group by meaning too, with a sentence encoder: a model on the Hugging Face hub, or a folder
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    /// The same seed gives the same groups
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let Args { source, out, clusters, language, all_pages, encoder, seed } = args;
    let found = watch(cluster(
        source,
        &out,
        &ClusterOptions { clusters, language, all_pages, encoder, seed },
    ))?;
    if let Some(kept) = found.kept_pages.map(|pages| counted(pages, "page")) {
        terminal::note(format_args!("grouping the {kept} that the crawl kept; see --all-pages"));
    }
    found.warnings.iter().for_each(terminal::warn);
    terminal::note(format_args!("wrote {} and clusters.csv beside it", found.report.display()));
    terminal::print(&found.summary)
}
