use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use garimpo_base::counted;
use garimpo_learn::corpus;

use crate::api::import;
use crate::cli::flags::{ColumnArgs, seconds};
use crate::cli::meter::watch;
use crate::cli::terminal;
use crate::{ImportOptions, Labelling, Model, Result};

/// Make a corpus from folders of pages, spreadsheets, lists of URLs, WARC files or a crawl
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit corpus import saved-pages --out corpus
  toolkit corpus import positive.txt negative.txt --out corpus
  toolkit corpus import my-crawl --truth entities.tsv --out corpus")]
pub struct Args {
    /// A folder with pos and neg folders, a CSV, a list of URLs, a WARC file or a crawl's folder
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// The corpus's folder. Pages are added to what it holds, so the same command again resumes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// One label for all the pages of these sources: 1 for entities, 0 for others
    #[arg(long, value_parser = label, conflicts_with_all = ["truth", "model"])]
    label: Option<bool>,
    /// True labels for a crawl or a WARC file: each entity page's URL or path, a tab, and an id
    #[arg(long, value_name = "TSV", conflicts_with = "model")]
    truth: Option<PathBuf>,
    /// The detector that labels a crawl or a WARC file without --truth [default: a crawl's own
    /// classification; real-estate for WARC]
    #[arg(long)]
    model: Option<String>,
    /// Keep URLs and anchors alone, which is enough for the link task, and download nothing
    #[arg(long, alias = "no-download")]
    urls_only: bool,
    /// The pause between downloads from one site
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "1")]
    delay: Duration,
    /// Who is downloading; add a way to reach you
    #[arg(long, value_name = "TEXT", default_value_t = ImportOptions::default().user_agent)]
    user_agent: String,
    #[command(flatten)]
    columns: ColumnArgs,
}

fn label(text: &str) -> Result<bool, &'static str> {
    corpus::label_meaning(text).ok_or("expected 1 for entities or 0 for other pages")
}

pub fn run(args: Args) -> Result<()> {
    let Args { sources, out, label, truth, model, urls_only, delay, user_agent, columns } = args;
    let labels = match (label, truth, model) {
        (Some(label), ..) => Labelling::All(label),
        (_, Some(truth), _) => Labelling::Truth(truth),
        (.., Some(model)) => Labelling::Model(Model::open(model)?),
        _ => Labelling::AsFound,
    };
    let options = ImportOptions { labels, urls_only, delay, user_agent, corpus: columns.options() };
    let imported = watch(import(&sources, &out, &options))?;
    imported.warnings.iter().for_each(terminal::warn);
    if imported.failed_downloads > 0 {
        terminal::note("The same command again retries the downloads that failed.");
    }
    let rows = || imported.corpus.rows();
    let entities = rows().filter(|row| row.label == Some(true)).count();
    terminal::print(format!(
        "Imported {}. {} has {} from {}: {entities} labelled 1 and {} labelled 0.\n",
        counted(imported.added, "page"),
        out.join("manifest.csv").display(),
        counted(rows().len(), "page"),
        counted(BTreeSet::from_iter(rows().map(|row| row.site)).len(), "site"),
        rows().len() - entities,
    ))
}
