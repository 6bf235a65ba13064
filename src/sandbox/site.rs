//! A site that can answer requests, and the `site.json` that describes its folder.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::generated::{GeneratedSite, MAX_LISTINGS, SiteRecipe};
use super::saved::SavedSite;
use crate::error::{Error, Result};
use crate::files;

/// Raise it whenever a recipe comes to give other URLs or entity ids, as an `entities.tsv` written
/// earlier would no longer be true.
pub const GENERATOR_VERSION: u32 = 1;
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub enum Site {
    Generated(GeneratedSite),
    Saved(SavedSite),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    Found { content_type: &'static str, body: Vec<u8> },
    Moved { location: String },
    NotFound,
    Unreadable,
}

/// What we read of `site.json`. Other keys are notes for people.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
pub struct Description {
    pub start_path: String,
    pub generator_version: Option<u32>,
    pub generated: Option<SiteRecipe>,
}

impl Site {
    /// Opens a folder with `site.json`, or a bare folder of HTML files.
    pub fn open(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            let problem = "is not a folder; give a folder with site.json, or one of HTML files";
            return Err(Error::in_file(folder, problem));
        }
        let file = folder.join("site.json");
        if !file.exists() {
            return SavedSite::bare(folder).map(Self::Saved);
        }
        let bytes = files::read(&file, MAX_DESCRIPTION_BYTES)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let description: Description = serde_json::from_str(&text).map_err(|error| {
            let remedy = r#"it should be JSON such as {"start_path": "/index.html"}"#;
            Error::in_file(&file, format!("{error}; {remedy}"))
        })?;
        let Some(recipe) = description.generated else {
            return SavedSite::described(folder, &description.start_path).map(Self::Saved);
        };
        if description.generator_version != Some(GENERATOR_VERSION) {
            let problem = "is from another version of the generator; run `toolkit generate sites`";
            return Err(Error::in_file(&file, problem));
        }
        if !(1..=MAX_LISTINGS).contains(&recipe.listings) {
            return Err(Error::in_file(&file, format!("set `listings` from 1 to {MAX_LISTINGS}")));
        }
        Ok(Self::Generated(GeneratedSite::new(recipe)))
    }

    /// The name of the site's folder; for a generated site, the one that it is written under.
    pub fn name(&self) -> String {
        match self {
            Self::Generated(site) => site.name(),
            Self::Saved(site) => site.name.clone(),
        }
    }

    pub fn start_path(&self) -> &str {
        match self {
            Self::Generated(_) => "/",
            Self::Saved(site) => &site.start_path,
        }
    }

    pub fn respond(&self, target: &str) -> Response {
        match self {
            Self::Generated(site) => site.respond(target),
            Self::Saved(site) => site.respond(target),
        }
    }
}
