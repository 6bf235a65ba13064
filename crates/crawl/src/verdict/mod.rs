//! Which pages are entities, and which are the same entity. Every strategy has this one detector.

mod census;
mod copies;
mod evidence;
mod facts;
mod id;
mod identity;
mod layouts;
mod outline;
mod peers;
mod templates;

pub use census::Census;
pub use copies::{Copies, originals};
pub use evidence::Evidence;
pub use id::entity_id;
pub use identity::Identity;
pub use layouts::{Layouts, Skeleton};
pub use outline::Outline;
