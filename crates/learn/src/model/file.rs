//! The model file: JSON under gzip, whose checksum catches damage.

use std::io::{Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use garimpo_base::{Error, Result, files};
use serde::{Deserialize, Serialize};

use super::Model;
use crate::features::Task;

const FORMAT: &str = "garimpo-model";
/// Version 2 may have more than two classes, and views that version 1 lacks. Both are read alike.
const VERSION: u64 = 2;
const MAX_BYTES: usize = 256 << 20;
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

/// Why bytes gave no model.
enum Refusal {
    Newer {
        version: u64,
    },
    /// The cause, then the remedy.
    Invalid(String),
}

impl Model {
    pub fn read(path: &Path) -> Result<Self> {
        decode(&files::read(path, MAX_BYTES)?).map_err(|refusal| match refusal {
            Refusal::Newer { version } => Error::NewerFormat {
                path: path.to_owned(),
                version: version.try_into().unwrap_or(i64::MAX),
                supported: VERSION as i64,
            },
            Refusal::Invalid(problem) => Error::in_file(path, problem),
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    /// The model, or what is wrong with the bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        decode(bytes).map_err(|refusal| match refusal {
            Refusal::Newer { version } => format!(
                "is a model of version {version}, newer than this toolkit, which reads up to \
                 version {VERSION}; upgrade the toolkit, or train the model again"
            ),
            Refusal::Invalid(problem) => problem,
        })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        files::write(path, encode(self))
    }
}

fn encode(model: &Model) -> Vec<u8> {
    let json = serde_json::to_vec(&Stored { format: FORMAT, version: VERSION, model });
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(&json.expect("a model is plain data")).expect("memory takes any bytes");
    packer.finish().expect("memory takes any bytes")
}

fn decode(bytes: &[u8]) -> Result<Model, Refusal> {
    let foreign =
        || Refusal::Invalid("is not a Garimpo model; `toolkit train` writes one".to_owned());
    let damaged = |why: &dyn std::fmt::Display| {
        Refusal::Invalid(format!("is a damaged model ({why}); copy it again, or train it again"))
    };
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Err(foreign());
    }
    let mut json = Vec::new();
    let mut unpacker = GzDecoder::new(bytes).take(MAX_BYTES as u64 + 1);
    if unpacker.read_to_end(&mut json).map_err(|error| damaged(&error))? > MAX_BYTES {
        let problem = format!("unpacks to over the limit of {} MB for a model", MAX_BYTES >> 20);
        return Err(Refusal::Invalid(problem));
    }
    let header = serde_json::from_slice::<Header>(&json).ok();
    let version = header.filter(|header| header.format == FORMAT).ok_or_else(foreign)?.version;
    if version > VERSION {
        return Err(Refusal::Newer { version });
    }
    let model: Model = serde_json::from_slice(&json).map_err(|error| damaged(&error))?;
    for task in Task::ALL {
        let Some(found) = model.classifier(task) else { continue };
        found.scorer.validate(found.vocabulary.names().len()).map_err(|error| damaged(&error))?;
        if found.classes.as_ref().is_some_and(|own| !own.is_sound(found.vocabulary.names().len())) {
            return Err(damaged(&"its classes do not fit its features"));
        }
        if found.vocabulary.task() != task {
            return Err(damaged(&format!("its {task} classifier has another task's features")));
        }
    }
    Ok(model)
}
