//! The `site.json` that describes a site's folder.

use std::path::Path;

use garimpo_base::{Error, Result};
use serde::{Deserialize, Serialize};

use super::generated::{GeneratedSite, MAX_CHANGING_LISTINGS, MAX_LISTINGS, MAX_WEEK, SiteRecipe};

/// Raise it whenever a recipe comes to give other URLs or entity ids, as an `entities.tsv` written
/// earlier would no longer be true.
pub const GENERATOR_VERSION: u32 = 1;
pub const MAX_DESCRIPTION_BYTES: usize = 1 << 20;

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
