//! What every Garimpo crate needs: the error type, progress and cancelling, reading and writing
//! files, seeded randomness and a hash that never changes.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod error;
pub mod files;
pub mod hash;
mod lock;
mod memo;
mod names;
mod progress;
pub mod seed;
pub mod signals;
mod wording;

pub use error::{Error, Result};
pub use lock::lock;
pub use memo::Memo;
pub use progress::{Cancel, Event, Progress};
pub use wording::{counted, hex};
