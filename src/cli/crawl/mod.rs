pub mod flags;
mod topic;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::terminal;
use crate::crawl::{self, Crawl, Goal, Stop, Totals};
use crate::error::{Error, Result};
use crate::eval::crawl::Comparison;
use crate::model::Model;
use crate::report;

/// Above this, the table by site is left to the report.
const ROWS_PRINTED: usize = 40;

/// Crawl sites for their entity pages, or the web for a topic. The same command again resumes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit crawl https://agency.example --out found
  toolkit crawl --seeds shops.txt --model products --max-pages 2000 --out shops
  toolkit crawl http://127.0.0.1:8000/ --delay 0 --compare-baseline --truth entities.tsv --out study
  toolkit crawl https://encyclopedia.example --like papers --max-total 500 --out reading")]
pub struct Args {
    /// The folder for the crawl's files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write every response to DIR/crawl.warc.gz
    #[arg(long)]
    warc: bool,
    #[command(flatten)]
    plan: flags::PlanArgs,
    #[command(flatten)]
    topic: topic::TopicArgs,
}

pub fn run(args: Args) -> Result<()> {
    if !args.topic.like.is_empty() {
        return topic::run(args);
    }
    let (plan, sources) = (args.plan.plan()?, args.plan.sources()?);
    let goal = Goal::Entities(Arc::new(Model::open(&args.plan.model)?));
    let crawl = crawl::crawl(&plan, &goal, &args.out, progress())?;
    sources.keep_in(&crawl.store)?;
    if args.warc {
        crawl::write_warc(&crawl.store, &args.out.join("crawl.warc.gz"))?;
    }
    publish(&crawl)?;
    if crawl.was_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
}

/// Writes a crawl's files, and prints its tables and warnings.
pub fn publish(crawl: &Crawl) -> Result<()> {
    let (comparison, report) = report::crawl::publish(crawl)?;
    let warnings = report::crawl::warnings(&comparison);
    if comparison.of_run(0).all(|site| site.summary.stopped == Stop::Unreachable) {
        return Err(Error::Failed(format!(
            "no start URL could be fetched: {}",
            warnings.join("\n")
        )));
    }
    warnings.iter().for_each(terminal::warn);
    print_tables(&comparison)?;
    terminal::note(format_args!(
        "entities: {}\nreport: {}",
        crawl.store.folder().join("entities.jsonl").display(),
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
