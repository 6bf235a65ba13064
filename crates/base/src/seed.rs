//! Seeded randomness that is the same on every machine and any number of threads.

use rand::SeedableRng;
use sha2::{Digest, Sha256};

pub type Rng = rand_chacha::ChaCha8Rng;

/// A generator of its own for each `purpose`, so that one user of a seed never shifts another's draws.
pub fn rng(seed: u64, purpose: &str) -> Rng {
    let digest = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(purpose);
    Rng::from_seed(digest.finalize().into())
}
