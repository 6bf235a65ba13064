//! A crawl that is repeated: what each site showed before, and what has changed since.
//!
//! The store's steps and verdicts are those of one visit. A site's past is fixed while that
//! visit lasts, and the changes are worked out from the two whenever they are asked for. So a visit
//! that is resumed, extended or labelled can neither lose a change nor count one twice.

mod account;
mod answers;
mod change;
mod health;
mod holding;
mod matching;
mod roll;
mod site_reader;
mod unread;
mod visits;

pub use account::Account;
pub use change::{CHANGES, Change, ChangeKind};
pub use health::{Condition, Health};
pub use unread::{Unread, unread};
pub use visits::prepare;
