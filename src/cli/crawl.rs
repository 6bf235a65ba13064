use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use url::Url;

use super::terminal;
use crate::crawl::{
    self, Detector, Limits, Part, Penalties, Plan, Reach, Run, Scope, Stop, StrategyName, Totals,
};
use crate::error::{Error, Result};
use crate::eval::crawl::{Comparison, Truth};
use crate::model::{DEFAULT_MODEL, Model};
use crate::{corpus, fetch, files, report, text};

/// Above this, the table by site is left to the report.
const ROWS_PRINTED: usize = 40;

/// Crawl sites for their entity pages. The same command again resumes the crawl.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit crawl https://agency.example --out found
  toolkit crawl --seeds shops.txt --model products --max-pages 2000 --out shops
  toolkit crawl http://127.0.0.1:8000/ --delay 0 --compare-baseline --truth entities.tsv --out study")]
pub struct Args {
    /// Where to start; the scheme may be left out
    #[arg(value_name = "URL", value_parser = start_url, required_unless_present = "seeds")]
    starts: Vec<Url>,
    /// A file of more start URLs, one to a line
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// The folder for the crawl's files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A model file, or a bundled one: real-estate or products
    #[arg(long, default_value = DEFAULT_MODEL)]
    model: String,
    /// Also write every response to DIR/crawl.warc.gz
    #[arg(long)]
    warc: bool,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    comparison: ComparisonArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    requests: RequestArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
struct MethodArgs {
    /// adaptive, bfs, random or andaluz
    #[arg(long, value_name = "NAME", default_value = "adaptive")]
    strategy: StrategyName,
    /// templates, page or andaluz [default: andaluz with that strategy, else templates]
    #[arg(long, value_name = "NAME")]
    detector: Option<Detector>,
    /// When entities stop coming, follow only links on entity pages. If given, it holds for the
    /// compared strategies too [default: on for andaluz alone]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    changing_focus: Option<bool>,
    /// A TOML file with other words and constants for Andaluz's Algorithms 1 and 2
    #[arg(long, value_name = "FILE")]
    penalties: Option<PathBuf>,
    /// Follow links into traps, to copies and to files that are not pages
    #[arg(long)]
    no_guards: bool,
    /// Read no sitemaps
    #[arg(long)]
    no_sitemaps: bool,
    /// Leave out parts of the method, to measure them: link-model, previews, index-words, learning,
    /// reveals, pagers, copies
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    without: Vec<Part>,
    /// Seed of the strategies' random draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparison")]
struct ComparisonArgs {
    /// Also crawl breadth-first, with the same budget, scope and detector; no URL is requested twice
    #[arg(long)]
    compare_baseline: bool,
    /// Also crawl with these strategies, in the same way
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    compare: Vec<StrategyName>,
    /// True labels: a line for each entity page, with its URL or path, a tab, and an entity id
    #[arg(long, value_name = "TSV")]
    truth: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// Page requests to each site, with redirects and failures
    #[arg(long, value_name = "N")]
    max_pages: Option<NonZeroUsize>,
    /// Page requests over all sites
    #[arg(long, value_name = "N")]
    max_total: Option<NonZeroUsize>,
    /// Time on each site
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// Stop a site that has given entities after N requests in a row give no new one
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "50")]
    stop_when_dry: Option<NonZeroUsize>,
    /// Sites crawled side by side
    #[arg(long, value_name = "N", default_value_t = at_least_one(Limits::default().sites_at_once))]
    sites_at_once: NonZeroUsize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scope")]
struct ScopeArgs {
    /// site (the registrable domain), host, or path (the start URL's folder)
    #[arg(long, value_name = "REACH", default_value = "site")]
    scope: Reach,
    /// Follow only links that match this, or another --include
    #[arg(long, value_name = "REGEX")]
    include: Vec<String>,
    /// Follow no link that matches this
    #[arg(long, value_name = "REGEX")]
    exclude: Vec<String>,
    /// Let a start URL's domain name resolve to a private address, as on an intranet
    #[arg(long)]
    allow_private: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Requests")]
struct RequestArgs {
    /// The least pause between requests to a site
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "1")]
    delay: Duration,
    /// Requests in flight to each site
    #[arg(long, value_name = "N", default_value = "1")]
    concurrency: NonZeroUsize,
    /// Requests in flight overall
    #[arg(long, value_name = "N", default_value_t = at_least_one(fetch::Settings::default().max_in_flight))]
    max_in_flight: NonZeroUsize,
    /// Requests in flight to one server address; loopback is exempt
    #[arg(long, value_name = "N", default_value_t = at_least_one(fetch::Settings::default().max_per_address))]
    max_per_address: NonZeroUsize,
    /// Who is crawling; add a way to reach you
    #[arg(long, value_name = "TEXT", default_value_t = fetch::Settings::default().user_agent)]
    user_agent: String,
    /// An extra header, as 'Name: value'
    #[arg(long, value_name = "HEADER")]
    header: Vec<String>,
    /// An HTTP proxy [default: from HTTP_PROXY and HTTPS_PROXY]
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Time for one request, its body included
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    timeout: Duration,
    /// The largest body, after decompression
    #[arg(long, value_name = "BYTES", default_value_t = at_least_one(fetch::Settings::default().max_body))]
    max_body: NonZeroUsize,
    /// Run pages that need scripts in Chromium, and work their pagers
    #[arg(long)]
    render: bool,
    /// Answer every request from this WARC file, offline
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

fn at_least_one(count: usize) -> NonZeroUsize {
    NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN)
}

fn start_url(text: &str) -> Result<Url, &'static str> {
    corpus::parse_url(text)
        .ok_or("expected an http or https address; a file of them goes after --seeds")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| (0.0..=YEAR).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds from 0 to a year, such as 0.5")
}

impl Args {
    fn plan(&self) -> Result<Plan> {
        let Self { limits, scope, requests, .. } = self;
        let mut starts = self.starts.clone();
        if let Some(path) = &self.seeds {
            starts.extend(corpus::read_url_list(path)?);
        }
        let fetch = fetch::Settings {
            delay: requests.delay,
            concurrency: requests.concurrency.get(),
            user_agent: requests.user_agent.clone(),
            headers: requests
                .header
                .iter()
                .map(|line| fetch::parse_header(line))
                .collect::<Result<_>>()?,
            proxy: requests.proxy.clone(),
            timeout: requests.timeout,
            max_body: requests.max_body.get(),
            max_in_flight: requests.max_in_flight.get(),
            max_per_address: requests.max_per_address.get(),
            allow_private: scope.allow_private,
            render: requests.render,
            replay: requests.replay.clone(),
        };
        Ok(Plan {
            starts,
            runs: self.runs()?,
            scope: Scope {
                reach: scope.scope,
                include: scope.include.clone(),
                exclude: scope.exclude.clone(),
            },
            limits: Limits {
                max_pages: limits.max_pages.map(NonZeroUsize::get),
                max_total: limits.max_total.map(NonZeroUsize::get),
                max_time: limits.max_time,
                dry_after: limits.stop_when_dry.map(NonZeroUsize::get),
                sites_at_once: limits.sites_at_once.get(),
            },
            fetch,
        })
    }

    fn runs(&self) -> Result<Vec<Run>> {
        let Self { method, comparison, .. } = self;
        let usual = Run::new(method.strategy);
        let mut runs = vec![Run {
            seed: method.seed,
            detector: method.detector.unwrap_or(usual.detector),
            guards: !method.no_guards,
            sitemaps: !method.no_sitemaps,
            penalties: method
                .penalties
                .as_deref()
                .map(read_penalties)
                .transpose()?
                .unwrap_or_default(),
            without: method.without.clone(),
            ..usual
        }];
        let rivals = comparison.compare.iter().map(|strategy| (strategy.name(), *strategy));
        for (name, strategy) in
            rivals.chain(comparison.compare_baseline.then_some(("baseline", StrategyName::Bfs)))
        {
            if runs.iter().all(|run| run.name != name) {
                runs.push(runs[0].rival(name, strategy));
            }
        }
        for run in &mut runs {
            run.changing_focus = method.changing_focus.unwrap_or(run.changing_focus);
        }
        Ok(runs)
    }
}

fn read_penalties(path: &Path) -> Result<Penalties> {
    let bytes = files::read(path, 1 << 20)?;
    toml::from_str(&text::decode(&bytes)).map_err(|error| Error::in_file(path, error))
}

pub fn run(args: Args) -> Result<()> {
    let plan = args.plan()?;
    let model = Arc::new(Model::open(&args.model)?);
    let mut truth = None;
    if let Some(path) = &args.comparison.truth {
        truth.insert(Truth::default()).add(corpus::read_truth(path)?, None);
    }
    let crawl = crawl::crawl(&plan, &model, &args.out, progress())?;
    let comparison = Comparison::of(&crawl, truth.as_ref())?;
    crawl::write_files(&crawl)?;
    let model_name = Path::new(&args.model).file_name().unwrap_or_default().to_string_lossy();
    let report = report::crawl::write(&crawl, &comparison, &model_name)?;
    if args.warc {
        crawl::write_warc(&crawl.store, &args.out.join("crawl.warc.gz"))?;
    }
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
        args.out.join("entities.jsonl").display(),
        report.display()
    ));
    if crawl.was_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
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
