mod layers;
mod topic;

use std::path::{Path, PathBuf};

use garimpo_crawl::Store;
use url::Url;

use super::flags::PlanArgs;
use super::meter::watch;
use super::signals::cancel_on_ctrl_c;
use super::terminal;
use crate::models::DEFAULT_MODEL;
use crate::{CrawlSettings, Crawler, Error, Found, FoundDocuments, Job, Model, Result};

const MOST_WARNINGS: usize = 40;

/// Crawl sites for their entity pages, or the web for a topic. The same command again resumes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit crawl https://agency.example --out found
  toolkit crawl https://agency.example --examples examples.csv --out like-these
  toolkit crawl --seeds shops.txt --model products --max-pages 2000 --out shops
  toolkit crawl --seeds agencies.txt --refresh --check --out listings
  toolkit crawl --settings sites.toml --refresh --check --out weekly
  toolkit crawl http://127.0.0.1:8000/ --delay 0 --compare-baseline --truth entities.tsv --out study
  toolkit crawl https://encyclopedia.example --like papers --max-total 500 --out reading")]
pub struct Args {
    /// The folder for the crawl's files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A TOML file with defaults, and a table for each site. Flags override it
    #[arg(long, value_name = "TOML")]
    settings: Option<PathBuf>,
    /// Visit the sites again and write changes.jsonl; finishes the last visit instead if it was cut
    /// off. With no URL and no --settings, the sites and the settings are the last visit's
    #[arg(long)]
    refresh: bool,
    /// Exit 1 and name the sites that are dead, refused or failed many requests, gave no entity, or
    /// whose entities or filled fields fell by half.
    /// With no URL and no --refresh, nothing is requested
    #[arg(long)]
    check: bool,
    /// Also write every response to DIR/crawl.warc.gz
    #[arg(long)]
    warc: bool,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    topic: topic::TopicArgs,
}

/// What the flags of `toolkit crawl` ask for.
#[non_exhaustive]
pub enum CrawlRequest {
    /// A crawl or a refresh.
    Entities(Box<EntityRequest>),
    /// `--like`.
    Topic(Job<FoundDocuments>),
    /// `--check` alone, which requests nothing.
    Check(Job<Found>),
}

/// A crawl for entities that has not started.
pub struct EntityRequest {
    /// It may be given a strategy, a scorer or a watcher first.
    pub crawler: Crawler,
    /// Whether [`Found::check`] is to follow.
    pub check: bool,
    out: PathBuf,
    /// None for those of the last visit.
    starts: Option<Vec<Url>>,
    refresh: bool,
}

impl EntityRequest {
    /// Crawls, resumes or refreshes.
    pub fn job(&self) -> Job<Found> {
        match (self.refresh, &self.starts) {
            (true, Some(starts)) => self.crawler.refresh_sites(starts, &self.out),
            (true, None) => self.crawler.refresh(&self.out),
            (false, Some(starts)) => self.crawler.crawl(starts, &self.out),
            (false, None) => self.crawler.resume(&self.out),
        }
    }
}

impl Args {
    /// `own` is a model in memory, which stands for `--model`.
    pub fn request(self, own: Option<Model>) -> Result<CrawlRequest> {
        let Self { out, settings, refresh, check, warc, plan, topic } = self;
        let (starts, settings) = (plan.starts()?, settings.map(CrawlSettings::read).transpose()?);
        let (named, from_file) = settings.map(|file| (file.model, file.options)).unzip();
        let (model, is_bare) =
            (plan.model.clone().or(named.flatten()), from_file.is_none() && !plan.has_starts());
        let mut options = match is_bare && topic.like.is_empty() {
            true if check && !refresh => return Ok(CrawlRequest::Check(Found::open(&out))),
            true => layers::over_last_visit(&out, refresh, &plan)?,
            false => layers::over(from_file.unwrap_or_default(), &plan)?,
        };
        options.warc |= warc;
        if !topic.like.is_empty() {
            if refresh || check {
                return Err(Error::input(
                    "--refresh and --check are for entities; leave out --like",
                ));
            }
            if model.is_some() || own.is_some() {
                return Err(Error::input("--model is for entities; leave it out with --like"));
            }
            return topic.job(&starts, options, &out).map(CrawlRequest::Topic);
        }
        let has_starts = !is_bare && (plan.has_starts() || !options.sites.is_empty());
        let repeats_model = (refresh || !has_starts) && model.is_none() && own.is_none();
        let known = if repeats_model { Model::of_crawl(&out)? } else { own };
        let model =
            known.map_or_else(|| Model::open(model.as_deref().unwrap_or(DEFAULT_MODEL)), Ok)?;
        let (crawler, starts) =
            (Crawler::with_options(&model, options).files_only(), has_starts.then_some(starts));
        Ok(CrawlRequest::Entities(Box::new(EntityRequest { crawler, check, out, starts, refresh })))
    }
}

pub fn run(args: Args) -> Result<()> {
    let out = args.out.clone();
    let mut request = match args.request(None)? {
        CrawlRequest::Entities(request) => *request,
        CrawlRequest::Topic(job) => return topic::run(job, &out),
        CrawlRequest::Check(job) => return check_sites(&watch(job)?),
    };
    request.crawler = request.crawler.receipted_by_caller();
    let found = watch(request.job().cancel_with(&cancel_on_ctrl_c()?))?;
    let outcome = match show(&found, &out) {
        Ok(()) | Err(Error::ClosedOutput) if found.was_interrupted => Err(Error::Interrupted),
        Ok(()) | Err(Error::ClosedOutput) if request.check => check_sites(&found),
        shown => shown,
    };
    drop((found, request));
    // Last of all: until then, the same command after a kill must not begin another visit.
    Store::give_receipt(&out);
    outcome
}

fn check_sites(found: &Found) -> Result<()> {
    found.check()?;
    terminal::note(format_args!("check passed on all sites ({})", found.sites.len()));
    Ok(())
}

pub fn show(found: &Found, folder: &Path) -> Result<()> {
    let printed = terminal::print(&found.summary);
    if found.changes.is_some() {
        terminal::note(format_args!("changes: {}", folder.join("changes.jsonl").display()));
    }
    let (entities, report) = (folder.join("entities.jsonl"), &found.report);
    terminal::note(format_args!("entities: {}\nreport: {}", entities.display(), report.display()));
    // Last, where they are read.
    found.warnings.iter().take(MOST_WARNINGS).for_each(terminal::warn);
    if let more @ 1.. = found.warnings.len().saturating_sub(MOST_WARNINGS) {
        terminal::warn(format_args!("and {more} more; see the report"));
    }
    terminal::note(&found.coverage);
    printed
}
