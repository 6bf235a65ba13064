//! Generated sites, and the [`Server`] that replays a generated or saved [`Site`] on loopback.
//!
//! The same recipe gives the same bytes. The words and markup come from the grammars in `data/`. This
//! crate knows nothing of the crawler, so that it can test it.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod changing;
mod description;
mod export;
mod generated;
mod response;
mod saved;
mod server;
mod site;
mod topical;

pub use export::{CorpusRecipe, MAX_SITES, write_corpus, write_sites, write_week};
pub use generated::{MAX_CHANGING_LISTINGS, MAX_LISTINGS, MAX_WEEK};
pub use server::Server;
pub use site::Site;
pub use topical::TopicalWeb;
