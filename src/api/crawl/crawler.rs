use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use garimpo_base::{Error, Progress, Result};
use garimpo_crawl::{Crawl, Goal, Hooks, Plan, Sources, Store, StrategyName};
use url::Url;

use super::strategy::Adapter;
use super::wanted::carry_over;
use super::{CrawlOptions, Entity, Found, LastVisit, Strategy};
use crate::api::input::parse_urls;
use crate::api::{Job, Model};

/// A crawl for entities. What is not set here has the default of `toolkit crawl`.
#[must_use]
#[derive(Clone)]
pub struct Crawler {
    model: Model,
    hooks: Hooks,
    options: CrawlOptions,
    keeps_entities: bool,
    /// The caller tells the folder when the result has reached its user.
    is_receipted_by_caller: bool,
}

impl Crawler {
    /// A crawl with the `adaptive` strategy, and one request a second to each site.
    pub fn new(model: &Model) -> Self {
        Self::with_options(model, CrawlOptions::default())
    }

    /// A crawl with any of the settings of `toolkit crawl`.
    pub fn with_options(model: &Model, options: CrawlOptions) -> Self {
        Self {
            model: model.clone(),
            hooks: Hooks::default(),
            options,
            keeps_entities: true,
            is_receipted_by_caller: false,
        }
    }

    /// Steers with a strategy of your own. `make` is given each site's name.
    pub fn strategy<S: Strategy + 'static>(
        mut self,
        make: impl Fn(&str) -> S + Send + Sync + 'static,
    ) -> Self {
        self.hooks.strategy = Some(Arc::new(move |site| Box::new(Adapter(make(site)))));
        self.options.strategy = Some(StrategyName::Custom);
        self
    }

    /// Scores pages with your own function in place of the model's detector. It is given a page's URL and
    /// HTML, on any thread, and gives the probability of an entity page. Its error ends the job, and the
    /// crawl can be resumed.
    pub fn page_scorer(
        mut self,
        score: impl Fn(&str, &[u8]) -> Result<f64> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.page_scorer = Some(Arc::new(move |page, html| {
            match score(page.url.as_ref().map_or("", Url::as_str), html)? {
                probability @ 0.0..=1.0 => Ok(probability),
                other => Err(Error::input(format!(
                    "the page scorer gave {other}; give a number from 0 to 1"
                ))),
            }
        }));
        self
    }

    /// Calls `watch` with each page that is taken for a new entity as it is read. That is provisional:
    /// later pages may add, merge, correct or withdraw entities, and [`Found::entities`] has the last word.
    pub fn on_entity(mut self, watch: impl Fn(Entity) + Send + Sync + 'static) -> Self {
        self.hooks.watcher = Some(Arc::new(move |site, entity| watch(Entity::of(site, entity))));
        self
    }

    /// Also crawls breadth-first, and compares the two in the report. No URL is requested twice.
    pub fn compare_baseline(mut self) -> Self {
        self.options.compare_baseline = true;
        self
    }

    /// Caps the page requests to each site, with redirects and failures.
    pub fn max_pages(mut self, requests: usize) -> Self {
        self.options.max_pages = Some(requests);
        self
    }

    /// The least pause between requests to a site.
    pub fn delay(mut self, pause: Duration) -> Self {
        self.options.delay = pause;
        self
    }

    /// Who is crawling. Add a way to reach you.
    pub fn user_agent(mut self, text: impl Into<String>) -> Self {
        self.options.user_agent = text.into();
        self
    }

    /// Leaves [`Found::entities`] empty, for a crawl too large for memory. The files have them all.
    pub fn files_only(self) -> Self {
        Self { keeps_entities: false, ..self }
    }

    /// Crawls into the folder `out`, or resumes the same crawl there.
    ///
    /// The folder can be resumed however the process ends.
    pub fn crawl(&self, starts: &[impl AsRef<str>], out: impl AsRef<Path>) -> Job<Found> {
        self.job(Some(parse_urls(starts)), out.as_ref(), false)
    }

    /// Goes on with the latest visit of the crawl in `out`, and tries again the sites that failed in it.
    pub fn resume(&self, out: impl AsRef<Path>) -> Job<Found> {
        self.job(None, out.as_ref(), false)
    }

    pub(crate) fn receipted_by_caller(self) -> Self {
        Self { is_receipted_by_caller: true, ..self }
    }

    /// Visits the sites of the crawl in `out` again, and gives what has changed.
    ///
    /// If the last visit was cut off, it finishes that one instead.
    pub fn refresh(&self, out: impl AsRef<Path>) -> Job<Found> {
        self.job(None, out.as_ref(), true)
    }

    /// As [`Self::refresh`], with a list of sites that may have grown or shrunk.
    pub fn refresh_sites(&self, starts: &[impl AsRef<str>], out: impl AsRef<Path>) -> Job<Found> {
        self.job(Some(parse_urls(starts)), out.as_ref(), true)
    }

    /// Runs [`Self::crawl`] to its end. Every failure is an [`Error::Input`] or an [`Error::Failed`].
    pub fn run(&self, starts: &[impl AsRef<str>], out: impl AsRef<Path>) -> Result<Found> {
        self.crawl(starts, out).run().map_err(|error| match error.is_input() {
            true => Error::Input(error.to_string()),
            false => Error::Failed(error.to_string()),
        })
    }

    /// With no `starts`, they are the last visit's.
    fn job(&self, starts: Option<Result<Vec<Url>>>, out: &Path, refresh: bool) -> Job<Found> {
        let (this, out) = (self.clone(), out.to_owned());
        Job::new(if refresh { "refresh" } else { "crawl" }, move |progress| {
            let goes_on = refresh || starts.is_none();
            let starts = match starts {
                Some(given) => given?,
                None if Store::is_in(&out) => Store::open(&out)?.get("starts")?.unwrap_or_default(),
                None => Vec::new(),
            };
            let mut plan = this.options.entity_plan(starts)?;
            carry_over(&mut plan, &out, goes_on)?;
            LastVisit::keep_in(&mut plan, &this.options);
            this.model.name_in(&mut plan);
            let sources = this.options.sources(&this.model.name)?;
            if refresh && plan.runs.len() > 1 {
                return Err(Error::input(
                    "--refresh starts from what it learned of the sites, so a comparison would not \
                     be fair; leave out --compare-baseline and --compare, or --refresh",
                ));
            }
            let crawl = this.visit(&plan, &sources, &out, refresh, progress)?;
            if refresh {
                crawl.store.await_receipt()?;
            }
            let found = Found::finish(&crawl, this.options.warc, this.keeps_entities, progress);
            drop(crawl);
            if !this.is_receipted_by_caller || found.is_err() {
                Store::give_receipt(&out);
            }
            found
        })
    }

    /// Makes the requests, and stores all that the crawl's files are written from.
    pub(crate) fn visit(
        &self,
        plan: &Plan,
        sources: &Sources,
        out: &Path,
        refresh: bool,
        progress: &Progress,
    ) -> Result<Crawl> {
        let model = self.model.retired_in(out)?.unwrap_or_else(|| self.model.clone());
        let goal = Goal::Entities(model.inner, self.hooks.clone());
        let crawl = garimpo_crawl::crawl(plan, &goal, out, refresh, progress)?;
        sources.keep_in(&crawl.store)?;
        self.model.keep_in(&crawl.store)?;
        Ok(crawl)
    }
}
