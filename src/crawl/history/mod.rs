//! A crawl that is repeated: what each site showed before, and what has changed since.
//!
//! The store's steps and verdicts are those of one visit. A site's [`Past`] is fixed while that
//! visit lasts, and the changes are worked out from the two whenever they are asked for. So a visit
//! that is resumed, extended or labelled can neither lose a change nor count one twice.

mod account;
mod answers;
mod gist;
mod health;
mod leads;
mod matching;
mod past;
mod visits;

pub use account::{Account, Change, ChangeKind};
pub use gist::Gist;
pub use health::{Condition, Health};
pub use leads::{Lead, Leads};
pub use past::{Entity, Past, Time};
pub use visits::{Visit, prepare};
