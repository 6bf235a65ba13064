//! One crawl on many machines, over NATS JetStream. `docs/fleet.md` says what rests on what.
//!
//! A job in the work queue only asks a worker to look at a site. The site's record in the key-value
//! bucket is the truth, and is only ever written over the revision that the writer last saw.

mod attempt;
mod board;
mod checkpoint;
mod collect;
mod format;
mod hold;
mod job;
mod objects;
mod scratch;
mod server;
mod submit;
mod worker;

pub use board::{Board, Filed};
pub use collect::collect;
pub use format::{Order, State, Terms};
pub use server::{Access, Server};
pub use submit::{Submission, submit};
pub use worker::{Duty, work};

/// Is told, from any thread, what a person would want in a log.
pub type Log = std::sync::Arc<dyn Fn(String) + Send + Sync>;

/// A name that nobody else will draw.
fn unique_name() -> String {
    crate::text::hex(&rand::random::<[u8; 8]>())
}

/// Keeps work on files off the threads that renew holds.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> crate::Result<T> + Send + 'static,
) -> crate::Result<T> {
    let stopped = |error| crate::Error::Failed(format!("a thread stopped: {error}"));
    tokio::task::spawn_blocking(work).await.map_err(stopped)?
}
