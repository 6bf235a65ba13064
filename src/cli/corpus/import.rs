use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{ColumnArgs, warn_left_out};
use crate::cli::terminal;
use crate::corpus::import::{Fetched, Imported, Importer, Judge, Settings, is_warc};
use crate::corpus::stats::members_by;
use crate::corpus::{self, UNKNOWN_SITE, counted};
use crate::crawl::{Step, Store};
use crate::error::{Error, Result};
use crate::eval::crawl::Truth;
use crate::features::Task;
use crate::fetch;
use crate::model::{DEFAULT_MODEL, Model};

const BY_MODEL: &str = "model-labelled";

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
    /// verdicts; real-estate for WARC]
    #[arg(long)]
    model: Option<String>,
    /// Keep URLs and anchors alone, which is enough for the link task, and download nothing
    #[arg(long, alias = "no-download")]
    urls_only: bool,
    /// The pause between downloads from one site
    #[arg(long, value_name = "SECONDS", value_parser = crate::cli::crawl::flags::seconds, default_value = "1")]
    delay: Duration,
    /// Who is downloading; add a way to reach you
    #[arg(long, value_name = "TEXT", default_value_t = fetch::Settings::default().user_agent)]
    user_agent: String,
    #[command(flatten)]
    columns: ColumnArgs,
}

fn label(text: &str) -> Result<bool, &'static str> {
    corpus::label_meaning(text).ok_or("expected 1 for entities or 0 for other pages")
}

pub fn run(args: Args) -> Result<()> {
    let is_fetched = |source: &PathBuf| Store::is_in(source) || is_warc(source);
    if (args.truth.is_some() || args.model.is_some()) && !args.sources.iter().any(is_fetched) {
        return Err(Error::input(
            "--truth and --model label a crawl or a WARC file, and no source is one",
        ));
    }
    let fetch = fetch::Settings {
        delay: args.delay,
        user_agent: args.user_agent.clone(),
        ..fetch::Settings::default()
    };
    let (out, open) = (&args.out, args.columns.options());
    let settings = Settings { out, open, label: args.label, urls_only: args.urls_only, fetch };
    let imported = {
        let progress = terminal::progress_bar();
        let mut importer = Importer::new(&settings, &progress)?;
        for source in &args.sources {
            if Store::is_in(source) {
                add_crawl(&mut importer, source, &args)?;
            } else if is_warc(source) {
                importer.add_warc(source, &judge(&args, source, None)?)?;
            } else {
                importer.add(source)?;
            }
        }
        importer.finish()?
    };
    if args.truth.is_some() && imported.corpus.entries.iter().all(|e| e.label == Some(false)) {
        terminal::warn("--truth names none of these pages; check that it is for the same site");
    }
    report(&imported, out)
}

fn add_crawl(importer: &mut Importer, folder: &Path, args: &Args) -> Result<()> {
    let store = Store::open(folder)?;
    let (run, sites) = store.main_run()?;
    let mut steps = Vec::new();
    for site in sites {
        steps.extend(store.page_steps(&run, &site)?);
    }
    steps.retain(|step| step.probability.is_some());
    let fetched = |step: &Step| {
        let (url, anchor) = (step.request.url.clone(), step.request.anchor.clone());
        Ok(store.as_read(step)?.map(|response| Fetched { url, response, anchor }))
    };
    let pages = steps.iter().filter_map(|step| fetched(step).transpose());
    importer.add_fetched(pages, &judge(args, folder, Some(&steps))?)
}

fn judge<'a>(args: &Args, source: &Path, crawled: Option<&'a [Step]>) -> Result<Judge<'a>> {
    if let Some(label) = args.label {
        return Ok(Judge { name: "given", is_entity: Box::new(move |_, _| label) });
    }
    if let Some(path) = &args.truth {
        let mut truth = Truth::default();
        truth.add(corpus::read_truth(path)?, None);
        let is_entity = Box::new(move |url: &_, _: &_| truth.entity_at(url).is_some());
        return Ok(Judge { name: "truth", is_entity });
    }
    terminal::warn(format!(
        "with no --truth, the pages of {} are {BY_MODEL}: figures measured on them show agreement \
         with the detector, not accuracy",
        source.display()
    ));
    if let Some(steps) = crawled.filter(|_| args.model.is_none()) {
        let entities = steps.iter().filter(|step| step.verdict.is_some());
        let entities: HashSet<_> = entities.map(|step| &step.request.url).collect();
        return Ok(Judge {
            name: BY_MODEL,
            is_entity: Box::new(move |url, _| entities.contains(url)),
        });
    }
    let model = Model::open(args.model.as_deref().unwrap_or(DEFAULT_MODEL))?;
    model.require(Task::Page)?;
    Ok(Judge {
        name: BY_MODEL,
        is_entity: Box::new(move |_, page| model.page_probability(page) >= model.page_threshold()),
    })
}

fn report(imported: &Imported, out: &Path) -> Result<()> {
    imported.corpus.warnings.iter().for_each(terminal::warn);
    warn_left_out("item", &imported.skipped);
    match (imported.added, imported.failed_downloads) {
        (0, 0) => return Err(Error::input("found no page to import, so nothing was written")),
        (0, _) => return Err(Error::Failed("no URL could be downloaded".into())),
        (_, 0) => {}
        (_, _) => terminal::note("The same command again retries the downloads that failed."),
    }
    let entries = &imported.corpus.entries;
    let sites = members_by(entries, |entry| Some(entry.site.as_str()));
    if let Some(pages) = sites.get(UNKNOWN_SITE) {
        let pages = counted(pages.len(), "page");
        terminal::warn(format!("found no site for {pages}; fill in `site` in the manifest"));
    }
    let entities = entries.iter().filter(|entry| entry.label == Some(true)).count();
    terminal::print(format!(
        "Imported {}. {} has {} from {}: {entities} labelled 1 and {} labelled 0.\n",
        counted(imported.added, "page"),
        out.join("manifest.csv").display(),
        counted(entries.len(), "page"),
        counted(sites.len(), "site"),
        entries.len() - entities,
    ))
}
