//! One thread that writes a crawl's responses, so that no other waits for the disk.
//!
//! Whatever has queued up shares a transaction. A request counts as in flight until that is committed.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use garimpo_base::{Error, Result, lock};
use rusqlite::Connection;
use tokio::sync::oneshot;

use super::{Store, failed};

const MAX_BATCH: usize = 256;

/// Gives the rows of a step and of its response.
pub type Write = Box<dyn FnOnce(&Connection) -> rusqlite::Result<(i64, i64)> + Send>;
type Job = (Write, oneshot::Sender<Result<(i64, i64)>>);

pub struct Writer {
    jobs: Option<mpsc::Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub fn start(store: Arc<Store>) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let work = move || {
            while let Ok(first) = queue.recv() {
                commit(&store, [first].into_iter().chain(queue.try_iter()).take(MAX_BATCH));
            }
        };
        let thread = thread::Builder::new().name("writer".to_owned()).spawn(work);
        let thread =
            thread.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread) })
    }

    /// Queues it at once. The future ends when it is committed.
    pub fn write(&self, write: Write) -> impl Future<Output = Result<(i64, i64)>> + use<> {
        let (reply, rows) = oneshot::channel();
        self.jobs.as_ref().map(|jobs| jobs.send((write, reply)));
        async { rows.await.map_err(|_| Error::Failed("the store's writer stopped".to_owned()))? }
    }
}

/// The store is free again once its writer is dropped.
impl Drop for Writer {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}

fn commit(store: &Store, jobs: impl Iterator<Item = Job>) {
    let (writes, replies): (Vec<_>, Vec<_>) = jobs.unzip();
    let written = lock(&store.connection).transaction().and_then(|transaction| {
        let rows =
            writes.into_iter().map(|write| write(&transaction)).collect::<Result<Vec<_>, _>>()?;
        transaction.commit().map(|()| rows)
    });
    for (at, reply) in replies.into_iter().enumerate() {
        _ = reply.send(
            written.as_ref().map(|rows| rows[at]).map_err(|error| failed(&store.folder, error)),
        );
    }
}
