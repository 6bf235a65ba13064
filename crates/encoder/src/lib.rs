//! A pretrained sentence encoder of the BERT family, run on the CPU by candle.
//!
//! It reads a model as sentence-transformers saves it. The weights must be safetensors, which hold no code.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod files;
mod hub;

use std::collections::BTreeMap;
use std::path::Path;

use candle_core::{Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, DTYPE};
use garimpo_base::{Error, Progress, Result, hex};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tokenizers::{Tokenizer, TruncationParams};

use self::files::{Description, Pooling, TOKENIZER, WEIGHTS};

const TOKENS_IN_A_BATCH: usize = 512;
const MAX_BYTES: usize = 2_000 << 20;

pub struct Encoder {
    model: BertModel,
    tokenizer: Tokenizer,
    pooling: Pooling,
    /// SHA-256 of the weights, in hexadecimal.
    pub digest: String,
}

impl Encoder {
    /// Opens a folder, or else the hub's model of this name, which is downloaded unless it is cached.
    pub fn open(name: &str, progress: &Progress) -> Result<Self> {
        match Path::new(name) {
            folder if folder.is_dir() => Self::read(folder),
            _ => Self::read(&hub::folder_of(name, progress)?),
        }
    }

    fn read(folder: &Path) -> Result<Self> {
        let Description { config, pooling, max_tokens } = Description::read(folder)?;
        let damaged = |file: &str, error: &dyn std::fmt::Display| {
            Error::in_file(
                &folder.join(file),
                format!("cannot be used ({error}); get the model again"),
            )
        };
        let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))
            .map_err(|error| damaged(TOKENIZER, &error))?;
        let truncation = TruncationParams { max_length: max_tokens, ..TruncationParams::default() };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(|error| damaged(TOKENIZER, &error))?;
        let weights = garimpo_base::files::read(&folder.join(WEIGHTS), MAX_BYTES)?;
        let model = VarBuilder::from_slice_safetensors(&weights, DTYPE, &Device::Cpu)
            .and_then(|tensors| BertModel::load(tensors, &config))
            .map_err(|error| damaged(WEIGHTS, &error))?;
        Ok(Self { model, tokenizer, pooling, digest: hex(&Sha256::digest(&weights)) })
    }

    /// A vector for each text, which is cut at the model's limit. Its length is not scaled to 1.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let failed =
            |error: &dyn std::fmt::Display| Error::Failed(format!("the encoder failed: {error}"));
        // Texts of one length need no padding.
        let mut by_length = BTreeMap::<usize, Vec<(usize, Vec<u32>)>>::new();
        for (at, text) in texts.iter().enumerate() {
            let tokens = self.tokenizer.encode_fast(*text, true).map_err(|error| failed(&error))?;
            by_length.entry(tokens.len()).or_default().push((at, tokens.get_ids().to_vec()));
        }
        let batches = by_length
            .iter()
            .flat_map(|(length, all)| all.chunks(TOKENS_IN_A_BATCH.div_ceil(*length.max(&1))));
        let batches = Vec::from_iter(batches);
        let encoded: candle_core::Result<Vec<_>> =
            batches.par_iter().map(|batch| self.run(batch)).collect();
        let encoded = encoded.map_err(|error| failed(&error))?.into_iter().flatten();
        let places = batches.iter().flat_map(|batch| batch.iter().map(|(at, _)| *at));
        Ok(BTreeMap::from_iter(places.zip(encoded)).into_values().collect())
    }

    fn run(&self, batch: &[(usize, Vec<u32>)]) -> candle_core::Result<Vec<Vec<f32>>> {
        let tokens =
            Tensor::new(Vec::from_iter(batch.iter().map(|(_, ids)| ids.clone())), &Device::Cpu)?;
        let states = self.model.forward(&tokens, &tokens.zeros_like()?, None)?;
        match self.pooling {
            Pooling::Mean => states.mean(1)?.to_vec2(),
            Pooling::FirstToken => states.i((.., 0))?.to_vec2(),
        }
    }
}
