//! The flags that say what to crawl and how, for `crawl` and `fleet submit`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

use crate::crawl::{Detector, Limits, Part, Penalties, Plan, Reach, Run, Scope, StrategyName};
use crate::error::{Error, Result};
use crate::eval::crawl::Truth;
use crate::model::DEFAULT_MODEL;
use crate::report::crawl::Sources;
use crate::{corpus, fetch, files, text};

#[derive(clap::Args)]
pub struct PlanArgs {
    /// Where to start; the scheme may be left out
    #[arg(value_name = "URL", value_parser = start_url)]
    starts: Vec<Url>,
    /// A file of more start URLs, one to a line
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// A model file, or a bundled one: real-estate or products [default: real-estate; with
    /// --refresh, the last visit's]
    #[arg(long)]
    model: Option<String>,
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
    /// adaptive, bfs, random or andaluz; with --like, topic, soares, bfs or random [default:
    /// adaptive; with --like, topic]
    #[arg(long, value_name = "NAME")]
    strategy: Option<StrategyName>,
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
    /// reveals, pagers, copies; with --like: anchors, context, votes, feedback, learning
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
    /// site (the registrable domain), host, path (the start URL's folder), or with --like, web
    /// [default: site; with --like, web]
    #[arg(long, value_name = "REACH")]
    scope: Option<Reach>,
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

impl PlanArgs {
    /// The plan of a crawl for entities.
    pub fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT_MODEL)
    }

    pub fn has_starts(&self) -> bool {
        !self.starts.is_empty() || self.seeds.is_some()
    }

    /// Takes the start URLs and the model from an earlier visit, where the flags name none.
    pub fn inherit(&mut self, starts: Vec<Url>, model: Option<String>) {
        if !self.has_starts() {
            self.starts = starts;
        }
        self.model = self.model.take().or(model);
    }

    pub fn plan(&self) -> Result<Plan> {
        let plan = self.plan_with(
            Run::new(self.method.strategy.unwrap_or(StrategyName::Adaptive)),
            Reach::Site,
        )?;
        if plan.starts.is_empty() {
            return Err(Error::input("give a start URL, or a file of them with --seeds"));
        }
        Ok(plan)
    }

    /// The plan of a crawl for a topic, which may have no start URL yet.
    pub fn topic_plan(&self) -> Result<Plan> {
        let Self { method, limits, .. } = self;
        let for_entities = [
            ("--model", self.model.is_some()),
            ("--detector", method.detector.is_some()),
            ("--changing-focus", method.changing_focus.is_some()),
            ("--penalties", method.penalties.is_some()),
            ("--stop-when-dry", limits.stop_when_dry.is_some()),
        ];
        if let Some((flag, _)) = for_entities.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::input(format!("{flag} is for entities; leave it out with --like")));
        }
        self.plan_with(Run::for_topic(method.strategy.unwrap_or(StrategyName::Topic)), Reach::Web)
    }

    /// The model's name and the true labels, for the report.
    pub fn sources(&self) -> Result<Sources> {
        let mut truth = None;
        if let Some(path) = &self.comparison.truth {
            truth.insert(Truth::default()).add(corpus::read_truth(path)?, None);
        }
        let model = Path::new(self.model()).file_name().unwrap_or_default();
        Ok(Sources { model: model.to_string_lossy().into(), truth })
    }

    fn plan_with(&self, usual: Run, reach: Reach) -> Result<Plan> {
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
            runs: self.runs(usual)?,
            scope: Scope {
                reach: scope.scope.unwrap_or(reach),
                include: scope.include.clone(),
                exclude: scope.exclude.clone(),
                ..Scope::default()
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

    fn runs(&self, usual: Run) -> Result<Vec<Run>> {
        let Self { method, comparison, .. } = self;

        let mut runs = vec![Run {
            seed: method.seed,
            detector: method.detector.unwrap_or(usual.detector),
            guards: !method.no_guards,
            sitemaps: usual.sitemaps && !method.no_sitemaps,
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
