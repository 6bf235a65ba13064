//! A worker's right to a site.
//!
//! JetStream confirms a progress acknowledgement even for a job that it has given to another, and
//! may redeliver early. So only a write of the record over its last revision proves the right.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use async_nats::jetstream::{AckKind, Message};
use garimpo_base::{Result, lock};
use garimpo_crawl::Halt;
use tokio::time::{sleep, timeout};

use super::format::{Record, unique_name};
use super::{Board, Filed, Log, State};

/// Before asking the server again.
const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// Another worker has the site now.
pub struct Lost;

pub struct Hold<'a> {
    board: &'a Board,
    job: &'a Message,
    log: &'a Log,
    /// What the server is to have.
    record: Mutex<Record>,
    /// Locked through a write, so that writes take turns.
    revision: tokio::sync::Mutex<u64>,
    halt: Mutex<Halt>,
}

impl<'a> Hold<'a> {
    /// Takes a waiting site.
    pub async fn take(
        board: &'a Board,
        job: &'a Message,
        log: &'a Log,
        filed: Filed,
        worker: &str,
    ) -> Result<Self, Lost> {
        let (worker, hold) = (Some(worker.to_owned()), Some(unique_name()));
        let record = Record { state: State::Running, worker, hold, ..filed.record };
        let (record, revision) = (record.into(), filed.revision.into());
        let hold = Self { board, job, log, record, revision, halt: Default::default() };
        hold.write().await.map(|()| hold)
    }

    pub fn record(&self) -> Record {
        lock(&self.record).clone()
    }

    /// The next write takes this to the server.
    pub fn change<T>(&self, change: impl FnOnce(&mut Record) -> T) -> T {
        change(&mut lock(&self.record))
    }

    /// Renews the hold, and gives a halt that forbids requests unless renewals go on.
    pub async fn new_halt(&self) -> Result<Halt, Lost> {
        let halt = Halt::default();
        *lock(&self.halt) = halt.clone();
        self.write().await.map(|()| halt)
    }

    /// Renews the hold for as long as it is ours, with what `update` has to tell.
    pub async fn keep(&self, update: impl Fn(&mut Record)) -> Lost {
        loop {
            sleep(self.board.order.terms.beat()).await;
            // Only puts off redelivery. If it is lost, the next taker finds the record moving.
            let _ = self.job.ack_with(AckKind::Progress).await;
            self.change(&update);
            if let Err(lost) = self.write().await {
                return lost;
            }
        }
    }

    /// Writes the record, however long the server is away.
    pub async fn write(&self) -> Result<(), Lost> {
        let mut has_warned = false;
        loop {
            // The client would keep a write, and send it when it is long out of date.
            if self.board.server.is_connected() {
                // A later answer would permit nothing.
                match timeout(self.board.order.terms.permit(), self.try_write()).await {
                    Ok(Ok(written)) => return written,
                    Ok(Err(error)) if !std::mem::replace(&mut has_warned, true) => {
                        (self.log)(format!("{}: {error}; trying again", self.record().site));
                    }
                    _ => (),
                }
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    async fn try_write(&self) -> Result<Result<(), Lost>> {
        let mut revision = self.revision.lock().await;
        loop {
            // The permit runs from before the write, as its answer may be late by any time.
            let (record, sent) = (self.record(), Instant::now());
            if let Some(written) = self.board.write(&record, *revision).await? {
                *revision = written;
                lock(&self.halt).allow_until(sent + self.board.order.terms.permit());
                tracing::debug!(site = %record.site, revision = written, "hold renewed");
                return Ok(Ok(()));
            }
            // One of our own writes may have arrived although its answer did not.
            match self.board.record(&record.site).await? {
                Some(filed) if filed.record.hold == record.hold => *revision = filed.revision,
                _ => return Ok(Err(Lost)),
            }
        }
    }

    /// Ends the requests now.
    pub fn halt(&self) {
        lock(&self.halt).stop();
    }
}

/// The engine's tasks outlive the future that awaited them.
impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.halt();
    }
}

/// Frees a site that is recorded as running, once its worker's permit has surely run out. Gives
/// none if the worker has shown life meanwhile.
pub async fn release(board: &Board, filed: Filed) -> Result<Option<Filed>> {
    let terms = board.order.terms;
    sleep(terms.silence()).await;
    let mut record = filed.record;
    record.workers_lost += 1;
    record.hold = None;
    record.state = if record.workers_lost < terms.tries { State::Waiting } else { State::Failed };
    let worker = record.worker.as_deref().unwrap_or_default();
    record.reason = Some(match record.workers_lost {
        1 => format!("its worker {worker} died or was cut off"),
        lost => format!("{lost} workers in a row died or were cut off on it, last {worker}"),
    });
    let written = board.write(&record, filed.revision).await?;
    Ok(written.map(|revision| Filed { record, revision, written: filed.written }))
}
