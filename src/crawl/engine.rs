//! Drives the sites side by side, and on each site the runs one after another.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::{self, FuturesUnordered, StreamExt, TryStreamExt};
use serde_json::json;
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use super::outcome::{Kind, Outcome, Request};
use super::recorder::{CACHED_LINKS, Recorder};
use super::scope::Bounds;
use super::site::SiteCrawl;
use super::{Plan, Run, SiteSummary, Stop, Store};
use crate::error::{Error, Result};
use crate::features::Task;
use crate::fetch::Client;
use crate::model::Model;

/// Unanswered requests in a row after which a server is left alone.
const MAX_OUTAGE: usize = 40;

/// Is told, from any thread, how far the crawl has come.
pub type Sink = Arc<dyn Fn(&Totals) + Send + Sync>;

#[derive(Debug, Default)]
pub struct Totals {
    pub sites: usize,
    pub sites_done: AtomicUsize,
    /// Of all runs.
    pub requests: AtomicUsize,
    /// Of the first run, as they stand.
    pub entities: AtomicUsize,
}

/// A finished or interrupted crawl.
pub struct Crawl {
    pub store: Arc<Store>,
    pub runs: Vec<Run>,
    /// By site in the order given, then by run.
    pub summaries: Vec<Vec<SiteSummary>>,
}

impl Crawl {
    /// Where a run's files go.
    pub fn folder_of(&self, run: usize) -> PathBuf {
        let folder = self.store.folder();
        if run == 0 { folder.to_owned() } else { folder.join(&self.runs[run].name) }
    }

    pub fn was_interrupted(&self) -> bool {
        self.summaries.iter().flatten().any(|summary| summary.stopped == Stop::Interrupted)
    }
}

struct Engine {
    plan: Plan,
    model: Arc<Model>,
    store: Arc<Store>,
    client: Client,
    cache_room: Arc<Semaphore>,
    /// Each run's page requests over all sites, with those in flight.
    spent: Vec<AtomicUsize>,
    interrupted: watch::Receiver<bool>,
    totals: Totals,
    sink: Sink,
}

/// Crawls into `folder`, or resumes the same crawl there. Ctrl-C ends it early, in good order.
pub fn crawl(plan: &Plan, model: &Arc<Model>, folder: &Path, sink: Sink) -> Result<Crawl> {
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
    let _context = runtime.enter();
    model.require(Task::Page)?;
    let sites = plan.scope.sites(&plan.starts)?;
    let client = Client::new(&plan.fetch)?;
    let store = Arc::new(Store::open(folder)?);
    claim(&store, plan, model)?;
    store.forget_outages()?;
    let mut spent = Vec::new();
    for run in &plan.runs {
        spent.push(AtomicUsize::new(store.requests_of(&run.name)?));
    }
    let (interrupt, interrupted) = watch::channel(false);
    runtime.spawn(async move {
        // The second Ctrl-C does not wait; the store is sound at any moment.
        while tokio::signal::ctrl_c().await.is_ok() {
            if interrupt.send_replace(true) {
                std::process::exit(130);
            }
        }
        interrupt.closed().await;
    });
    let engine = Arc::new(Engine {
        plan: plan.clone(),
        model: model.clone(),
        store: store.clone(),
        client,
        cache_room: Arc::new(Semaphore::new(if plan.runs.len() > 1 { CACHED_LINKS } else { 0 })),
        spent,
        interrupted,
        totals: Totals { sites: sites.len(), ..Totals::default() },
        sink,
    });
    let tasks = stream::iter(sites.into_iter().enumerate()).map(|(at, bounds)| {
        let task = tokio::spawn(engine.clone().crawl_site(bounds));
        async move {
            Ok::<_, Error>((
                at,
                task.await
                    .map_err(|error| Error::Failed(format!("a site's task stopped: {error}")))??,
            ))
        }
    });
    let mut done: Vec<_> =
        runtime.block_on(tasks.buffer_unordered(plan.limits.sites_at_once).try_collect())?;
    done.sort_by_key(|(at, _)| *at);
    Ok(Crawl {
        store,
        runs: plan.runs.clone(),
        summaries: done.into_iter().map(|(_, site)| site).collect(),
    })
}

/// Ties the folder to this crawl. Limits and manners are left out, so that a resumed crawl may change them.
fn claim(store: &Store, plan: &Plan, model: &Model) -> Result<()> {
    let starts: std::collections::BTreeSet<_> = plan.starts.iter().collect();
    let crawl = json!({
        "start_urls": starts,
        "model": model.digest(),
        "strategy": plan.runs[0].name,
        "scope": plan.scope,
        "render": plan.fetch.render,
    });
    store.claim("crawl", &crawl)?;
    plan.runs.iter().try_for_each(|run| store.claim(&format!("run {}", run.name), &json!(run)))
}

impl Engine {
    async fn crawl_site(self: Arc<Self>, bounds: Bounds) -> Result<Vec<SiteSummary>> {
        let mut earlier = Vec::new();
        for run in &self.plan.runs {
            earlier.push(self.store.summary(&run.name, &bounds.name)?);
        }
        let recorder = Arc::new(Recorder {
            visit: self.client.visit(&bounds.starts[0]),
            bounds,
            store: self.store.clone(),
            model: self.model.clone(),
            render: self.plan.fetch.render,
            render_problem: Default::default(),
            cache_room: self.cache_room.clone(),
            cache: Default::default(),
        });
        let mut summaries = Vec::new();
        for (run, earlier) in earlier.into_iter().enumerate() {
            summaries.push(match earlier {
                Some(summary) if summary.stopped == Stop::Exhausted => summary,
                Some(summary) if *self.interrupted.borrow() => {
                    SiteSummary { stopped: Stop::Interrupted, ..summary }
                }
                _ => self.crawl_run(run, &recorder).await?,
            });
        }
        self.totals.sites_done.fetch_add(1, Ordering::Relaxed);
        (self.sink)(&self.totals);
        Ok(summaries)
    }

    async fn crawl_run(&self, index: usize, recorder: &Arc<Recorder>) -> Result<SiteSummary> {
        let run = Arc::new(self.plan.runs[index].clone());
        let mut site = SiteCrawl::new(&run, &recorder.bounds, &self.model);
        let steps = stream::iter(self.store.steps(&run.name, &recorder.bounds.name)?);
        let mut replayed =
            steps.map(|step| recorder.replay(step)).buffered(rayon::current_num_threads() + 1);
        let mut unanswered = Default::default();
        while let Some((step, outcome)) = replayed.try_next().await? {
            site.retrace(&step.request, &mut unanswered);
            self.record(index, &mut site, &step.request, step.id, &outcome);
        }
        unanswered.values().for_each(|request| site.put_back(request));
        let stop = self.drive(index, &run, &mut site, recorder).await?;
        let (mut summary, verdicts) = site.finish(stop);
        summary.render_problem = recorder.render_problem.get().cloned();
        self.store.finish(&summary, &verdicts)?;
        Ok(summary)
    }

    async fn drive(
        &self,
        index: usize,
        run: &Arc<Run>,
        site: &mut SiteCrawl,
        recorder: &Arc<Recorder>,
    ) -> Result<Stop> {
        let deadline =
            self.plan.limits.max_time.and_then(|limit| Instant::now().checked_add(limit));
        let mut in_flight = FuturesUnordered::new();
        let mut knows_sitemaps = !run.sitemaps;
        loop {
            if let Some(home) = site.home().filter(|_| !knows_sitemaps).cloned() {
                let named = self.unless_stopped(deadline, recorder.visit.sitemaps(&home)).await;
                site.sitemaps.add(&named.unwrap_or_default(), &recorder.bounds);
                knows_sitemaps = true;
            }
            let mut stop = None;
            while in_flight.len() < self.plan.fetch.concurrency && stop.is_none() {
                match self.next_request(index, site, in_flight.len(), deadline) {
                    Err(reason) => stop = Some(reason),
                    Ok(request) => {
                        let script_steps = self.pages_left(site, in_flight.len() + 1);
                        in_flight.push(self.perform(
                            run,
                            recorder,
                            request,
                            script_steps,
                            deadline,
                        ));
                    }
                }
            }
            let Some((request, answer)) = in_flight.try_next().await? else {
                return Ok(stop.unwrap_or(Stop::Exhausted));
            };
            if request.kind == Kind::Page && matches!(answer, None | Some((_, Outcome::Unsent(_))))
            {
                self.spent[index].fetch_sub(1, Ordering::Relaxed);
            }
            match answer {
                Some((step, outcome)) => self.record(index, site, &request, step, &outcome),
                None => site.put_back(&request),
            }
        }
    }

    /// The next request within the limits, or why there is none.
    fn next_request(
        &self,
        run: usize,
        site: &mut SiteCrawl,
        in_flight: usize,
        deadline: Option<Instant>,
    ) -> Result<Request, Stop> {
        let (limits, tally) = (&self.plan.limits, &site.tally);
        let reached = [
            (*self.interrupted.borrow(), Stop::Interrupted),
            (tally.outage >= MAX_OUTAGE, Stop::ServerDown),
            (self.pages_left(site, in_flight) == 0, Stop::MaxPages),
            (
                limits
                    .max_total
                    .is_some_and(|most| self.spent[run].load(Ordering::Relaxed) >= most),
                Stop::MaxTotal,
            ),
            (deadline.is_some_and(|deadline| Instant::now() >= deadline), Stop::MaxTime),
            (
                tally.entities > 0 && limits.dry_after.is_some_and(|most| tally.misses >= most),
                Stop::DriedUp,
            ),
        ];
        if let Some((_, stop)) = reached.into_iter().find(|(is_reached, _)| *is_reached) {
            let is_done = in_flight == 0 && stop == Stop::MaxPages && !site.has_work();
            return Err(if is_done { Stop::Exhausted } else { stop });
        }
        // Sitemaps take turns with pages, so that a site with hundreds does not delay its first entities.
        let sitemap =
            (tally.requests > site.sitemaps.requests).then(|| site.sitemaps.next()).flatten();
        let request =
            sitemap.or_else(|| site.next(in_flight == 0)).or_else(|| site.sitemaps.next());
        let request = request.ok_or(Stop::Exhausted)?;
        let within =
            |spent: usize| (spent < limits.max_total.unwrap_or(usize::MAX)).then_some(spent + 1);
        if request.kind == Kind::Page
            && self.spent[run].fetch_update(Ordering::Relaxed, Ordering::Relaxed, within).is_err()
        {
            site.put_back(&request);
            return Err(Stop::MaxTotal);
        }
        Ok(request)
    }

    fn pages_left(&self, site: &SiteCrawl, in_flight: usize) -> usize {
        let used = site.tally.requests + site.tally.script_steps + in_flight;
        self.plan.limits.max_pages.unwrap_or(usize::MAX).saturating_sub(used)
    }

    /// The request's step and outcome; none if the crawl was stopped while it waited.
    async fn perform(
        &self,
        run: &Arc<Run>,
        recorder: &Arc<Recorder>,
        request: Request,
        script_steps: usize,
        deadline: Option<Instant>,
    ) -> Result<(Request, Option<(i64, Outcome)>)> {
        let answer =
            match self.unless_stopped(deadline, recorder.fetch(&request, script_steps)).await {
                Some(fetched) => Some(recorder.record(run, &request, fetched?).await?),
                None => None,
            };
        Ok((request, answer))
    }

    async fn unless_stopped<T>(
        &self,
        deadline: Option<Instant>,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let mut interrupted = self.interrupted.clone();
        tokio::select! {
            biased;
            done = work => Some(done),
            _ = interrupted.wait_for(|interrupted| *interrupted) => None,
            () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => None,
        }
    }

    fn record(
        &self,
        run: usize,
        site: &mut SiteCrawl,
        request: &Request,
        step: i64,
        outcome: &Outcome,
    ) {
        let before = (site.tally.requests, site.tally.entities);
        site.record(request, step, outcome);
        self.totals.requests.fetch_add(site.tally.requests - before.0, Ordering::Relaxed);
        if run == 0 {
            self.totals
                .entities
                .fetch_add(site.tally.entities.wrapping_sub(before.1), Ordering::Relaxed);
        }
        (self.sink)(&self.totals);
    }
}
