use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::strategy::Adapter;
use super::{Model, Strategy, parse_url};
use crate::crawl::{self, Goal, Halt, Limits, Plan, Run, Scope, Stop, Store, StrategyName};
use crate::error::{Error, Result};
use crate::report::crawl::Sources;
use crate::{fetch, report};

/// A crawl for entities. What is not set here has the default of `toolkit crawl`.
#[must_use]
pub struct Crawler {
    model: Model,
    goal: Goal,
    strategy: StrategyName,
    has_baseline: bool,
    limits: Limits,
    fetch: fetch::Settings,
}

/// What a crawl found. Its folder has all the files of `toolkit crawl`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// The lines of `entities.jsonl`.
    pub entities: Vec<Entity>,
    /// Page requests over all sites, without the baseline's.
    pub requests: usize,
    /// What to know before trusting the crawl, such as a site that did not answer.
    pub warnings: Vec<String>,
    /// The path of `report.html`.
    pub report: PathBuf,
}

/// One distinct entity. `entities.jsonl` has its other fields.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Entity {
    /// The same in every crawl that finds it.
    pub id: String,
    /// As fetched, after redirects.
    pub url: String,
    /// That its page is an entity page, from 0 to 1.
    pub probability: f64,
    /// Its name on the page.
    pub title: Option<String>,
    /// In `currency`.
    pub price: Option<f64>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
}

impl Crawler {
    /// A crawl with the `adaptive` strategy, and one request a second to each site.
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            goal: Goal::Entities(model.inner.clone()),
            strategy: StrategyName::Adaptive,
            has_baseline: false,
            limits: Limits::default(),
            fetch: fetch::Settings::default(),
        }
    }

    /// Steers with a strategy of your own. `make` is given each site's name.
    pub fn strategy<S: Strategy + 'static>(
        mut self,
        make: impl Fn(&str) -> S + Send + Sync + 'static,
    ) -> Self {
        let model = self.model.inner.clone();
        self.goal = Goal::Steered(model, Arc::new(move |site| Box::new(Adapter(make(site)))));
        Self { strategy: StrategyName::Custom, ..self }
    }

    /// Also crawls breadth-first, and compares the two in the report. No URL is requested twice.
    pub fn compare_baseline(self) -> Self {
        Self { has_baseline: true, ..self }
    }

    /// Caps the page requests to each site, with redirects and failures.
    pub fn max_pages(mut self, requests: usize) -> Self {
        self.limits.max_pages = Some(requests);
        self
    }

    /// The least pause between requests to a site.
    pub fn delay(mut self, pause: Duration) -> Self {
        self.fetch.delay = pause;
        self
    }

    /// Who is crawling. Add a way to reach you.
    pub fn user_agent(mut self, text: impl Into<String>) -> Self {
        self.fetch.user_agent = text.into();
        self
    }

    /// Crawls into the folder `out`, or resumes the same crawl there.
    ///
    /// It blocks until the crawl ends, prints nothing and handles no signal. The folder can be
    /// resumed however the process ends.
    pub fn run(&self, starts: &[impl AsRef<str>], out: impl AsRef<Path>) -> Result<Found> {
        let (plan, out) = (self.plan(starts)?, out.as_ref());
        self.goal.check(&plan)?;
        let crawl = || {
            crawl::runtime()?.block_on(async {
                let client = fetch::Client::new(&plan.fetch)?;
                let store = Arc::new(Store::open(out)?);
                crawl::run(&plan, &self.goal, store, &client, Halt::default(), Arc::new(|_| {}))
                    .await
            })
        };
        // On a thread of its own, since the caller's may be inside another runtime.
        let crawl = std::thread::scope(|scope| scope.spawn(crawl).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Sources { model: self.model.name.clone(), ..Sources::default() }.keep_in(&crawl.store)?;
        crawl.store.set("model", &self.model.source)?;
        let (comparison, report) = report::crawl::publish(&crawl)?;
        let warnings = report::crawl::warnings(&comparison);
        if comparison.of_run(0).all(|site| site.summary.stopped == Stop::Unreachable) {
            let reasons = warnings.join("\n");
            return Err(Error::Failed(format!("no start URL could be fetched: {reasons}")));
        }
        let entities = read_entities(&out.join("entities.jsonl"))?;
        Ok(Found { entities, requests: comparison.pooled(0).requests, warnings, report })
    }

    fn plan(&self, starts: &[impl AsRef<str>]) -> Result<Plan> {
        if starts.is_empty() {
            return Err(Error::input("there is no start URL; give one"));
        }
        let run = Run::new(self.strategy);
        let baseline = self.has_baseline.then(|| run.rival("baseline", StrategyName::Bfs));
        Ok(Plan {
            starts: starts.iter().map(|url| parse_url(url.as_ref())).collect::<Result<_>>()?,
            runs: [run].into_iter().chain(baseline).collect(),
            scope: Scope::default(),
            limits: self.limits.clone(),
            fetch: self.fetch.clone(),
        })
    }
}

fn read_entities(path: &Path) -> Result<Vec<Entity>> {
    let file = std::fs::File::open(path).map_err(|error| Error::in_file(path, error))?;
    let lines = serde_json::Deserializer::from_reader(std::io::BufReader::new(file)).into_iter();
    lines.collect::<Result<_, _>>().map_err(|error| Error::in_file(path, error))
}
