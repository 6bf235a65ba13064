//! Whether a job that has come is to be worked on.

use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use garimpo_base::{Error, Result};

use super::attempt::{attempt, describe, settle};
use super::format::{Job, decode};
use super::hold::{Hold, release};
use super::shift::Shift;
use super::{Filed, State};

/// Before a job that this worker cannot take comes to another.
const PASS_ON: Duration = Duration::from_secs(1);

enum Found {
    Free(Box<Filed>),
    /// The job came early, or twice. Its holder's acknowledgements still count for it.
    Held,
    Finished,
    NotForUs,
}

/// Fails only if the worker cannot go on. A job that is dropped comes again after the deadline.
pub async fn attend(shift: Arc<Shift>, message: Message) -> Result<()> {
    let job: Job = decode(&message.payload)?;
    let found = tokio::select! {
        biased;
        () = shift.stopping() => Ok(Found::NotForUs),
        found = look_up(&shift, &job) => found,
    };
    match found {
        Ok(Found::Free(filed)) => take(&shift, &message, *filed).await?,
        Ok(Found::Held) => (),
        Ok(Found::Finished) => settle(&message, AckKind::Ack).await,
        Ok(Found::NotForUs) => settle(&message, AckKind::Nak(Some(PASS_ON))).await,
        Err(Error::Failed(why)) => (shift.log)(format!("{}: {why}; left in the queue", job.site)),
        Err(error) => return Err(error),
    }
    Ok(())
}

async fn look_up(shift: &Shift, job: &Job) -> Result<Found> {
    let board = &shift.board;
    if job.crawl != board.order.id {
        return Ok(Found::NotForUs);
    }
    let Some(mut filed) = board.record(&job.site).await? else { return Ok(Found::Finished) };
    if filed.record.state == State::Running {
        let Some(freed) = release(board, filed).await? else { return Ok(Found::Held) };
        filed = freed;
        (shift.log)(describe(&filed.record));
    }
    Ok(if filed.record.state.is_final() { Found::Finished } else { Found::Free(filed.into()) })
}

async fn take(shift: &Shift, job: &Message, filed: Filed) -> Result<()> {
    // A site that kills workers takes their other sites with it. So that those are not set aside
    // too, a worker has one site at a time whose loss would be its last.
    let (terms, lost) = (shift.board.order.terms, filed.record.workers_lost);
    let last_try = (lost > 0 && lost + 1 >= terms.tries).then(|| shift.last_try.try_acquire());
    let Ok(last_try) = last_try.transpose() else {
        settle(job, AckKind::Nak(Some(terms.beat()))).await;
        return Ok(());
    };
    match Hold::take(&shift.board, job, &shift.log, filed, &shift.worker).await {
        Ok(hold) => attempt(shift, &hold, job, last_try).await,
        Err(_) => Ok(()),
    }
}
