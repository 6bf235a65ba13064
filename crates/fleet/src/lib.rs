//! One crawl on many machines, over NATS JetStream. `docs/fleet.md` says what rests on what.
//!
//! A job in the work queue only asks a worker to look at a site. The site's record in the key-value
//! bucket is the truth, and is only ever written over the revision that the writer last saw.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod attempt;
mod blocking;
mod board;
mod checkpoint;
mod collect;
mod format;
mod hold;
mod job;
mod log;
mod objects;
mod room;
mod scratch;
mod server;
mod shift;
mod submit;
mod worker;

pub use board::{Board, Filed};
pub use collect::collect;
pub use format::{Order, State, Terms};
pub use log::Log;
pub use server::{Access, Server};
pub use shift::Duty;
pub use submit::{Submission, submit};
pub use worker::work;
