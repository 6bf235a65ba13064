//! One row of a corpus.

use std::fmt::{self, Display};
use std::path::PathBuf;

use garimpo_page::Page;
use url::Url;

use super::saved;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    /// As the manifest spells it; empty for a URL alone.
    pub path_as_given: String,
    pub path: Option<PathBuf>,
    pub url: Option<Url>,
    pub anchor: Option<String>,
    /// Always there, unless the corpus was opened with
    /// [`ignore_labels`](super::OpenOptions::ignore_labels).
    pub label: Option<bool>,
    /// Its label, in a corpus of more than two classes.
    pub class: Option<String>,
    pub site: String,
    /// What a split never parts. Groups that share a site have been merged under one name.
    pub group: String,
    pub part: Option<Part>,
    /// The manifest's other columns, as name and value. They are kept, and never give features.
    pub notes: Vec<(String, String)>,
}

/// Where a split puts a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Part {
    /// The cross-validation fold with this number.
    Fold(usize),
    /// The training side.
    Train,
    /// The test side.
    Test,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{name}: {reason}")]
pub struct Unreadable {
    pub name: String,
    pub reason: String,
}

impl Entry {
    /// A saved page of which nothing else is known.
    pub fn bare(path: PathBuf) -> Self {
        Self { path_as_given: path.display().to_string(), path: Some(path), ..Self::default() }
    }

    /// What messages call it: its path as given, else its URL.
    pub fn name(&self) -> &str {
        match &self.url {
            Some(url) if self.path_as_given.is_empty() => url.as_str(),
            _ => &self.path_as_given,
        }
    }

    pub fn read(&self) -> Result<(Vec<u8>, Page), Unreadable> {
        let unreadable = |reason: String| Unreadable { name: self.name().to_owned(), reason };
        let path = self.path.as_deref().ok_or_else(|| unreadable("has no saved page".into()))?;
        let bytes = saved::read(path).map_err(unreadable)?;
        let page = Page::parse(&bytes, self.url.as_ref());
        Ok((bytes, page.map_err(|refusal| unreadable(refusal.to_string()))?))
    }
}

impl Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fold(number) => write!(f, "{number}"),
            Self::Train => f.write_str("train"),
            Self::Test => f.write_str("test"),
        }
    }
}
