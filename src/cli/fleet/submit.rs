use std::sync::Arc;
use std::time::Duration;

use clap::value_parser;
use garimpo_base::counted;
use garimpo_fleet::{self as fleet, Submission, Terms};

use super::target::Target;
use crate::cli::flags::{PlanArgs, seconds};
use crate::cli::terminal;
use crate::models::DEFAULT_MODEL;
use crate::{Error, Model, Result};

/// Queue a job for each site, with the model and the settings. Sites already there are skipped.
#[derive(clap::Args)]
#[command(
    mut_arg("max_total", |flag| flag.hide(true)),
    mut_arg("replay", |flag| flag.hide(true)),
    mut_arg("model", |flag| flag.help("A model file, or a bundled one: real-estate or products [default: real-estate]")),
    mut_arg("strategy", |flag| flag.help("adaptive, bfs, random or andaluz [default: adaptive]")),
    mut_arg("scope", |flag| flag.help("site (the registrable domain), host, or path (the start URL's folder) [default: site]")),
    mut_arg("without", |flag| flag.help("Leave out parts of the method, as in `toolkit crawl`")),
    mut_arg("sites_at_once", |flag| flag.help("Sites that each worker crawls side by side")),
    after_help = "Examples:
  toolkit fleet submit --seeds agencies.txt --server nats://queue.example:4222
  toolkit fleet submit --seeds shops.txt --name shops --model products --max-pages 2000
  toolkit fleet submit --seeds agencies.txt --retry-failed"
)]
pub struct Args {
    /// Also queue again those of these sites that were set aside
    #[arg(long)]
    retry_failed: bool,
    /// Set a site aside when it has failed N times, or N workers in a row have died on it
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    tries: u32,
    /// How long a worker may be silent before the server offers its sites to others
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = deadline)]
    deadline: Duration,
    /// Copies of the queue and the results, on a cluster of servers
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=5))]
    replicas: u8,
    /// Room for the crawl on the server [default: no limit; if the account demands one, a quarter of its storage]
    #[arg(long, value_name = "BYTES", value_parser = value_parser!(i64).range(10_000_000..))]
    max_bytes: Option<i64>,
    #[command(flatten)]
    local: LocalOnly,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    target: Target,
}

// Flags of `crawl` that are taken only to say what to do instead.
#[derive(clap::Args)]
struct LocalOnly {
    /// Refused
    #[arg(long, hide = true)]
    like: Vec<String>,
    /// Refused
    #[arg(long, hide = true)]
    refresh: bool,
    /// Refused
    #[arg(long, hide = true)]
    check: bool,
    /// Refused
    #[arg(long, hide = true)]
    out: Option<String>,
    /// Refused
    #[arg(long, hide = true)]
    warc: bool,
    /// Refused
    #[arg(long, hide = true)]
    settings: Option<String>,
}

impl LocalOnly {
    fn refuse(&self) -> Result<()> {
        let problem = if !self.like.is_empty() {
            "--like keeps one frontier over all sites, which workers cannot share; use `toolkit crawl`"
        } else if self.refresh || self.check {
            "--refresh and --check compare with an earlier visit, which the workers do not have; \
             run `toolkit crawl --refresh` on the collected folder"
        } else if self.out.is_some() || self.warc {
            "--out and --warc are for the files; give them to `toolkit fleet collect`"
        } else if self.settings.is_some() {
            "--settings gives sites their own models and rules, and a fleet's sites share theirs; \
             submit each group of sites under a --name of its own"
        } else {
            return Ok(());
        };
        Err(Error::input(problem))
    }
}

fn deadline(text: &str) -> Result<Duration, &'static str> {
    let deadline = seconds(text).ok().filter(|time| (1..=3_600).contains(&time.as_secs()));
    deadline.ok_or("expected seconds from 1 to 3600")
}

pub async fn run(args: Args) -> Result<()> {
    let Args { retry_failed, tries, deadline, replicas, max_bytes, local, plan, target } = args;
    local.refuse()?;
    let terms = Terms { deadline, tries, replicas: replicas.into(), max_bytes };
    let (options, model) = (
        plan.options_over(Default::default())?,
        Model::open(plan.model.as_deref().unwrap_or(DEFAULT_MODEL))?,
    );
    let (plan, sources) = (options.entity_plan(plan.starts()?)?, options.sources(&model.name)?);
    let submission = Submission::new(plan, Arc::unwrap_or_clone(model.inner), sources, terms)?;
    let server = target.connect().await?;
    let receipt = fleet::submit(&server, &target.name, submission, retry_failed).await?;
    let retried = format!(", {} queued again", receipt.retried);
    terminal::print(format_args!(
        "{}: {} added, {} already there{}\n",
        target.name,
        counted(receipt.added, "site"),
        receipt.known,
        if retry_failed { &retried } else { "" },
    ))?;
    if receipt.failed > 0 {
        let failed = counted(receipt.failed, "site");
        terminal::warn(format_args!("{failed} failed earlier; add --retry-failed to try again"));
    }
    Ok(())
}
