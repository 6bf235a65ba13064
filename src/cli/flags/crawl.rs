//! The flags that say what to crawl and how, for `crawl` and `fleet submit`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use garimpo_fetch as fetch;
use garimpo_learn::corpus;
use url::Url;

use super::values::seconds;
use crate::{CrawlOptions, Detector, MethodPart, Reach, Result, StrategyName};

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
    pub model: Option<String>,
    /// A CSV file with the `url` of an entity's page, or the `path` of a saved one. Pages like it are
    /// that site's entities, of whatever kind [default: none; with --refresh, the last visit's]
    #[arg(long, value_name = "CSV")]
    examples: Option<PathBuf>,
    /// The language of the rows, such as de or pt-BR [default: the start page's]. With --like, that
    /// of the stop words and stems, such as portuguese or en [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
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
    /// Follow links into crawler traps, to duplicates and to files that are not pages
    #[arg(long)]
    no_guards: bool,
    /// Read no sitemaps
    #[arg(long)]
    no_sitemaps: bool,
    /// Leave out parts of the method, to measure them: link-model, previews, index-words, learning,
    /// reveals, pagers, copies; with --like: anchors, context, votes, feedback, learning
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    without: Vec<MethodPart>,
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
    /// Go on until no link is left, even when the evidence says that no entity is
    #[arg(long)]
    exhaustive: bool,
    /// Sites crawled side by side
    #[arg(long, value_name = "N", default_value_t = CrawlOptions::default().sites_at_once)]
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
    #[arg(long, value_name = "N", default_value_t = at_least_one(CrawlOptions::default().max_in_flight))]
    max_in_flight: NonZeroUsize,
    /// Requests in flight to one server address; loopback is exempt
    #[arg(long, value_name = "N", default_value_t = at_least_one(CrawlOptions::default().max_per_address))]
    max_per_address: NonZeroUsize,
    /// Who is crawling; add a way to reach you
    #[arg(long, value_name = "TEXT", default_value_t = CrawlOptions::default().user_agent)]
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
    #[arg(long, value_name = "BYTES", default_value_t = at_least_one(CrawlOptions::default().max_body))]
    max_body: NonZeroUsize,
    /// Run pages that need scripts in Chromium, and click through their pagination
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

impl PlanArgs {
    pub fn has_starts(&self) -> bool {
        !self.starts.is_empty() || self.seeds.is_some()
    }

    pub fn starts(&self) -> Result<Vec<Url>> {
        let listed = self.seeds.as_deref().map(corpus::read_url_list).transpose()?;
        Ok([self.starts.clone(), listed.unwrap_or_default()].concat())
    }

    pub fn options(&self) -> Result<CrawlOptions> {
        let Self { method, comparison, limits, scope, requests, .. } = self;
        let headers = requests.header.iter().map(|line| fetch::parse_header(line));
        Ok(CrawlOptions {
            examples: self.examples.clone(),
            language: self.language.clone(),
            exhaustive: limits.exhaustive,
            strategy: method.strategy,
            detector: method.detector,
            changing_focus: method.changing_focus,
            penalties: method.penalties.clone(),
            no_guards: method.no_guards,
            no_sitemaps: method.no_sitemaps,
            without: method.without.clone(),
            seed: method.seed,
            compare_baseline: comparison.compare_baseline,
            compare: comparison.compare.clone(),
            truth: comparison.truth.clone(),
            max_pages: limits.max_pages.map(NonZeroUsize::get),
            max_total: limits.max_total.map(NonZeroUsize::get),
            max_time: limits.max_time,
            stop_when_dry: limits.stop_when_dry.map(NonZeroUsize::get),
            sites_at_once: limits.sites_at_once,
            scope: scope.scope,
            include: scope.include.clone(),
            exclude: scope.exclude.clone(),
            allow_private: scope.allow_private,
            delay: requests.delay,
            concurrency: requests.concurrency.get(),
            max_in_flight: requests.max_in_flight.get(),
            max_per_address: requests.max_per_address.get(),
            user_agent: requests.user_agent.clone(),
            headers: headers.collect::<Result<_>>()?,
            proxy: requests.proxy.clone(),
            timeout: requests.timeout,
            max_body: requests.max_body.get(),
            render: requests.render,
            replay: requests.replay.clone(),
            warc: false,
        })
    }
}
