use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use garimpo_base::{Error, Result, files};
use garimpo_crawl::{
    Detector, Limits, Part, Penalties, Plan, Reach, Run, Scope, Sources, StrategyName, Truth,
};
use garimpo_fetch as fetch;
use garimpo_learn::corpus::read_truth;
use garimpo_page::text;
use serde::{Deserialize, Serialize};
use url::Url;

use super::sites::{SiteOptions, add_sites};
use super::wanted::{add_examples, language_tag};
use crate::api::input::parse_urls;

/// How to crawl. Each field has the name and the default of a flag of `toolkit crawl`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CrawlOptions {
    /// Sites with settings of their own.
    pub sites: Vec<SiteOptions>,
    /// A CSV file with the `url` or the `path` of an entity page. Pages like it are that site's entities,
    /// and any further columns teach those fields.
    pub examples: Option<PathBuf>,
    /// The language of the rows, such as `de` or `pt-BR`; by default the start page's.
    pub language: Option<String>,
    /// Goes on when the evidence says that no entity is left.
    pub exhaustive: bool,

    /// By default `Adaptive`, or `Topic` in a topic crawl.
    pub strategy: Option<StrategyName>,
    /// By default `Templates`, or `Andaluz` with that strategy.
    pub detector: Option<Detector>,
    /// When entities stop coming, follows only links on entity pages; by default for `Andaluz` alone.
    pub changing_focus: Option<bool>,
    /// A TOML file with other words and constants for Andaluz's algorithms.
    pub penalties: Option<PathBuf>,
    /// Follows links into crawler traps, to duplicates and to files that are not pages.
    pub no_guards: bool,
    /// Reads no sitemaps.
    pub no_sitemaps: bool,
    /// Parts of the method to leave out, to measure them.
    pub without: Vec<Part>,
    /// Seed of the strategies' random draws.
    pub seed: u64,

    /// Also crawls breadth-first, with the same budget. No URL is requested twice.
    pub compare_baseline: bool,
    /// Also crawls with these strategies, in the same way.
    pub compare: Vec<StrategyName>,
    /// True labels: a line for each entity page, with its URL or path, a tab, and an entity id.
    pub truth: Option<PathBuf>,

    /// Page requests to each site, with redirects and failures.
    pub max_pages: Option<usize>,
    /// Page requests over all sites. A topic crawl has 1,000, or `max_pages` if that is more.
    pub max_total: Option<usize>,
    /// Time on each site.
    pub max_time: Option<Duration>,
    /// Stops a site that has given entities after so many requests in a row without a new one.
    pub stop_when_dry: Option<usize>,
    /// Sites crawled side by side.
    pub sites_at_once: NonZeroUsize,

    /// By default `Site`, or `Web` in a topic crawl.
    pub scope: Option<Reach>,
    /// If there are any, only links that match one of these regular expressions are followed.
    pub include: Vec<String>,
    /// No link that matches one of these regular expressions is followed.
    pub exclude: Vec<String>,
    /// Lets a start URL's domain name resolve to a private address, as on an intranet.
    pub allow_private: bool,

    /// The least pause between requests to a site.
    pub delay: Duration,
    /// Requests in flight to each site.
    pub concurrency: usize,
    /// Requests in flight overall.
    pub max_in_flight: usize,
    /// Requests in flight to one server address. Loopback is exempt.
    pub max_per_address: usize,
    /// Who is crawling. Add a way to reach you.
    pub user_agent: String,
    /// Names and values, sent to the sites of the start URLs only.
    pub headers: Vec<(String, String)>,
    /// An HTTP proxy; by default from `HTTP_PROXY` and `HTTPS_PROXY`.
    pub proxy: Option<String>,
    /// Time for one request, its body included.
    pub timeout: Duration,
    /// The largest body in bytes, after decompression.
    pub max_body: usize,
    /// Runs pages that need scripts in Chromium. It needs the Cargo feature `browser`.
    pub render: bool,
    /// The browser's program; by default it is sought on `PATH`.
    pub chromium: Option<PathBuf>,
    /// Answers every request from this WARC file, offline.
    pub replay: Option<PathBuf>,
    /// Also writes every response to `crawl.warc.gz`.
    pub warc: bool,
}

impl Default for CrawlOptions {
    fn default() -> Self {
        let requests = fetch::Settings::default();
        Self {
            sites: Vec::new(),
            examples: None,
            language: None,
            exhaustive: false,
            strategy: None,
            detector: None,
            changing_focus: None,
            penalties: None,
            no_guards: false,
            no_sitemaps: false,
            without: Vec::new(),
            seed: 0,
            compare_baseline: false,
            compare: Vec::new(),
            truth: None,
            max_pages: None,
            max_total: None,
            max_time: None,
            stop_when_dry: None,
            sites_at_once: NonZeroUsize::new(Limits::default().sites_at_once)
                .unwrap_or(NonZeroUsize::MIN),
            scope: None,
            include: Vec::new(),
            exclude: Vec::new(),
            allow_private: false,
            delay: requests.delay,
            concurrency: requests.concurrency,
            max_in_flight: requests.max_in_flight,
            max_per_address: requests.max_per_address,
            user_agent: requests.user_agent,
            headers: Vec::new(),
            proxy: None,
            timeout: requests.timeout,
            max_body: requests.max_body,
            render: false,
            chromium: None,
            replay: None,
            warc: false,
        }
    }
}

impl CrawlOptions {
    pub(crate) fn entity_plan(&self, mut starts: Vec<Url>) -> Result<Plan> {
        for site in &self.sites {
            let new = Vec::from_iter(
                parse_urls(&site.starts)?.into_iter().filter(|url| !starts.contains(url)),
            );
            starts.extend(new);
        }
        if starts.is_empty() {
            return Err(Error::input(
                "there is no start URL; give a start URL, or a file of them with --seeds",
            ));
        }
        let mut plan = self.plan(
            starts,
            Run::new(self.strategy.unwrap_or(StrategyName::Adaptive)),
            Reach::Site,
        )?;
        plan.wanted.language = self.language.as_deref().map(language_tag).transpose()?;
        if let Some(path) = &self.examples {
            add_examples(path, &mut plan)?;
        }
        add_sites(&self.sites, &mut plan)?;
        Ok(plan)
    }

    /// It may have no start URL yet.
    pub(crate) fn topic_plan(&self, starts: Vec<Url>) -> Result<Plan> {
        let for_entities = [
            ("--settings", !self.sites.is_empty()),
            ("--examples", self.examples.is_some()),
            ("--exhaustive", self.exhaustive),
            ("--detector", self.detector.is_some()),
            ("--changing-focus", self.changing_focus.is_some()),
            ("--penalties", self.penalties.is_some()),
            ("--stop-when-dry", self.stop_when_dry.is_some()),
        ];
        if let Some((flag, _)) = for_entities.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::input(format!("{flag} is for entities; leave it out with --like")));
        }
        self.plan(starts, Run::for_topic(self.strategy.unwrap_or(StrategyName::Topic)), Reach::Web)
    }

    pub(crate) fn read_truth(&self) -> Result<Option<Truth>> {
        let Some(path) = &self.truth else { return Ok(None) };
        let mut truth = Truth::default();
        truth.add(read_truth(path)?, None);
        Ok(Some(truth))
    }

    pub(crate) fn sources(&self, model_name: &str) -> Result<Sources> {
        Ok(Sources {
            model: model_name.to_owned(),
            truth: self.read_truth()?,
            ..Sources::default()
        })
    }

    fn plan(&self, starts: Vec<Url>, usual: Run, reach: Reach) -> Result<Plan> {
        Ok(Plan {
            starts,
            runs: self.runs(usual)?,
            scope: Scope {
                reach: self.scope.unwrap_or(reach),
                include: self.include.clone(),
                exclude: self.exclude.clone(),
                ..Scope::default()
            },
            limits: Limits {
                max_pages: self.max_pages,
                max_total: self.max_total,
                max_time: self.max_time,
                dry_after: self.stop_when_dry,
                sites_at_once: self.sites_at_once.get(),
                is_exhaustive: self.exhaustive,
            },
            fetch: fetch::Settings {
                delay: self.delay,
                concurrency: self.concurrency,
                user_agent: self.user_agent.clone(),
                headers: self.headers.clone(),
                proxy: self.proxy.clone(),
                timeout: self.timeout,
                max_body: self.max_body,
                max_in_flight: self.max_in_flight,
                max_per_address: self.max_per_address,
                allow_private: self.allow_private,
                render: self.render,
                chromium: self.chromium.clone(),
                replay: self.replay.clone(),
                paces: Default::default(),
            },
            ..Plan::default()
        })
    }

    fn runs(&self, usual: Run) -> Result<Vec<Run>> {
        let mut runs = vec![Run {
            seed: self.seed,
            detector: self.detector.unwrap_or(usual.detector),
            guards: !self.no_guards,
            sitemaps: usual.sitemaps && !self.no_sitemaps,
            penalties: self
                .penalties
                .as_deref()
                .map(read_penalties)
                .transpose()?
                .unwrap_or_default(),
            without: self.without.clone(),
            ..usual
        }];
        let rivals = self.compare.iter().map(|strategy| (strategy.name(), *strategy));
        for (name, strategy) in
            rivals.chain(self.compare_baseline.then_some(("baseline", StrategyName::Bfs)))
        {
            if runs.iter().all(|run| run.name != name) {
                runs.push(runs[0].rival(name, strategy));
            }
        }
        for run in &mut runs {
            run.changing_focus = self.changing_focus.unwrap_or(run.changing_focus);
        }
        Ok(runs)
    }
}

fn read_penalties(path: &Path) -> Result<Penalties> {
    let bytes = files::read(path, 1 << 20)?;
    toml::from_str(&text::decode(&bytes)).map_err(|error| Error::in_file(path, error))
}
