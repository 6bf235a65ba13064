//! What is kept of a site from one visit to the next, and what the next makes of it. No I/O.

mod gist;
mod leads;
mod past;
mod recheck;
mod visit;

pub use gist::{Gist, Mark};
pub use leads::{Lead, Leads};
pub use past::{Entity, Past, Read, Standing, Time};
pub use recheck::{Next, Recheck};
pub use visit::Visit;
