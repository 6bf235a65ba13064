//! The [`Fields`] of an entity, read from its page.
//!
//! A page offers candidates for each column, from its text and from what it declares. A fitted
//! [`Ranker`] scores them by named signals, the pages of a site [vote](Tally) on which place of
//! their template holds the column, and example rows [teach](Lessons) any place outright. Nothing
//! here does I/O.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod candidate;
mod candidates;
mod cells;
mod column;
mod declared;
mod explain;
pub mod fitting;
mod gaps;
mod ranker;
mod reading;
mod record;
mod teach;
mod vote;

pub use column::Column;
pub use explain::Contender;
pub use gaps::{Gaps, gaps};
pub use ranker::Ranker;
pub use reading::{Parts, Reading};
pub use record::{AreaUnit, Availability, Fields, RentPeriod, Source, Transaction};
pub use teach::{Lessons, Untaught, column_name};
pub use vote::{Ballot, Tally};

/// Raise it with any change that gives a page other fields, so that stored pages are read again.
pub const READER_VERSION: u64 = 2;
