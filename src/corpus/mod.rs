//! Labelled pages: reading them as people keep them, splitting them by site, and checking them.

mod alike;
pub mod arff;
mod columns;
pub mod import;
mod labels;
pub mod libsvm;
mod lists;
mod manifest;
pub mod saved;
mod sheet;
pub mod split;
pub mod stats;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use url::Url;

pub use columns::Column;
pub use labels::meaning as label_meaning;
pub use lists::{parse_url, read_truth, read_url_list};

use crate::error::{Error, Result};
use crate::page::{Page, site_of};
use crate::progress::Progress;
use crate::text::hex;

/// The site of pages with neither a site nor a URL. They count as one, so a split keeps them together.
pub const UNKNOWN_SITE: &str = "(unknown)";

#[derive(Debug, Clone, Default)]
pub struct Corpus {
    pub entries: Vec<Entry>,
    /// What the reader left out or had to assume, for the user to see.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    /// As the manifest spells it; empty for a URL alone.
    pub path_as_given: String,
    pub path: Option<PathBuf>,
    pub url: Option<Url>,
    pub anchor: Option<String>,
    /// Always there, unless the corpus was opened with [`OpenOptions::ignore_labels`].
    pub label: Option<bool>,
    pub site: String,
    /// What a split never parts. Groups that share a site have been merged under one name.
    pub group: String,
    pub part: Option<Part>,
    /// The manifest's other columns, as name and value. They are kept, and never give features.
    pub notes: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Fold(usize),
    Train,
    Test,
}

#[derive(Debug, Clone, Default)]
pub struct OpenOptions {
    /// Columns that have another name in the file.
    pub columns: Vec<(Column, String)>,
    /// The label of entities; every other label then means "other".
    pub positive: Option<String>,
    /// Reads no labels, and takes bare pages and folders of pages too.
    pub ignore_labels: bool,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{name}: {reason}")]
pub struct Unreadable {
    pub name: String,
    pub reason: String,
}

impl Corpus {
    /// Reads manifests, and folders that hold a `manifest.csv`, as one corpus.
    pub fn open(sources: &[PathBuf], options: &OpenOptions) -> Result<Self> {
        let mut reader = manifest::Reader::new(options);
        for source in sources {
            let inside = source.join(manifest::FILE_NAME);
            if inside.is_file() {
                reader.read(&inside)?;
            } else if !source.is_dir() && !saved::is_page(source) {
                reader.read(source)?;
            } else if options.ignore_labels {
                reader.entries.extend(saved::pages_under(source)?.into_iter().map(Entry::bare));
            } else {
                return Err(Error::in_file(
                    source,
                    "is neither a manifest nor a folder with a manifest.csv; \
                     `toolkit corpus import` makes one from saved pages",
                ));
            }
        }
        reader.finish()
    }

    /// Gives every entry a site and a group.
    pub fn new(mut entries: Vec<Entry>) -> Self {
        // A spreadsheet may name a site on its first row only.
        let named = entries.iter().rev().filter(|entry| !entry.site.is_empty());
        let names: BTreeMap<_, _> =
            named.filter_map(|e| Some((site_of(e.url.as_ref()?), e.site.clone()))).collect();
        for entry in entries.iter_mut().filter(|entry| entry.site.is_empty()) {
            let site = entry.url.as_ref().map_or(UNKNOWN_SITE.into(), site_of);
            entry.site = names.get(&site).cloned().unwrap_or(site);
        }
        merge_groups(&mut entries);
        Self { entries, warnings: Vec::new() }
    }

    /// All but the test side of a train and test split.
    pub fn training_side(&self) -> Self {
        let entries = self.entries.iter().filter(|entry| entry.part != Some(Part::Test));
        Self { entries: entries.cloned().collect(), warnings: self.warnings.clone() }
    }

    /// Parses the pages in parallel. Gives, in the entries' order, what `read` made of each.
    pub fn read_pages<T: Send>(
        &self,
        progress: Progress,
        read: impl Fn(&Entry, &Page) -> T + Sync,
    ) -> Vec<Result<T, Unreadable>> {
        let done = AtomicUsize::new(0);
        let read_one = |entry: &Entry| {
            let outcome = entry.read().map(|(_, page)| read(entry, &page));
            progress("reading pages", done.fetch_add(1, Ordering::Relaxed) + 1, self.entries.len());
            outcome
        };
        // Pages differ a hundredfold in size, so they are shared out a few at a time.
        self.entries.par_iter().with_max_len(4).map(read_one).collect()
    }

    /// A digest, in hexadecimal, of all that can change a result. Where the files lie plays no part.
    pub fn digest(&self) -> String {
        let of_entry = |entry: &Entry| {
            let url = entry.url.as_ref().map(Url::as_str);
            let part = entry.part.map(|part| part.to_string());
            let page = entry.path.as_deref().and_then(|path| saved::read(path).ok());
            // A checksum tells of a changed page as well, and SHA-256 would take a seventh of a run.
            let mut checksum = flate2::Crc::new();
            checksum.update(&page.unwrap_or_default());
            let page = (checksum.amount(), checksum.sum());
            let Entry { anchor, label, site, group, .. } = entry;
            Sha256::digest(
                serde_json::json!([url, anchor, label, site, group, part, page]).to_string(),
            )
        };
        let digests: Vec<_> = self.entries.par_iter().map(of_entry).collect();
        hex(&digests.iter().fold(Sha256::new(), Sha256::chain_update).finalize())
    }
}

impl Entry {
    fn bare(path: PathBuf) -> Self {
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

/// Joins the groups that share a site, under the first of their names in the alphabet.
fn merge_groups(entries: &mut [Entry]) {
    fn root<'a>(merged_into: &'a BTreeMap<String, String>, mut group: &'a str) -> &'a str {
        while let Some(next) = merged_into.get(group) {
            group = next;
        }
        group
    }
    let mut merged_into = BTreeMap::new();
    let mut group_of_site = BTreeMap::new();
    for entry in entries.iter().filter(|entry| !entry.group.is_empty()) {
        let first = group_of_site.entry(entry.site.clone()).or_insert_with(|| entry.group.clone());
        let (a, b) = (root(&merged_into, first), root(&merged_into, &entry.group));
        if a != b {
            merged_into.insert(a.max(b).to_owned(), a.min(b).to_owned());
        }
    }
    for entry in entries {
        let group = group_of_site.get(&entry.site).unwrap_or(&entry.site);
        entry.group = root(&merged_into, group).to_owned();
    }
}

/// The first few of `items`, for a message: `a, b, c and 4 more`.
fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = items.by_ref().take(5).map(|item| item.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}

/// `1 page`, `2 pages`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
