//! Finds a model by a bundled one's name, or by a path.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_learn::model::Model;

pub const DEFAULT_MODEL: &str = "real-estate";
const BUNDLED: [(&str, &[u8]); 2] = [
    (DEFAULT_MODEL, include_bytes!("../models/real-estate.model")),
    ("products", include_bytes!("../models/products.model")),
];

/// Earlier bundled models. A crawl that was stored with one keeps it, so that it resumes and
/// refreshes as before.
const RETIRED: [(&str, &[u8]); 2] = [
    (DEFAULT_MODEL, include_bytes!("../models/retired/real-estate-1.model")),
    ("products", include_bytes!("../models/retired/products-1.model")),
];

/// The earlier bundled model of this name that has this digest.
pub fn retired(name: &str, digest: &str) -> Option<Model> {
    let named = RETIRED.iter().filter(|(retired, _)| *retired == name);
    named
        .filter_map(|(_, bytes)| Model::from_bytes(bytes).ok())
        .find(|model| model.digest() == digest)
}

pub fn open(name_or_path: &str) -> Result<Model> {
    let path = Path::new(name_or_path);
    let decoded = match BUNDLED.iter().find(|(name, _)| *name == name_or_path) {
        Some(_) if path.is_file() => Err(format!(
            "is both a bundled model and a file here; write ./{name_or_path} for the file, \
             or rename it"
        )),
        Some((_, bytes)) => Model::from_bytes(bytes),
        None if !path.exists() => Err(format!(
            "no such model; give a file that `toolkit train` wrote, or one of {}",
            BUNDLED.map(|(name, _)| name).join(", ")
        )),
        None => return Model::read(path),
    };
    decoded.map_err(|problem| Error::in_file(path, problem))
}

/// Whether `name` opens a bundled model with this digest.
#[cfg(feature = "fleet")]
pub fn is_bundled(name: &str, digest: &str) -> bool {
    let is_current = open(name).is_ok_and(|bundled| bundled.digest() == digest);
    !Path::new(name).exists() && (is_current || retired(name, digest).is_some())
}

/// A model's name or path, as it can be opened from any folder.
pub fn from_anywhere(model: &str) -> String {
    let file = std::path::absolute(model).ok().filter(|path| path.is_file());
    file.and_then(|path| path.to_str().map(str::to_owned)).unwrap_or_else(|| model.to_owned())
}

/// A model that a file in `folder` names.
pub fn seen_from(folder: &Path, model: &str) -> String {
    let is_bundled = BUNDLED.iter().any(|(name, _)| *name == model);
    if is_bundled { model.to_owned() } else { folder.join(model).to_string_lossy().into_owned() }
}
