use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::terminal;
use crate::corpus::{counted, saved};
use crate::crawl::documents::is_document;
use crate::crawl::{Crawl, Step, Store};
use crate::error::{Error, Result};
use crate::page::Layout;
use crate::report::{self, Table, clusters};
use crate::text::Language;
use crate::topic::cluster::{self, Settings};
use crate::topic::documents::{self, Document};

/// Documents left out are named on the terminal up to this many. The report has them all.
const MOST_WARNINGS: usize = 5;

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
    /// The same seed gives the same groups
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// Each with its path or URL.
#[derive(Default)]
struct Input {
    documents: Vec<(String, Document)>,
    /// With the reason.
    left_out: Vec<(String, String)>,
}

pub fn run(args: Args) -> Result<()> {
    if Store::is_in(&args.out) || saved::absolute(&args.out) == saved::absolute(&args.source) {
        let problem = "holds a crawl or the documents themselves; choose another --out";
        return Err(Error::in_file(&args.out, problem));
    }
    let Input { documents, mut left_out } = if Store::is_in(&args.source) {
        read_crawl(&args.source, args.all_pages)?
    } else {
        read_folder(&args.source, &args.out)?
    };
    let wanted = args.clusters.map(NonZeroUsize::get);
    let settings = Settings { clusters: wanted, language: args.language, seed: args.seed };
    let grouping = cluster::group(documents, &settings, &terminal::progress_bar())?;
    left_out
        .extend(grouping.wordless.iter().map(|name| (name.clone(), "has only stop words".into())));

    let mut warnings = Vec::new();
    if let Some(wanted) = wanted.filter(|wanted| *wanted > grouping.groups.len()) {
        let distinct = counted(grouping.groups.len(), "distinct document");
        warnings.push(format!("{wanted} groups cannot be made of {distinct}; each is a group"));
    }
    warnings.extend(
        left_out.iter().take(MOST_WARNINGS).map(|(name, why)| format!("left out {name}: {why}")),
    );
    if left_out.len() > MOST_WARNINGS {
        warnings.push(format!("left out {} in all; the report lists them", left_out.len()));
    }

    let mut document = report::Document::new("Groups of documents");
    for warning in &warnings {
        terminal::warn(warning);
        document.warning(warning);
    }
    clusters::section(&mut document, &grouping);
    if !left_out.is_empty() {
        let table = Table::new()
            .text("path", left_out.iter().map(|(name, _)| name))
            .text("reason", left_out.iter().map(|(_, why)| why));
        document.subheading("Left out").table("left-out", &table);
    }
    clusters::write_csv(&grouping, &args.out)?;
    let page = document.write(&args.out)?;
    terminal::note(format_args!("wrote {} and clusters.csv beside it", page.display()));
    terminal::print(clusters::table(&grouping).terminal())
}

fn read_folder(folder: &Path, out: &Path) -> Result<Input> {
    let found = documents::read(folder)?;
    // An earlier run's report may lie among the documents.
    let (root, out) = (saved::absolute(folder), saved::absolute(out));
    let inner = out.strip_prefix(root).map(|below| folder.join(below));
    let name = |path: PathBuf| {
        let is_ours = inner.as_ref().is_ok_and(|out| path.starts_with(out));
        (!is_ours).then(|| path.display().to_string())
    };
    Ok(Input {
        documents: found.documents.into_iter().filter_map(|(p, d)| Some((name(p)?, d))).collect(),
        left_out: found.skipped.into_iter().filter_map(|(p, why)| Some((name(p)?, why))).collect(),
    })
}

/// The pages that a crawl kept as its entities or documents, or every page if it kept none.
fn read_crawl(folder: &Path, all_pages: bool) -> Result<Input> {
    let crawl = Crawl::open(folder)?;
    let (store, is_topic) = (&crawl.store, crawl.is_topic()?);
    let (run, sites) = store.main_run()?;
    let mut steps = Vec::new();
    for site in &sites {
        steps.extend(store.page_steps(&run, site)?);
    }
    steps.retain(|step| step.probability.is_some());
    let is_entity = |step: &Step| step.verdict.as_ref().is_some_and(|verdict| verdict.is_main);
    let is_kept = |step: &Step| if is_topic { is_document(step) } else { is_entity(step) };
    if !all_pages && steps.iter().any(is_kept) {
        steps.retain(is_kept);
        let kept = counted(steps.len(), "page");
        terminal::note(format_args!("grouping the {kept} that the crawl kept; see --all-pages"));
    }
    if steps.is_empty() {
        return Err(Error::in_file(folder, "is a crawl that has no page; run it again first"));
    }
    let read =
        |step: &Step| Ok(store.page(step)?.map(|page| Document::of(&page, &Layout::of(&page))));
    let pages: Vec<_> = steps.par_iter().map(read).collect::<Result<_>>()?;
    let mut input = Input::default();
    for (step, page) in steps.iter().zip(pages) {
        let url = step.request.url.to_string();
        match page {
            Some(document) => input.documents.push((url, document)),
            None => input.left_out.push((url, "is not a readable page".into())),
        }
    }
    Ok(input)
}
