//! Texts as vectors of a sentence encoder, each distinct text encoded once.

use std::sync::{Arc, Mutex};

use garimpo_base::hash::hash;
use garimpo_base::{Result, lock};
use ndarray::{ArcArray1, Array1, ArrayView1};
use rustc_hash::FxHashMap;

/// About a hundred tokens. A document says what it is about at its start, and the cost grows with length.
const LEAD_BYTES: usize = 450;

/// Of length 1.
pub type Embedding = ArcArray1<f32>;

type Encode = Box<dyn Fn(&[&str]) -> Result<Vec<Vec<f32>>> + Send + Sync>;

pub struct Embedder {
    /// As the user gave it.
    pub name: String,
    /// Of the model's weights.
    pub digest: String,
    encode: Encode,
    known: Mutex<FxHashMap<u64, Embedding>>,
}

impl Embedder {
    pub fn new(name: &str, digest: String, encode: Encode) -> Arc<Self> {
        Arc::new(Self { name: name.to_owned(), digest, encode, known: Mutex::default() })
    }

    /// The new ones among these go to the encoder together.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Embedding>> {
        let mut new = Vec::from_iter(texts.iter().map(AsRef::as_ref));
        new.retain(|text| !lock(&self.known).contains_key(&hash(text)));
        new.sort_unstable();
        new.dedup();
        let vectors =
            (self.encode)(&new)?.into_iter().map(|vector| unit(vector.into()).into_shared());
        let mut known = lock(&self.known);
        known.extend(new.iter().map(hash).zip(vectors));
        Ok(texts.iter().map(|text| known[&hash(text.as_ref())].clone()).collect())
    }
}

/// The part of a document that is embedded.
pub fn lead(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace().take(LEAD_BYTES / 2)).join(" ");
    words[..words.floor_char_boundary(LEAD_BYTES)].to_owned()
}

/// Scaled to length 1, unless it is 0.
pub fn unit(vector: Array1<f32>) -> Array1<f32> {
    let length = vector.dot(&vector).sqrt();
    vector / length.max(f32::EPSILON)
}

/// The weighted mean, drawn towards 0 as if `doubt` more weight lay there.
pub fn mean<'a>(
    all: impl Iterator<Item = (ArrayView1<'a, f32>, f32)>,
    doubt: f32,
    size: usize,
) -> Array1<f32> {
    let (mut sum, mut total) = (Array1::zeros(size), doubt);
    for (vector, weight) in all {
        sum.scaled_add(weight, &vector);
        total += weight;
    }
    sum / total.max(f32::EPSILON)
}
