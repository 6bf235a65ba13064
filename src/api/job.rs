use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use garimpo_base::{Cancel, Error, Event, Progress, Result};

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

type Work<T> = Box<dyn FnOnce(&Progress) -> Result<T> + Send>;

/// Long work that has not started. [`run`](Self::run) it, or `.await` it under any executor.
///
/// A job prints nothing and handles no signal. It works on threads of its own, so awaiting it
/// blocks no executor, and `run` may be called inside one. Dropping the future cancels the job,
/// which then winds down in the background.
#[must_use = "a job does nothing until it is run or awaited"]
pub struct Job<T> {
    name: &'static str,
    work: Work<T>,
    progress: Progress,
    cancel: Cancel,
}

impl<T: Send + 'static> Job<T> {
    pub(crate) fn new(
        name: &'static str,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        Self { name, work: Box::new(work), progress: Progress::default(), cancel: Cancel::new() }
    }

    /// Calls `listener` with each event, from any of the job's threads. The job waits for it.
    pub fn on_event(self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self { progress: self.progress.with_listener(listener), ..self }
    }

    /// Lets `cancel` stop the job at its next step: a request, a page or a fit.
    ///
    /// The job then fails with [`Error::Interrupted`]. Only a crawl that has begun still writes its
    /// files and returns what it has, with `was_interrupted` set; the same job again resumes it.
    pub fn cancel_with(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.child(), ..self }
    }

    /// Blocks until the job ends.
    pub fn run(self) -> Result<T> {
        spawn(|| self.perform())?.join().unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn perform(self) -> Result<T> {
        let (progress, start) = (self.progress.with_cancel(self.cancel), Instant::now());
        progress.check()?;
        tracing::info!(job = self.name, "started");
        let result = (self.work)(&progress);
        tracing::info!(job = self.name, took = ?start.elapsed(), is_ok = result.is_ok(), "ended");
        result
    }
}

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>> {
    let thread = thread::Builder::new().name("garimpo".into()).stack_size(STACK_BYTES);
    thread.spawn(work).map_err(|error| Error::Failed(format!("cannot start a thread: {error}")))
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl<T: Send + 'static> IntoFuture for Job<T> {
    type Output = Result<T>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            let _guard = CancelOnDrop(self.cancel.clone());
            let (sender, receiver) = tokio::sync::oneshot::channel();
            spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| self.perform())))))?;
            let ended = receiver.await.expect("the thread sends, even after a panic");
            ended.unwrap_or_else(|panic| resume_unwind(panic))
        })
    }
}

impl<T> std::fmt::Debug for Job<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Job").field(&self.name).finish()
    }
}
