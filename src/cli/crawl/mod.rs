pub mod flags;
mod topic;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::terminal;
use crate::crawl::history::Visit;
use crate::crawl::{self, Crawl, Goal, Overview, Stop, Store, Totals};
use crate::error::{Error, Result};
use crate::eval::crawl::Comparison;
use crate::model::{Model, from_anywhere};
use crate::report::{self, changes};

/// Above this, the table by site is left to the report.
const ROWS_PRINTED: usize = 40;

/// Crawl sites for their entity pages, or the web for a topic. The same command again resumes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit crawl https://agency.example --out found
  toolkit crawl --seeds shops.txt --model products --max-pages 2000 --out shops
  toolkit crawl --seeds agencies.txt --refresh --check --out listings
  toolkit crawl http://127.0.0.1:8000/ --delay 0 --compare-baseline --truth entities.tsv --out study
  toolkit crawl https://encyclopedia.example --like papers --max-total 500 --out reading")]
pub struct Args {
    /// The folder for the crawl's files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Visit the sites again and write changes.jsonl; finishes the last visit instead if it was cut
    /// off. With no URL, the sites are the last visit's
    #[arg(long)]
    refresh: bool,
    /// Exit 1 and name the sites that are dead, or whose entities or filled fields fell by half.
    /// With no URL and no --refresh, nothing is requested
    #[arg(long)]
    check: bool,
    /// Also write every response to DIR/crawl.warc.gz
    #[arg(long)]
    warc: bool,
    #[command(flatten)]
    plan: flags::PlanArgs,
    #[command(flatten)]
    topic: topic::TopicArgs,
}

pub fn run(mut args: Args) -> Result<()> {
    if !args.topic.like.is_empty() {
        if args.refresh || args.check {
            return Err(Error::input("--refresh and --check are for entities; leave out --like"));
        }
        return topic::run(args);
    }
    if args.check && !args.refresh && !args.plan.has_starts() {
        return check_stored(&args.out);
    }
    if args.refresh && Store::is_in(&args.out) {
        let store = Store::open(&args.out)?;
        args.plan.inherit(store.get("starts")?.unwrap_or_default(), store.get("model")?);
    }
    let (plan, sources) = (args.plan.plan()?, args.plan.sources()?);
    if args.refresh && plan.runs.len() > 1 {
        return Err(Error::input(
            "--refresh starts from what the sites taught it, so a comparison would not be fair; \
             leave out --compare-baseline and --compare, or --refresh",
        ));
    }
    let goal = Goal::Entities(Arc::new(Model::open(args.plan.model())?));
    let crawl = crawl::visit(&plan, &goal, &args.out, args.refresh, progress())?;
    sources.keep_in(&crawl.store)?;
    crawl.store.set("model", &from_anywhere(args.plan.model()))?;
    if args.warc {
        crawl::write_warc(&crawl.store, &args.out.join("crawl.warc.gz"))?;
    }
    let (comparison, report, overview) = report::crawl::publish_visit(&crawl)?;
    if !crawl.was_interrupted() {
        Visit::close(&crawl.store)?;
    }
    let shown = show(&crawl, &comparison, &report, &overview);
    match shown {
        Ok(()) | Err(Error::ClosedOutput) if crawl.was_interrupted() => Err(Error::Interrupted),
        Ok(()) | Err(Error::ClosedOutput) if args.check => check(&overview),
        shown => shown,
    }
}

fn check_stored(folder: &Path) -> Result<()> {
    let crawl = Crawl::open(folder)?;
    if crawl.is_topic()? {
        return Err(Error::in_file(folder, "holds a topic crawl, and --check is for entities"));
    }
    if Visit::of(&crawl.store)?.is_open {
        let problem = "the last visit has not ended; run its command again to finish it";
        return Err(Error::Failed(format!("check failed: {problem}")));
    }
    check(&report::crawl::publish_visit(&crawl)?.2)
}

fn check(overview: &Overview) -> Result<()> {
    let (alarms, sites) = (changes::alarms(overview), overview.sites.len());
    if alarms.is_empty() {
        terminal::note(format_args!("check passed on all sites ({sites})"));
        return Ok(());
    }
    let (count, lines) = (alarms.len(), alarms.join("\n  "));
    Err(Error::Failed(format!("check failed on {count} of {sites} sites:\n  {lines}")))
}

/// Writes a crawl's files, and prints its tables and warnings.
pub fn publish(crawl: &Crawl) -> Result<()> {
    let (comparison, report, overview) = report::crawl::publish_visit(crawl)?;
    show(crawl, &comparison, &report, &overview)
}

fn show(crawl: &Crawl, comparison: &Comparison, report: &Path, overview: &Overview) -> Result<()> {
    let warnings = report::crawl::warnings(comparison);
    if comparison.of_run(0).all(|site| site.summary.stopped == Stop::Unreachable) {
        return Err(Error::Failed(format!(
            "no start URL could be fetched: {}",
            warnings.join("\n")
        )));
    }
    warnings.iter().chain(&changes::caveats(overview)).for_each(terminal::warn);
    let folder = crawl.store.folder();
    // A job's log then names a site only if something is wrong with it.
    if overview.visit.is_refresh && !crawl.was_interrupted() {
        terminal::print(format_args!("{}\n", changes::headline(overview)))?;
        terminal::note(format_args!("changes: {}", folder.join("changes.jsonl").display()));
    } else {
        print_tables(comparison)?;
    }
    terminal::note(format_args!(
        "entities: {}\nreport: {}",
        folder.join("entities.jsonl").display(),
        report.display()
    ));
    Ok(())
}

fn print_tables(comparison: &Comparison) -> Result<()> {
    let by_site = report::crawl::sites_table(comparison);
    if by_site.row_count() <= ROWS_PRINTED {
        terminal::print(by_site.terminal())?;
    }
    if comparison.sites.len() > 1 {
        terminal::print(format_args!("\n{}", report::crawl::runs_table(comparison).terminal()))?;
    }
    Ok(())
}

pub fn progress() -> crawl::Sink {
    let bar = terminal::progress_bar();
    Arc::new(move |totals: &Totals| {
        let (requests, entities) = (totals.requests.load(Relaxed), totals.entities.load(Relaxed));
        bar(
            &format!("{requests} requests, {entities} entities; sites"),
            totals.sites_done.load(Relaxed),
            totals.sites,
        );
    })
}
