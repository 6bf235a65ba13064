//! Opens the sentence encoder that `--encoder` names.

use std::sync::Arc;

use garimpo_base::{Progress, Result};
use garimpo_topic::embedding::Embedder;

/// `name` is a folder, or the name of a model on the hub.
pub fn open(name: Option<&str>, progress: &Progress) -> Result<Option<Arc<Embedder>>> {
    name.map(|name| load(name, progress)).transpose()
}

#[cfg(feature = "encoder")]
fn load(name: &str, progress: &Progress) -> Result<Arc<Embedder>> {
    let encoder = garimpo_encoder::Encoder::open(name, progress)?;
    Ok(Embedder::new(name, encoder.digest.clone(), Box::new(move |texts| encoder.encode(texts))))
}

#[cfg(not(feature = "encoder"))]
fn load(_: &str, _: &Progress) -> Result<Arc<Embedder>> {
    Err(garimpo_base::Error::MissingFeature { feature: "encoder" })
}
