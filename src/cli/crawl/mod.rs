mod layers;
mod topic;

use std::path::{Path, PathBuf};

use garimpo_crawl::Store;

use super::flags::PlanArgs;
use super::meter::watch;
use super::signals::cancel_on_ctrl_c;
use super::terminal;
use crate::models::DEFAULT_MODEL;
use crate::{CrawlSettings, Crawler, Error, Found, Model, Result};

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

pub fn run(args: Args) -> Result<()> {
    let Args { out, settings, refresh, check, warc, plan, topic } = args;
    let (starts, settings) = (plan.starts()?, settings.map(CrawlSettings::read).transpose()?);
    let (named, from_file) = settings.map(|file| (file.model, file.options)).unzip();
    let (model, is_bare) =
        (plan.model.clone().or(named.flatten()), from_file.is_none() && !plan.has_starts());
    let mut options = match is_bare && topic.like.is_empty() {
        true if check && !refresh => return check_sites(&watch(Found::open(&out))?),
        true => layers::over_last_visit(&out, refresh, &plan)?,
        false => layers::over(from_file.unwrap_or_default(), &plan)?,
    };
    options.warc |= warc;
    if !topic.like.is_empty() {
        if refresh || check {
            return Err(Error::input("--refresh and --check are for entities; leave out --like"));
        }
        if model.is_some() {
            return Err(Error::input("--model is for entities; leave it out with --like"));
        }
        return topic.run(&starts, options, &out);
    }
    let has_starts = !is_bare && (plan.has_starts() || !options.sites.is_empty());
    let earlier =
        if (refresh || !has_starts) && model.is_none() { Model::of_crawl(&out)? } else { None };
    let model =
        earlier.map_or_else(|| Model::open(model.as_deref().unwrap_or(DEFAULT_MODEL)), Ok)?;
    let crawler = Crawler::with_options(&model, options).files_only().receipted_by_caller();
    let job = match (refresh, has_starts) {
        (true, true) => crawler.refresh_sites(&starts, &out),
        (true, false) => crawler.refresh(&out),
        (false, true) => crawler.crawl(&starts, &out),
        (false, false) => crawler.resume(&out),
    };
    let found = watch(job.cancel_with(&cancel_on_ctrl_c()?))?;
    let outcome = match show(&found, &out) {
        Ok(()) | Err(Error::ClosedOutput) if found.was_interrupted => Err(Error::Interrupted),
        Ok(()) | Err(Error::ClosedOutput) if check => check_sites(&found),
        shown => shown,
    };
    drop((found, crawler, model));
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
