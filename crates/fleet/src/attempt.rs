//! The ordinary crawl of one site, under a hold.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use garimpo_base::{Error, Event, Progress, Result, counted};
use garimpo_crawl as crawl;
use garimpo_crawl::{Crawl, Plan, Store};
use tempfile::TempDir;
use tokio::sync::SemaphorePermit;

use super::State;
use super::blocking::blocking;
use super::checkpoint::{Checkpoints, Retries, restore};
use super::format::{Record, Saved};
use super::hold::{Hold, Lost};
use super::shift::Shift;

enum Ending {
    Done,
    /// The site gave no page, or stopped answering.
    Problem(String),
    /// This machine or the server cannot store the site. Others would fare no better.
    Broken(Error),
    HandedBack,
    Lost,
}

impl From<Lost> for Ending {
    fn from(Lost: Lost) -> Self {
        Self::Lost
    }
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

/// Crawls the held site until it ends or must be given up, and settles its job.
pub async fn attempt(
    shift: &Shift,
    hold: &Hold<'_>,
    job: &Message,
    last_try: Option<SemaphorePermit<'_>>,
) -> Result<()> {
    let record = hold.record();
    tracing::info!(site = %record.site, worker = %shift.worker, has_checkpoint = record.saved.is_some(), "site taken");
    let counts = Arc::new([record.requests, record.entities].map(AtomicUsize::new));
    Attempt { shift, hold, counts, last_try, outdated: None }.carry_out(job).await
}

/// If this does not arrive, the job comes again and the record says what became of it.
pub async fn settle(job: &Message, how: AckKind) {
    let _ = job.double_ack_with(how).await;
}

pub fn describe(record: &Record) -> String {
    let Record { site, state, requests, entities, .. } = record;
    let reason = record.reason.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
    format!("{site}: {state}{reason}; {}, entities: {entities}", counted(*requests, "request"))
}

struct Attempt<'a> {
    shift: &'a Shift,
    hold: &'a Hold<'a>,
    /// Requests and entities, as the engine tells them.
    counts: Arc<[AtomicUsize; 2]>,
    last_try: Option<SemaphorePermit<'a>>,
    /// To delete once the record no longer names it.
    outdated: Option<Saved>,
}

impl<'a> Attempt<'a> {
    async fn carry_out(&mut self, job: &Message) -> Result<()> {
        let (Shift { board, log, .. }, hold) = (self.shift, self.hold);
        let (terms, counts) = (board.order.terms, self.counts.clone());
        let count = |record: &mut Record| {
            [record.requests, record.entities] = counts.each_ref().map(|count| count.load(Relaxed));
        };
        let ending = tokio::select! {
            Lost = hold.keep(count) => Ending::Lost,
            ending = self.crawl() => ending.unwrap_or_else(|ending| ending),
        };
        hold.halt();
        hold.change(count);
        hold.change(|record| conclude(record, &ending, terms.tries));
        let record = hold.record();
        if matches!(ending, Ending::Lost) || hold.write().await.is_err() {
            log(format!("{}: another worker has taken it over", record.site));
            return Ok(());
        }
        let pause = match ending {
            Ending::Problem(_) => terms.beat() * 2_u32.pow(record.failures.min(8)),
            _ => Duration::ZERO,
        };
        // The next worker knows nothing of our last request, so the site's delay is kept here.
        let again = AckKind::Nak(Some(pause.max(board.order.plan.fetch.delay)));
        settle(job, if record.state.is_final() { AckKind::Ack } else { again }).await;
        log(describe(&record));
        self.tidy().await;
        if let Ending::Broken(error) = ending { Err(error) } else { Ok(()) }
    }

    async fn crawl(&mut self) -> Result<Ending, Ending> {
        let (shift, hold) = (self.shift, self.hold);
        let (_folder, store) = tokio::select! {
            opened = self.open_store() => opened?,
            () = shift.stopping() => return Ok(Ending::HandedBack),
        };
        let starts = hold.record().starts.into_iter().map(|(_, url)| url).collect();
        let plan = Plan { starts, ..shift.plan.clone() };
        let mut checkpoints = Checkpoints::new(&shift.board.objects, hold, store.clone())?;
        loop {
            let (halt, progress) = (hold.new_halt().await?, self.progress());
            checkpoints.start_over();
            let run = crawl::run(&plan, &shift.goal, store.clone(), &shift.client, halt, &progress);
            let crawl = self.with_checkpoints(run, &mut checkpoints).await?;
            if !crawl.was_interrupted() {
                let requests = crawl.summaries.iter().flatten().map(|run| run.requests);
                let entities = crawl.summaries.iter().map(|runs| runs[0].entities);
                self.counts[0].store(requests.sum(), Relaxed);
                self.counts[1].store(entities.sum(), Relaxed);
                let mut retries = Retries::on(&shift.board);
                self.outdated = loop {
                    let saved = checkpoints.save(true).await;
                    if !retries.allow(&saved).await {
                        break saved?;
                    }
                };
                let problem = crawl.summaries.iter().find_map(|runs| runs[0].problem.clone());
                return Ok(problem.map_or(Ending::Done, Ending::Problem));
            }
            if shift.is_stopping() {
                self.checkpoint(&mut checkpoints).await?;
                return Ok(Ending::HandedBack);
            }
            let site = hold.record().site;
            (shift.log)(format!("{site}: paused until the server confirms that it is still ours"));
        }
    }

    async fn open_store(&self) -> Result<(TempDir, Arc<Store>)> {
        let Shift { board, scratch, log, .. } = self.shift;
        let Record { site, saved, .. } = self.hold.record();
        if let Some(saved) = saved {
            let mut retries = Retries::on(board);
            let restored = loop {
                let folder = scratch.folder()?;
                let store = restore(&board.objects, &saved, folder.path()).await;
                if !retries.allow(&store).await {
                    break store.map(|store| (folder, store));
                }
            };
            match restored {
                Err(problem) if problem.is_input() => {
                    log(format!("{site}: {problem}; starting it afresh"))
                }
                restored => return restored,
            }
        }
        let folder = scratch.folder()?;
        blocking(move || Store::open(folder.path()).map(|store| (folder, Arc::new(store)))).await
    }

    /// Awaits the engine. Checkpoints come soon at first, and then ever less often.
    async fn with_checkpoints(
        &mut self,
        run: impl Future<Output = Result<Crawl>>,
        checkpoints: &mut Checkpoints<'a>,
    ) -> Result<Crawl, Ending> {
        let (shift, hold) = (self.shift, self.hold);
        let (running, ended) = tokio::sync::watch::channel(());
        let engine = async move {
            let _running = running;
            let halt_on_stop = async {
                shift.stopping().await;
                hold.halt();
                std::future::pending().await
            };
            tokio::select! { crawl = run => crawl, never = halt_on_stop => never }
        };
        // Never cut short by the engine's end, so that the record and the objects stay in step.
        let saver = async {
            let (terms, mut ended) = (shift.board.order.terms, ended);
            let mut pause = terms.beat();
            while tokio::time::timeout(pause, ended.changed()).await.is_err() {
                self.checkpoint(checkpoints).await?;
                pause = (pause * 2).min(terms.deadline * 2);
            }
            Ok::<_, Ending>(())
        };
        let engine = async {
            engine.await.map_err(|error| match error {
                // A task panicked on this site. The store's errors are of the other kind.
                Error::Failed(problem) => Ending::Problem(problem),
                error => Ending::Broken(error),
            })
        };
        Ok(tokio::try_join!(engine, saver)?.0)
    }

    /// One that fails costs only the time to fetch its pages again.
    async fn checkpoint(&mut self, checkpoints: &mut Checkpoints<'a>) -> Result<(), Ending> {
        if !self.shift.board.server.is_connected() || !checkpoints.has_news()? {
            return Ok(());
        }
        match checkpoints.save(false).await {
            Ok(outdated) => self.outdated = outdated,
            Err(error) => {
                (self.shift.log)(format!("{}: {error}", self.hold.record().site));
                return Ok(());
            }
        }
        self.hold.write().await?;
        self.last_try = None;
        self.tidy().await;
        Ok(())
    }

    async fn tidy(&mut self) {
        if let Some(outdated) = self.outdated.take() {
            self.shift.board.objects.discard(outdated.objects()).await;
        }
    }

    fn progress(&self) -> Progress {
        let counts = self.counts.clone();
        Progress::default().with_listener(move |event| {
            if let Event::Crawl { requests, entities, .. } = *event {
                counts[0].store(requests, Relaxed);
                counts[1].store(entities, Relaxed);
            }
        })
    }
}

fn conclude(record: &mut Record, ending: &Ending, tries: u32) {
    let mut fail = |reason| {
        record.failures += 1;
        (if record.failures < tries { State::Waiting } else { State::Failed }, Some(reason))
    };
    (record.state, record.reason) = match ending {
        Ending::Done => (State::Done, None),
        Ending::HandedBack | Ending::Lost => (State::Waiting, None),
        Ending::Broken(error) => fail(error.to_string()),
        Ending::Problem(problem) => fail(problem.clone()),
    };
}
