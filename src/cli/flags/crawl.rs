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
    /// Seed of the strategies' random draws [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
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
    /// Sites crawled side by side [default: 128]
    #[arg(long, value_name = "N")]
    sites_at_once: Option<NonZeroUsize>,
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
    /// The least pause between requests to a site [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    delay: Option<Duration>,
    /// Requests in flight to each site [default: 1]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// Requests in flight overall [default: 64]
    #[arg(long, value_name = "N")]
    max_in_flight: Option<NonZeroUsize>,
    /// Requests in flight to one server address; loopback is exempt [default: 2]
    #[arg(long, value_name = "N")]
    max_per_address: Option<NonZeroUsize>,
    /// Who is crawling; add a way to reach you [default: garimpo/VERSION (focused crawler)]
    #[arg(long, value_name = "TEXT")]
    user_agent: Option<String>,
    /// An extra header, as 'Name: value'. GARIMPO_HEADERS may have more, one to a line
    #[arg(long, value_name = "HEADER")]
    header: Vec<String>,
    /// An HTTP proxy [default: from GARIMPO_PROXY, else HTTP_PROXY and HTTPS_PROXY]
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Time for one request, its body included [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The largest body, after decompression [default: 16777216]
    #[arg(long, value_name = "BYTES")]
    max_body: Option<NonZeroUsize>,
    /// Run pages that need scripts in Chromium, and click through their pagination
    #[arg(long)]
    render: bool,
    /// The program for --render: Chromium or Chrome, version 120 or later [default: from PATH]
    #[arg(long, value_name = "PATH")]
    chromium: Option<PathBuf>,
    /// Answer every request from this WARC file, offline
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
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

    /// A flag that is given replaces what `options` and its sites have.
    pub fn options_over(&self, mut options: CrawlOptions) -> Result<CrawlOptions> {
        let Self { method, comparison, limits, scope, requests, .. } = self;
        let count = |flag: Option<NonZeroUsize>| flag.map(NonZeroUsize::get);
        macro_rules! replace {
            ($($name:ident = $flag:expr,)+) => {$(
                if let Some(value) = $flag {
                    options.$name = value.into();
                }
            )+};
        }
        macro_rules! replace_on_sites {
            ($($name:ident = $flag:expr,)+) => {$(
                replace!($name = $flag,);
                options.sites.iter_mut().filter(|_| $flag.is_some()).for_each(|site| site.$name = None);
            )+};
        }
        replace_on_sites! {
            examples = self.examples.clone(),
            language = self.language.clone(),
            include = given(&scope.include),
            exclude = given(&scope.exclude),
            delay = requests.delay,
            concurrency = count(requests.concurrency),
            max_pages = count(limits.max_pages),
            render = requests.render.then_some(true),
        }
        replace! {
            strategy = method.strategy,
            detector = method.detector,
            changing_focus = method.changing_focus,
            penalties = method.penalties.clone(),
            no_guards = method.no_guards.then_some(true),
            no_sitemaps = method.no_sitemaps.then_some(true),
            without = given(&method.without),
            seed = method.seed,
            compare_baseline = comparison.compare_baseline.then_some(true),
            compare = given(&comparison.compare),
            truth = comparison.truth.clone(),
            max_total = count(limits.max_total),
            max_time = limits.max_time,
            stop_when_dry = count(limits.stop_when_dry),
            exhaustive = limits.exhaustive.then_some(true),
            sites_at_once = limits.sites_at_once,
            scope = scope.scope,
            allow_private = scope.allow_private.then_some(true),
            max_in_flight = count(requests.max_in_flight),
            max_per_address = count(requests.max_per_address),
            user_agent = requests.user_agent.clone(),
            proxy = requests.proxy.clone(),
            timeout = requests.timeout,
            max_body = count(requests.max_body),
            chromium = requests.chromium.clone(),
            replay = requests.replay.clone(),
        }
        options
            .sites
            .iter_mut()
            .filter(|_| self.model.is_some())
            .for_each(|site| site.model = None);
        replace_headers(&mut options, requests.header.iter().map(String::as_str))?;
        Ok(options)
    }
}

fn given<T: Clone>(values: &[T]) -> Option<Vec<T>> {
    (!values.is_empty()).then(|| values.to_vec())
}

/// Each line is `Name: value`, and takes the place of any header of that name.
pub fn replace_headers<'a>(
    options: &mut CrawlOptions,
    lines: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let new = lines.map(fetch::parse_header).collect::<Result<Vec<_>>>()?;
    options.headers.retain(|(old, _)| new.iter().all(|(name, _)| !name.eq_ignore_ascii_case(old)));
    options.headers.extend(new);
    Ok(())
}
