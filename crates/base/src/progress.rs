//! How long work tells its caller how far it is, and learns that it should stop.

use std::sync::{Arc, Mutex};

use tokio_util::sync::CancellationToken;

use crate::error::{Error, Result};
use crate::lock::lock;

/// What a running job tells its listener.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A stage of the job has advanced.
    Step {
        /// Such as `reading pages` or `fitting`. It is for people, and may change.
        stage: &'static str,
        /// Steps done in this stage.
        done: usize,
        /// Steps in this stage.
        total: usize,
    },
    /// A crawl has had an answer, or has finished a site. Resuming counts the stored requests too.
    Crawl {
        /// Page requests, with those of compared strategies.
        requests: usize,
        /// Distinct entities so far. Later pages may lower it.
        entities: usize,
        /// Sites that are finished.
        sites_done: usize,
        /// All sites. A topic crawl counts the web as one.
        sites: usize,
    },
    /// A topic crawl has read its examples, and is about to start.
    Topic {
        /// How many examples it uses.
        examples: usize,
        /// The language of its stop words and stems.
        language: String,
        /// The words that describe the topic best.
        words: Vec<String>,
        /// Examples that were left out, and the search engine's problems.
        warnings: Vec<String>,
    },
}

/// Stops jobs from another thread or task. Clones share one state, and cancelling is final.
#[derive(Debug, Clone, Default)]
pub struct Cancel(CancellationToken);

impl Cancel {
    /// One that is not yet cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the jobs to stop, and returns at once.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether [`Self::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    /// One that is cancelled with this one, but can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self(self.0.child_token())
    }
}

type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

/// A job's line to its caller. The default has no listener and is never cancelled.
#[derive(Clone, Default)]
pub struct Progress {
    listener: Option<Listener>,
    cancel: Cancel,
    /// The last that was logged.
    stage: Arc<Mutex<&'static str>>,
}

impl Progress {
    pub fn with_listener(self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// For a part of a job whose own events would only confuse.
    pub fn muted(&self) -> Self {
        Self { listener: None, ..self.clone() }
    }

    /// For a part of a job that must be done even after cancelling.
    pub fn uncancelled(&self) -> Self {
        self.clone().with_cancel(Cancel::new())
    }

    pub fn tell(&self, event: &Event) {
        if let Some(listener) = &self.listener {
            listener(event);
        }
    }

    /// Reports a step, and fails if the job is to stop.
    pub fn step(&self, stage: &'static str, done: usize, total: usize) -> Result<()> {
        if std::mem::replace(&mut *lock(&self.stage), stage) != stage {
            tracing::info!(stage, steps = total, "stage started");
        }
        self.tell(&Event::Step { stage, done, total });
        self.check()
    }

    /// Fails if the job is to stop.
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Does `work`, unless the job is cancelled first.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.cancel.0.run_until_cancelled(work).await.ok_or(Error::Interrupted)
    }

    pub async fn cancelled(&self) {
        self.cancel.0.cancelled().await;
    }
}
