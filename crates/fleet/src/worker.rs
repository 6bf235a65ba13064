//! Pulls jobs while it has room for them.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use garimpo_base::{Error, Result};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::job::attend;
use super::shift::{Duty, Shift};
use super::{Board, Log, Server};

/// How long one pull waits for jobs, and so how soon an idle worker sees a change.
const POLL: Duration = Duration::from_millis(500);
/// Few, so that workers that start together share a short queue.
const JOBS_A_PULL: usize = 4;

enum End {
    Finished,
    Stopped,
    /// The crawl is gone, and another may have its name.
    Removed,
}

/// Works until `stop` is set, and then hands its sites back.
pub async fn work(server: &Server, duty: &Duty, stop: watch::Sender<bool>, log: Log) -> Result<()> {
    let (name, mut is_first) = (&duty.crawl, true);
    while !*stop.borrow() {
        let end = match Shift::begin(server, duty, &stop, &log).await {
            Ok(Some(shift)) => Arc::new(shift).run(duty).await?,
            Ok(None) if duty.until_empty => {
                log(format!("nothing to do: {}", server.no_such_crawl(name).await));
                End::Finished
            }
            Ok(None) if is_first => {
                log(format!("waiting for the crawl `{name}` to be submitted"));
                End::Removed
            }
            Ok(None) => End::Removed,
            Err(Error::Failed(problem)) if !is_first => {
                log(format!("{problem}; trying again"));
                sleep(POLL * 10).await;
                End::Removed
            }
            Err(error) => return Err(error),
        };
        match end {
            End::Finished => return Ok(()),
            End::Stopped => break,
            End::Removed => sleep(POLL).await,
        }
        is_first = false;
    }
    if duty.until_empty { Err(Error::Interrupted) } else { Ok(()) }
}

impl Shift {
    async fn run(self: Arc<Self>, duty: &Duty) -> Result<End> {
        let at_once = self.plan.limits.sites_at_once;
        (self.log)(format!("{} works on `{}`; sites at once: {at_once}", self.worker, duty.crawl));
        let mut sites = JoinSet::new();
        let end = self.take_jobs(duty, &mut sites).await;
        if end.is_err() {
            self.stop.send_replace(true);
        }
        if let Ok(End::Removed) = end {
            (self.log)(format!("the crawl `{}` was removed", duty.crawl));
            return end;
        }
        if !self.await_hand_backs(&mut sites).await {
            (self.log)("could not hand all sites back; they go on after the deadline".to_owned());
        }
        end
    }

    /// Whether all came back. A server that is away, or that takes no writes, is not waited out.
    async fn await_hand_backs(&self, sites: &mut JoinSet<Result<()>>) -> bool {
        let (terms, mut waited) = (self.board.order.terms, Duration::ZERO);
        while !sites.is_empty() {
            let ended = timeout(POLL, sites.join_next()).await;
            waited = if ended.is_ok() { Duration::ZERO } else { waited + POLL };
            let is_there = self.board.server.is_connected();
            if waited > if is_there { terms.deadline } else { terms.beat() } {
                return false;
            }
        }
        true
    }

    async fn take_jobs(
        self: &Arc<Self>,
        duty: &Duty,
        sites: &mut JoinSet<Result<()>>,
    ) -> Result<End> {
        let stopped = |error| Error::Failed(format!("a site's task stopped: {error}"));
        let mut has_checked = false;
        loop {
            while let Some(ended) = sites.try_join_next() {
                ended.map_err(stopped)??;
            }
            let room = self.plan.limits.sites_at_once - sites.len();
            if self.is_stopping() {
                return Ok(End::Stopped);
            } else if room == 0 {
                if let Ok(Some(ended)) = timeout(POLL * 4, sites.join_next()).await {
                    ended.map_err(stopped)??;
                    continue;
                }
            } else if self.pull(room, sites).await {
                has_checked = false;
                continue;
            }
            if !self.board.server.is_connected() {
                continue;
            }
            if let Ok(now) = Board::find(&self.board.server, &duty.crawl).await
                && now.is_none_or(|now| now.order.id != self.board.order.id)
            {
                return Ok(End::Removed);
            }
            if sites.is_empty() && !has_checked {
                match self.is_finished().await {
                    Ok(true) if duty.until_empty => return Ok(End::Finished),
                    Ok(is_finished) => has_checked = is_finished,
                    Err(Error::Failed(problem)) => (self.log)(format!("{problem}; trying again")),
                    Err(error) => return Err(error),
                }
            }
        }
    }

    /// Whether any job came.
    async fn pull(self: &Arc<Self>, room: usize, sites: &mut JoinSet<Result<()>>) -> bool {
        let (before, pace) = (sites.len(), sleep(POLL));
        let pull = async {
            self.board.server.is_connected().then_some(())?;
            let batch = self.consumer.batch().max_messages(room.min(JOBS_A_PULL)).expires(POLL);
            let mut jobs = batch.messages().await.ok()?;
            loop {
                sites.spawn(attend(self.clone(), jobs.next().await?.ok()?));
            }
        };
        let _: Option<()> = pull.await;
        if sites.len() == before {
            pace.await;
        }
        sites.len() > before
    }

    /// Whether every site is done or set aside. Queues again any whose job has gone missing.
    async fn is_finished(&self) -> Result<bool> {
        if !self.board.is_queue_empty().await? {
            return Ok(false);
        }
        let mut open = self.board.records().await?;
        open.retain(|filed| !filed.record.state.is_final());
        for filed in &open {
            self.board.queue_again(&filed.record.site, filed.revision).await?;
        }
        Ok(open.is_empty())
    }
}
