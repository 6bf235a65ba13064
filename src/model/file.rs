//! The model file: JSON under gzip, whose checksum catches damage.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::Model;
use crate::features::Task;

const FORMAT: &str = "garimpo-model";
const VERSION: u64 = 1;
pub const MAX_BYTES: usize = 256 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct Stored<'a> {
    format: &'a str,
    version: u64,
    #[serde(flatten)]
    model: &'a Model,
}

pub fn encode(model: &Model) -> Vec<u8> {
    let json = serde_json::to_vec(&Stored { format: FORMAT, version: VERSION, model });
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(&json.expect("a model is plain data")).expect("memory takes any bytes");
    packer.finish().expect("memory takes any bytes")
}

/// The model, or what is wrong with the file.
pub fn decode(bytes: &[u8]) -> Result<Model, String> {
    let foreign = || "is not a Garimpo model; `toolkit train` writes one".to_owned();
    let damaged = |why: &dyn std::fmt::Display| {
        format!("is a damaged model ({why}); copy it again, or train it again")
    };
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Err(foreign());
    }
    let mut json = Vec::new();
    let mut unpacker = GzDecoder::new(bytes).take(MAX_BYTES as u64 + 1);
    if unpacker.read_to_end(&mut json).map_err(|error| damaged(&error))? > MAX_BYTES {
        return Err(format!("unpacks to over the limit of {} MB for a model", MAX_BYTES >> 20));
    }
    let header = serde_json::from_slice::<Header>(&json).ok();
    let version = header.filter(|header| header.format == FORMAT).ok_or_else(foreign)?.version;
    if version > VERSION {
        return Err(format!(
            "is a model of version {version}, newer than this toolkit, which reads up to \
             version {VERSION}; upgrade the toolkit, or train the model again"
        ));
    }
    let model: Model = serde_json::from_slice(&json).map_err(|error| damaged(&error))?;
    for task in Task::ALL {
        let Some(found) = model.classifier(task) else { continue };
        found.scorer.validate(found.vocabulary.names().len()).map_err(|error| damaged(&error))?;
        if found.vocabulary.task() != task {
            return Err(damaged(&format!("its {task} classifier has another task's features")));
        }
    }
    Ok(model)
}
