//! Answers one site's requests: from the store if any run has made them, else from the web.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, OnceLock};

use garimpo_base::{Error, Result, lock};
use garimpo_fetch as fetch;
use garimpo_fetch::{Client, Visit};
use garimpo_page::{Page, site_of};
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use url::Url;

use super::outcome::{Outcome, Recording};
use super::scope::Bounds;
use super::store::{Answered, Source, Store, Writer};
use super::{Goal, Run};
use crate::request::{Kind, Request};
use crate::step::Step;

/// How many links' worth of pages all sites together keep in memory for their compared runs.
pub const CACHED_LINKS: usize = 400_000;

pub struct Recorder {
    pub bounds: Bounds,
    pub client: Client,
    /// By site. Only a topic crawl has more than one.
    pub visits: Mutex<FxHashMap<String, Arc<Visit>>>,
    pub store: Arc<Store>,
    pub writer: Arc<Writer>,
    /// For the run that is going on.
    pub answered: Mutex<Answered>,
    /// Hashes of the URLs of the last visit's entities.
    pub known: OnceLock<FxHashSet<u64>>,
    pub goal: Goal,
    /// Whether any run follows the addresses that are not links.
    pub seeks_hidden: bool,
    pub render: bool,
    pub render_problem: OnceLock<String>,
    /// Has no permits when there is only one run.
    pub cache_room: Arc<Semaphore>,
    pub cache: Mutex<FxHashMap<i64, (Outcome, OwnedSemaphorePermit)>>,
}

impl Recorder {
    pub fn visit(&self, url: &Url) -> Arc<Visit> {
        let site = site_of(url);
        let new = || {
            Arc::new(match self.bounds.named_start(&site) {
                Some(start) => self.client.visit(start),
                None => self.client.visit_linked(url, self.bounds.zone),
            })
        };
        lock(&self.visits).entry(site.clone()).or_insert_with(new).clone()
    }

    /// All the waiting is here, and nothing is lost if it is cancelled.
    pub async fn fetch(self: &Arc<Self>, request: &Request, script_steps: usize) -> Result<Source> {
        if let Some(response) = lock(&self.answered).get(request) {
            return Ok(Source::Stored(response));
        }
        let visit = self.visit(&request.url);
        let mut recording = self.ask(&visit, request).await?;
        for (url, response) in visit.take_robots_exchanges() {
            // If this write fails, so does the step's, which comes after it.
            drop(self.writer.write(self.store.robots_write(&self.bounds.name, url, response)?));
        }
        if let Ok(response) = &recording.answer
            && self.render
            && request.kind == Kind::Page
            && (200..300).contains(&response.status)
            && response.is_html()
        {
            let (url, copy) = (request.url.clone(), response.clone());
            let needs_scripts =
                move || copy.page(&url).is_ok_and(|page| fetch::needs_scripts(&page));
            if on_cpu_pool(needs_scripts).await? {
                let site = site_of(&request.url);
                let in_scope =
                    |url: &Url| self.bounds.refuses(url).is_none() && site_of(url) == site;
                // A page that fails to render is read as it came, and is counted as needing scripts.
                let snapshots = visit.render(&request.url, response, script_steps, &in_scope).await;
                match snapshots {
                    Ok(snapshots) => recording.snapshots = snapshots,
                    Err(failure @ fetch::Failure::NoBrowser(_)) => {
                        return Err(Error::Failed(format!(
                            "{failure}; then run the same command to go on"
                        )));
                    }
                    Err(failure) => drop(self.render_problem.set(failure.to_string())),
                }
            }
        }
        Ok(Source::New(recording))
    }

    /// Asks only for what has changed, where an earlier visit has left a body to fall back on.
    async fn ask(self: &Arc<Self>, visit: &Visit, request: &Request) -> Result<Recording> {
        let (this, asked) = (self.clone(), request.clone());
        let (earlier, validators) = match self.store.visit() {
            1 => None,
            _ => {
                on_cpu_pool(move || this.store.earlier_response(&this.bounds.name, &asked))
                    .await??
            }
        }
        .unzip();
        let answer = match request.kind {
            Kind::Sitemap => visit.get_sitemap(&request.url, validators.unwrap_or_default()).await,
            _ => visit.get_if_changed(&request.url, validators.unwrap_or_default()).await,
        };
        Ok(match (answer, earlier) {
            (Ok(response), Some(earlier)) if response.status == 304 => {
                let store = self.store.clone();
                let earlier = on_cpu_pool(move || store.recording(earlier)).await??;
                let answer = earlier.answer.map(|old| old.freshened(response));
                Recording { is_revalidated: true, ..Recording::now(answer) }
            }
            (answer, _) => Recording::now(answer),
        })
    }

    /// Reads the response and stores it as a step of `run`. Gives the step's row.
    pub async fn record(
        self: &Arc<Self>,
        run: &Arc<Run>,
        request: &Request,
        source: Source,
    ) -> Result<(i64, Outcome)> {
        let (this, run, request) = (self.clone(), run.clone(), request.clone());
        let read = on_cpu_pool(move || -> Result<_> {
            let outcome = match &source {
                Source::Stored(response) => this.outcome(&request, *response)?,
                Source::New(recording) => this.read(&request, recording)?,
            };
            let write = match outcome {
                Outcome::Unsent(_) => None,
                _ => Some(this.store.step_write(
                    &run,
                    &this.bounds.name,
                    request,
                    &source,
                    &outcome,
                )?),
            };
            Ok((write.map(|write| this.writer.write(write)), outcome))
        });
        let (written, outcome) = read.await??;
        let Some(written) = written else { return Ok((0, outcome)) };
        let (step, response) = written.await?;
        self.remember(response, &outcome);
        Ok((step, outcome))
    }

    pub async fn replay(self: &Arc<Self>, step: Step) -> Result<(Step, Outcome)> {
        let this = self.clone();
        on_cpu_pool(move || {
            this.outcome(&step.request, step.response).map(|outcome| (step, outcome))
        })
        .await?
    }

    fn outcome(&self, request: &Request, response: i64) -> Result<Outcome> {
        if let Some((outcome, _)) = lock(&self.cache).get(&response) {
            return Ok(outcome.clone());
        }
        self.read(request, &self.store.recording(response)?)
    }

    /// It fails only if a program's own scorer does, and the page is then not stored.
    fn read(&self, request: &Request, recording: &Recording) -> Result<Outcome> {
        let (scorer, failure) =
            (self.goal.hooks().and_then(|own| own.page_scorer.as_ref()), OnceCell::new());
        let read = |page: &Page| {
            let own_score = scorer.map(|score| {
                score(page, recording.html()).map_err(|error| failure.set(error)).unwrap_or(0.0)
            });
            self.goal.read(page, own_score, self.seeks_hidden)
        };
        let outcome = Outcome::of(request, recording, &|page| {
            read(page).with_gist_if_known(page, self.known.get())
        });
        failure.into_inner().map_or(Ok(outcome), Err)
    }

    fn remember(&self, response: i64, outcome: &Outcome) {
        if let Outcome::Page { reading, .. } = outcome
            && let Ok(room) =
                self.cache_room.clone().try_acquire_many_owned(reading.sightings.len() as u32 + 50)
        {
            lock(&self.cache).insert(response, (outcome.clone(), room));
        }
    }
}

/// Parsing and scoring stay off the threads that wait on the network.
async fn on_cpu_pool<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = oneshot::channel();
    rayon::spawn_fifo(move || drop(sender.send(work())));
    receiver.await.map_err(|_| Error::Failed("a worker thread stopped".to_owned()))
}
