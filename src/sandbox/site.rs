//! A site that can answer requests, and the `site.json` that describes its folder.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::changing::ChangingSite;
use super::generated::{GeneratedSite, MAX_CHANGING_LISTINGS, MAX_LISTINGS, MAX_WEEK, SiteRecipe};
use super::saved::SavedSite;
use crate::error::{Error, Result};
use crate::files;

/// Raise it whenever a recipe comes to give other URLs or entity ids, as an `entities.tsv` written
/// earlier would no longer be true.
pub const GENERATOR_VERSION: u32 = 1;
pub const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
pub const HTML: &str = "text/html; charset=utf-8";

#[derive(Debug, Clone)]
pub enum Site {
    Generated(GeneratedSite),
    Changing(ChangingSite),
    Saved(SavedSite),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    Found { content_type: &'static str, body: Vec<u8> },
    Moved { location: String },
    NotFound,
    Gone,
    Unavailable,
    Unreadable,
}

/// What we read of `site.json`. Other keys are notes for people.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
pub struct Description {
    pub start_path: String,
    pub generator_version: Option<u32>,
    pub generated: Option<SiteRecipe>,
    /// Of a generated site that changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub week: Option<u32>,
}

impl Description {
    pub fn parse(file: &Path, bytes: &[u8]) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        serde_json::from_str(&text).map_err(|error| {
            let remedy = r#"it should be JSON such as {"start_path": "/index.html"}"#;
            Error::in_file(file, format!("{error}; {remedy}"))
        })
    }

    /// The generated site that it describes; none if it describes a saved one.
    pub fn generate(&self, file: &Path) -> Result<Option<GeneratedSite>> {
        let Some(recipe) = self.generated else { return Ok(None) };
        if self.generator_version != Some(GENERATOR_VERSION) {
            let problem = "is from another version of the generator; run `toolkit generate sites`";
            return Err(Error::in_file(file, problem));
        }
        let most = if self.week.is_some() { MAX_CHANGING_LISTINGS } else { MAX_LISTINGS };
        if !(1..=most).contains(&recipe.listings) {
            return Err(Error::in_file(file, format!("set `listings` from 1 to {most}")));
        }
        if self.week.is_some_and(|week| !(1..=MAX_WEEK).contains(&week)) {
            return Err(Error::in_file(file, format!("set `week` from 1 to {MAX_WEEK}")));
        }
        Ok(Some(GeneratedSite::in_week(recipe, self.week)))
    }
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
        let description = Description::parse(&file, &bytes)?;
        Ok(match description.generate(&file)? {
            None => Self::Saved(SavedSite::described(folder, &description.start_path)?),
            Some(site) if site.is_changing() => {
                Self::Changing(ChangingSite::new(file, bytes, site))
            }
            Some(site) => Self::Generated(site),
        })
    }

    /// The name of the site's folder; for a generated site, the one that it is written under.
    pub fn name(&self) -> String {
        match self {
            Self::Generated(site) => site.name(),
            Self::Changing(site) => site.now().name(),
            Self::Saved(site) => site.name.clone(),
        }
    }

    pub fn start_path(&self) -> &str {
        match self {
            Self::Generated(_) | Self::Changing(_) => "/",
            Self::Saved(site) => &site.start_path,
        }
    }

    pub fn respond(&self, target: &str) -> Response {
        match self {
            Self::Generated(site) => site.respond(target),
            Self::Changing(site) => site.now().respond(target),
            Self::Saved(site) => site.respond(target),
        }
    }
}
