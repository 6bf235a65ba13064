//! Generated sites, and the server that replays sites on loopback.

mod export;
mod generated;
mod saved;
mod server;
mod site;

pub use export::{CorpusRecipe, MAX_SITES, write_corpus, write_sites};
pub use generated::MAX_LISTINGS;
pub use server::Server;
pub use site::Site;
