//! Which of a site's URLs are in the language that the table should be in.

use rustc_hash::FxHashMap;
use url::Url;

use crate::address::{is_language_code, language_marker};

#[derive(Default)]
pub struct Languages {
    /// The user's, else the start page's. In lower case, as all tags here.
    preferred: Option<String>,
    /// What the first page with each marker declared. `/sc/` may be a state, not a language.
    declared: FxHashMap<Option<String>, String>,
    has_read_preferred: bool,
}

impl Languages {
    pub fn new(preferred: Option<&str>) -> Self {
        Self { preferred: preferred.map(tag), ..Self::default() }
    }

    pub fn learn(&mut self, url: &Url, declared: Option<&str>) {
        let marker = language_marker(url);
        let coded = marker.clone().filter(|marker| is_language_code(marker));
        let Some(language) = declared.map(tag).filter(|tag| !tag.is_empty()).or(coded) else {
            return;
        };
        self.preferred.get_or_insert_with(|| language.clone());
        self.has_read_preferred |= self.is_preferred(&language);
        self.declared.entry(marker).or_insert(language);
    }

    /// `pt` and `pt-BR` each stand for the other, but `pt-BR` and `pt-PT` differ.
    pub fn is_preferred(&self, language: &str) -> bool {
        let language = tag(language);
        let extends = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        self.preferred.as_ref().is_none_or(|own| extends(own, &language) || extends(&language, own))
    }

    pub fn is_foreign(&self, url: &Url) -> bool {
        let marker = language_marker(url);
        let language = self
            .declared
            .get(&marker)
            .or(marker.as_ref().filter(|marker| is_language_code(marker)));
        (self.has_read_preferred || marker.is_some())
            && language.is_some_and(|language| !self.is_preferred(language))
    }
}

fn tag(language: &str) -> String {
    language.trim().to_ascii_lowercase().replace('_', "-")
}
