//! Answers one site's requests: from the store if any run has made them, else from the web.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use url::Url;

use super::Run;
use super::outcome::{Kind, Outcome, Recording, Request};
use super::scope::Bounds;
use super::store::{Source, Step, Store};
use crate::error::{Error, Result};
use crate::fetch::{self, Visit, lock};
use crate::model::Model;

/// How many links' worth of pages all sites together keep in memory for their compared runs.
pub const CACHED_LINKS: usize = 400_000;

pub struct Recorder {
    pub bounds: Bounds,
    pub visit: Visit,
    pub store: Arc<Store>,
    pub model: Arc<Model>,
    pub render: bool,
    pub render_problem: OnceLock<String>,
    /// Has no permits when there is only one run.
    pub cache_room: Arc<Semaphore>,
    pub cache: Mutex<FxHashMap<i64, (Outcome, OwnedSemaphorePermit)>>,
}

/// A response that is in the store, or one that has yet to be put there.
pub enum Fetched {
    Stored(i64),
    New(Recording),
}

impl Recorder {
    /// All the waiting is here, and nothing is lost if it is cancelled.
    pub async fn fetch(
        self: &Arc<Self>,
        request: &Request,
        script_steps: usize,
    ) -> Result<Fetched> {
        if let Some(response) = self.store.find_response(&self.bounds.name, request)? {
            return Ok(Fetched::Stored(response));
        }
        let mut recording = Recording::now(self.visit.get(&request.url).await);
        for (url, response) in self.visit.take_robots_exchanges() {
            self.store.add_robots(&self.bounds.name, url, response)?;
        }
        if let Ok(response) = &recording.answer
            && self.render
            && request.kind == Kind::Page
            && (200..300).contains(&response.status)
            && response.is_html()
        {
            let (url, copy) = (request.url.clone(), response.clone());
            let needs_scripts =
                move || copy.page(&url).is_ok_and(|page| fetch::needs_scripts(&page, &copy.body));
            if on_cpu_pool(needs_scripts).await? {
                let in_scope = |url: &Url| self.bounds.refuses(url).is_none();
                // A page that fails to render is read as it came, and is counted as needing scripts.
                let snapshots =
                    self.visit.render(&request.url, response, script_steps, &in_scope).await;
                match snapshots {
                    Ok(snapshots) => recording.snapshots = snapshots,
                    Err(failure) => drop(self.render_problem.set(failure.to_string())),
                }
            }
        }
        Ok(Fetched::New(recording))
    }

    /// Reads the response and stores it as a step of `run`. Gives the step's row.
    pub async fn record(
        self: &Arc<Self>,
        run: &Arc<Run>,
        request: &Request,
        fetched: Fetched,
    ) -> Result<(i64, Outcome)> {
        let (this, run, request) = (self.clone(), run.clone(), request.clone());
        on_cpu_pool(move || {
            let (source, outcome) = match &fetched {
                Fetched::Stored(response) => {
                    (Source::Stored(*response), this.outcome(&request, *response)?)
                }
                Fetched::New(recording) => {
                    (Source::New(recording), Outcome::of(&request, recording, &this.model))
                }
            };
            if let Outcome::Unsent(_) = outcome {
                return Ok((0, outcome));
            }
            let (step, response) =
                this.store.add_step(&run, &this.bounds.name, &request, source, &outcome)?;
            this.remember(response, &outcome);
            Ok((step, outcome))
        })
        .await?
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
        Ok(Outcome::of(request, &self.store.recording(response)?, &self.model))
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
