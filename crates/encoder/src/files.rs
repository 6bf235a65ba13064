//! What a model's folder says of it.

use std::path::Path;

use candle_transformers::models::bert::Config;
use garimpo_base::{Error, Result, files};
use serde_json::Value;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// A plain BERT has none of these.
pub const OPTIONAL: [&str; 3] =
    ["modules.json", "1_Pooling/config.json", "sentence_bert_config.json"];
pub const SUGGESTION: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MAX_BYTES: usize = 1 << 20;

pub enum Pooling {
    Mean,
    FirstToken,
}

pub struct Description {
    pub config: Config,
    pub pooling: Pooling,
    pub max_tokens: usize,
}

impl Description {
    pub fn read(folder: &Path) -> Result<Self> {
        let refused = |what: &str| {
            Error::in_file(folder, format!("{what}; use a model such as {SUGGESTION}"))
        };
        if let Some(file) =
            [CONFIG, TOKENIZER, WEIGHTS].iter().find(|file| !folder.join(file).is_file())
        {
            let reason = if *file == WEIGHTS {
                " (other formats can hold code, and are never read)"
            } else {
                ""
            };
            return Err(refused(&format!("has no {file}{reason}")));
        }
        let [modules, pooling, limits] = OPTIONAL.map(|file| json(&folder.join(file)));
        let (config, modules, pooling) = (json(&folder.join(CONFIG))?, modules?, pooling?);
        if config["model_type"] != "bert" {
            return Err(refused(&format!(
                "is a model of the type {}, and only bert is run",
                config["model_type"]
            )));
        }
        let mut kinds =
            modules.as_array().into_iter().flatten().filter_map(|module| module["type"].as_str());
        if let Some(kind) = kinds.find(|kind| {
            !["Transformer", "Pooling", "Normalize"].iter().any(|known| kind.ends_with(known))
        }) {
            return Err(refused(&format!("has a layer that is not run here, {kind}")));
        }
        let flagged =
            pooling.as_object().into_iter().flatten().filter(|(_, is_on)| **is_on == true);
        let flagged = flagged.filter_map(|(name, _)| name.strip_prefix("pooling_mode_"));
        let pooling = match Vec::from_iter(flagged.chain(pooling["pooling_mode"].as_str()))[..] {
            [] | ["mean" | "mean_tokens"] => Pooling::Mean,
            ["cls" | "cls_token"] => Pooling::FirstToken,
            _ => return Err(refused("pools neither by the mean nor by the first token")),
        };
        let config: Config = serde_json::from_value(config)
            .map_err(|error| refused(&format!("has a {CONFIG} that is not BERT's ({error})")))?;
        let stated =
            limits?["max_seq_length"].as_u64().map_or(usize::MAX, |tokens| tokens as usize);
        Ok(Self { max_tokens: stated.min(config.max_position_embeddings), config, pooling })
    }
}

/// Null if there is no such file.
fn json(path: &Path) -> Result<Value> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(&files::read(path, MAX_BYTES)?).map_err(|error| {
        Error::in_file(path, format!("is not JSON ({error}); get the model again"))
    })
}
