//! Drives the sites side by side, and on each site the runs one after another.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::{self, FuturesUnordered, StreamExt, TryStreamExt};
use garimpo_base::{Error, Event, Progress, Result, lock};
use garimpo_fetch::Client;
use garimpo_page::site_of;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use tracing::{Instrument, info, info_span};

use super::claim::{claim, sites_of};
use super::outcome::Outcome;
use super::recorder::{CACHED_LINKS, Recorder};
use super::scope::Bounds;
use super::site::SiteCrawl;
use super::spread::MAX_OUTAGE;
use super::{Crawl, Goal, Halt, Plan, Run, SiteSummary, Stop, Store, StrategyName};
use crate::fitted::BUNDLED;
use crate::memory::Leads;
use crate::request::{Kind, Request};
use crate::store::Writer;

/// Sites that a topic crawl waits on at a time. With more, it would choose with too little known.
const TOPIC_SITES_AT_ONCE: usize = 16;

#[derive(Default)]
struct Totals {
    sites: usize,
    sites_done: AtomicUsize,
    /// Of all runs.
    requests: AtomicUsize,
    /// Of the first run, as they stand.
    entities: AtomicUsize,
}

struct Engine {
    plan: Plan,
    goal: Goal,
    store: Arc<Store>,
    writer: Arc<Writer>,
    client: Client,
    cache_room: Arc<Semaphore>,
    /// Each run's page requests over all sites, with those in flight.
    spent: Vec<AtomicUsize>,
    halt: Halt,
    totals: Totals,
    progress: Progress,
}

/// The crawl itself, for a caller that has a runtime. Cancelling `progress` sets the halt.
pub async fn run(
    plan: &Plan,
    goal: &Goal,
    store: Arc<Store>,
    client: &Client,
    halt: Halt,
    progress: &Progress,
) -> Result<Crawl> {
    let sites = sites_of(plan, goal)?;
    claim(&store, plan, goal)?;
    store.forget_outages()?;
    let mut spent = Vec::new();
    for run in &plan.runs {
        spent.push(AtomicUsize::new(store.requests_of(&run.name)?));
    }
    if progress.check().is_err() {
        halt.stop();
    }
    let engine = Arc::new(Engine {
        plan: plan.clone(),
        goal: goal.clone(),
        store: store.clone(),
        writer: Arc::new(Writer::start(store.clone())?),
        client: client.clone(),
        cache_room: Arc::new(Semaphore::new(if plan.runs.len() > 1 { CACHED_LINKS } else { 0 })),
        spent,
        halt,
        totals: Totals { sites: sites.len(), ..Totals::default() },
        progress: progress.clone(),
    });
    engine.tell_totals();
    let (mut sites, mut tasks) = (sites.into_iter(), tokio::task::JoinSet::new());
    loop {
        for bounds in sites.by_ref().take(plan.limits.sites_at_once - tasks.len()) {
            tasks.spawn(engine.clone().crawl_site(bounds));
        }
        let done = tokio::select! {
            biased;
            () = progress.cancelled(), if !engine.halt.is_set() => {
                engine.halt.stop();
                continue;
            }
            done = tasks.join_next() => done,
        };
        let Some(done) = done else { return Crawl::of(store) };
        done.map_err(|error| Error::Failed(format!("a site's task stopped: {error}")))??;
    }
}

impl Engine {
    async fn crawl_site(self: Arc<Self>, bounds: Bounds) -> Result<()> {
        let recorder = Arc::new(Recorder {
            client: self.client.clone(),
            visits: Default::default(),
            store: self.store.clone(),
            writer: self.writer.clone(),
            answered: Default::default(),
            known: Default::default(),
            goal: self.goal.on(&bounds.name, &self.plan),
            seeks_hidden: self.plan.runs.iter().any(|run| run.strategy == StrategyName::Adaptive),
            render: self.plan.renders_on(&bounds.name),
            render_problem: Default::default(),
            cache_room: self.cache_room.clone(),
            cache: Default::default(),
            bounds,
        });
        for (index, run) in self.plan.runs.iter().enumerate() {
            match self.store.summary(&run.name, &recorder.bounds.name)? {
                Some(summary) if self.is_done(&summary) => {}
                Some(summary) if self.halt.is_set() => {
                    self.store
                        .keep_summary(&SiteSummary { stopped: Stop::Interrupted, ..summary })?;
                }
                _ => {
                    let span = info_span!("site", name = %recorder.bounds.name, run = %run.name);
                    self.crawl_run(index, &recorder).instrument(span).await?;
                }
            }
        }
        self.totals.sites_done.fetch_add(1, Ordering::Relaxed);
        self.tell_totals();
        Ok(())
    }

    /// Whether running a site again, with today's limits, would request nothing.
    fn is_done(&self, summary: &SiteSummary) -> bool {
        match summary.stopped {
            Stop::Exhausted => !(self.plan.limits.is_exhaustive && summary.has_spared_links()),
            Stop::MaxPages => {
                let most = self.plan.max_pages_on(&summary.site);
                !self.goal.is_topic() && left(most, summary.requests + summary.script_steps) == 0
            }
            _ => false,
        }
    }

    async fn crawl_run(&self, index: usize, recorder: &Arc<Recorder>) -> Result<()> {
        let run = Arc::new(self.plan.runs[index].clone());
        let leads = Leads::new(&recorder.bounds.name, self.store.past(&recorder.bounds.name)?);
        recorder.known.get_or_init(|| leads.entity_urls());
        let Recorder { bounds, goal, .. } = &**recorder;
        let mut site = SiteCrawl::new(&run, &self.plan, bounds, goal, leads, BUNDLED.clone());
        *lock(&recorder.answered) = self.store.answered(&run.name, &recorder.bounds.name)?;
        let steps = stream::iter(self.store.steps(&run.name, &recorder.bounds.name)?);
        let mut replayed =
            steps.map(|step| recorder.replay(step)).buffered(rayon::current_num_threads() + 1);
        let mut unanswered = Default::default();
        while let Some((step, outcome)) = replayed.try_next().await? {
            site.retrace(&step.request, &mut unanswered);
            self.record(index, &mut site, &step.request, step.id, &outcome);
        }
        drop(replayed);
        site.take_up(unanswered);
        info!(stored_requests = site.tally.requests, "started");
        let stop = self.drive(index, &run, &mut site, recorder).await?;
        let (mut summary, verdicts) = site.finish(stop);
        summary.render_problem = recorder.render_problem.get().cloned();
        info!(summary.requests, summary.entities, %summary.stopped, "ended");
        self.store.finish(&summary, &verdicts)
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
        let (_, mut width) = self.plan.fetch.pace_on(&site_of(&recorder.bounds.starts[0]));
        if let Some(spread) = &mut site.spread {
            (spread.concurrency, spread.max_pages) = (Some(width), self.plan.limits.max_pages);
            width *= self.plan.limits.sites_at_once.min(TOPIC_SITES_AT_ONCE);
        }
        loop {
            if let Some(home) = (!knows_sitemaps).then(|| site.home()).flatten() {
                let visit = recorder.visit(&home);
                let named = self.unless_stopped(deadline, visit.sitemaps(&home)).await;
                named.flatten().into_iter().for_each(|named| site.sitemaps.begin(named, &home));
                knows_sitemaps = true;
            }
            let mut stop = None;
            while in_flight.len() < width && stop.is_none() {
                match self.next_request(index, site, in_flight.len(), deadline) {
                    Err(reason) => stop = Some(reason),
                    Ok(request) => {
                        let used = match &mut site.spread {
                            Some(spread) => {
                                spread.send(&request.url);
                                spread.used(&request.url)
                            }
                            None => site.tally.used() + in_flight.len() + 1,
                        };
                        let script_steps = left(site.max_pages, used);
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
                return Ok(match (stop.unwrap_or(Stop::Exhausted), &site.spread) {
                    // A program's strategy that has failed gives no more links.
                    (Stop::Exhausted, _) if self.progress.check().is_err() => Stop::Interrupted,
                    (Stop::Exhausted, Some(spread)) => spread.stop(),
                    (stop, _) => stop,
                });
            };
            if let Some(spread) = &mut site.spread {
                spread.receive(&request.url);
            }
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
        // In a topic crawl, a site's limits close that site alone.
        let is_one_site = site.spread.is_none();
        let reached = [
            (self.halt.is_set(), Stop::Interrupted),
            (is_one_site && tally.outage >= MAX_OUTAGE, Stop::ServerDown),
            (is_one_site && left(site.max_pages, tally.used() + in_flight) == 0, Stop::MaxPages),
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
        tokio::select! {
            biased;
            done = self.halt.unless_set(work) => done,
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
            if let Some(watch) = self.goal.hooks().and_then(|hooks| hooks.watcher.as_ref())
                && let Outcome::Page { reading, .. } = outcome
                && let Some((name, entity)) = site.newest_entity(step, reading)
            {
                watch(name, &entity);
            }
            self.totals
                .entities
                .fetch_add(site.tally.entities.wrapping_sub(before.1), Ordering::Relaxed);
        }
        self.tell_totals();
    }

    fn tell_totals(&self) {
        let Totals { sites, sites_done, requests, entities } = &self.totals;
        let [sites_done, requests, entities] =
            [sites_done, requests, entities].map(|count| count.load(Ordering::Relaxed));
        self.progress.tell(&Event::Crawl { requests, entities, sites_done, sites: *sites });
    }
}

fn left(max_pages: Option<usize>, used: usize) -> usize {
    max_pages.unwrap_or(usize::MAX).saturating_sub(used)
}
