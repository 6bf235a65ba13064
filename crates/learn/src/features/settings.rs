//! Which features to make.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What a classifier is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Is this page an entity page?
    Page,
    /// Does this link lead to an entity page?
    Link,
}

/// Which features describe a page or a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FeatureSet {
    /// The words of Andaluz (2016).
    Classic,
    /// That thesis's earlier counts, with no words.
    Structural,
    /// Shape, words and markup.
    Rich,
}

impl Task {
    pub const ALL: [Self; 2] = [Self::Page, Self::Link];
}

impl FeatureSet {
    pub const ALL: [Self; 3] = [Self::Classic, Self::Structural, Self::Rich];
}

impl Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Page => "page",
            Self::Link => "link",
        })
    }
}

impl Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Classic => "classic",
            Self::Structural => "structural",
            Self::Rich => "rich",
        })
    }
}

impl FromStr for Task {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        named(name, &Self::ALL)
    }
}

impl FromStr for FeatureSet {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        named(name, &Self::ALL)
    }
}

fn named<T: Copy + Display>(name: &str, all: &[T]) -> Result<T, String> {
    all.iter().copied().find(|each| each.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(T::to_string).collect();
        format!("`{name}` is not one of {}", names.join(", "))
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeatureSettings {
    pub set: FeatureSet,
    pub url: bool,
    /// The title; for a link, its anchor.
    pub title: bool,
    /// The words of the body.
    pub body: bool,
    /// A term is kept if the training side has it this many times or, for `rich`, on this many
    /// sites. With none, 5 times, or 3 sites (2 for over 100 pages of under 30 sites).
    pub min_frequency: Option<u32>,
    /// ln(1 + count) in place of the count.
    pub log_smoothing: bool,
}

impl FeatureSettings {
    pub fn new(set: FeatureSet) -> Self {
        Self { set, url: true, title: true, body: true, min_frequency: None, log_smoothing: true }
    }

    /// Whether both make the same observations, and so differ only in what is fitted.
    pub fn observes_as(&self, other: &Self) -> bool {
        (self.set, self.url, self.title, self.body)
            == (other.set, other.url, other.title, other.body)
    }
}

impl Default for FeatureSettings {
    fn default() -> Self {
        Self::new(FeatureSet::Rich)
    }
}
