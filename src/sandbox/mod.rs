//! Generated sites, and the server that replays sites on loopback.

mod changing;
mod export;
mod generated;
mod saved;
mod server;
mod site;
mod topical;

pub use export::{CorpusRecipe, MAX_SITES, write_corpus, write_sites, write_week};
pub use generated::{MAX_CHANGING_LISTINGS, MAX_LISTINGS, MAX_WEEK};
pub use server::Server;
pub use site::Site;
pub use topical::TopicalWeb;
