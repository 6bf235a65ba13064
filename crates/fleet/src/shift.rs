//! What a worker's sites share while it works on one crawl.

use std::sync::Arc;

use async_nats::jetstream::consumer::PullConsumer;
use garimpo_base::{Error, Result};
use garimpo_crawl::{Goal, Plan};
use garimpo_fetch::Client;
use tokio::sync::{Semaphore, watch};

use super::scratch::Scratch;
use super::{Board, Log, Server};

/// How one worker works.
pub struct Duty {
    pub crawl: String,
    /// What `status` calls it.
    pub worker: String,
    pub until_empty: bool,
    /// These take the place of the crawl's own.
    pub sites_at_once: Option<usize>,
    pub proxy: Option<String>,
    /// Sent besides the crawl's own.
    pub headers: Vec<(String, String)>,
}

/// One worker's part in one crawl.
pub(super) struct Shift {
    pub board: Board,
    pub worker: String,
    pub plan: Plan,
    pub goal: Goal,
    pub client: Client,
    pub scratch: Scratch,
    pub last_try: Semaphore,
    pub log: Log,
    pub consumer: PullConsumer,
    pub stop: watch::Sender<bool>,
}

impl Shift {
    pub async fn begin(
        server: &Server,
        duty: &Duty,
        stop: &watch::Sender<bool>,
        log: &Log,
    ) -> Result<Option<Self>> {
        let Some(board) = Board::find(server, &duty.crawl).await? else { return Ok(None) };
        let (theirs, ours) = (&board.order.toolkit, env!("CARGO_PKG_VERSION"));
        if theirs != ours {
            return Err(Error::input(format!(
                "the crawl `{}` was submitted by toolkit {theirs}, and this is {ours}; workers must \
                 have its version to resume each other's sites",
                duty.crawl
            )));
        }
        let mut plan = board.order.plan.clone();
        plan.limits.sites_at_once = duty.sites_at_once.unwrap_or(plan.limits.sites_at_once);
        plan.fetch.proxy = duty.proxy.clone().or(plan.fetch.proxy);
        plan.fetch.headers.extend(duty.headers.iter().cloned());
        Ok(Some(Self {
            client: Client::new(&plan.fetch)?,
            scratch: Scratch::new()?,
            goal: Goal::of(Arc::new(board.objects.model(&board.order.model_digest).await?)),
            consumer: board.consumer().await?,
            worker: duty.worker.clone(),
            last_try: Semaphore::new(1),
            log: log.clone(),
            stop: stop.clone(),
            board,
            plan,
        }))
    }

    pub fn is_stopping(&self) -> bool {
        *self.stop.borrow()
    }

    pub async fn stopping(&self) {
        self.stop.subscribe().wait_for(|stop| *stop).await.expect("we hold a sender");
    }
}
