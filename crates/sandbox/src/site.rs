//! A site of any kind that can answer requests.

use std::path::Path;

use garimpo_base::{Error, Result, files};

use super::changing::ChangingSite;
use super::description::{Description, MAX_DESCRIPTION_BYTES};
use super::generated::GeneratedSite;
use super::response::Response;
use super::saved::SavedSite;

#[derive(Debug, Clone)]
pub enum Site {
    Generated(GeneratedSite),
    Changing(ChangingSite),
    Saved(SavedSite),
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
