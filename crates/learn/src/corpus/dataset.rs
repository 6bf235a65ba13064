//! A corpus in memory: its entries, with their sites and groups.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Progress, Result, hex};
use garimpo_page::{Page, site_of};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use url::Url;

use super::entry::{Entry, Part, Unreadable};
use super::saved;

/// The site of pages with neither a site nor a URL. They count as one, so a split keeps them together.
pub const UNKNOWN_SITE: &str = "(unknown)";

#[derive(Debug, Clone, Default)]
pub struct Corpus {
    pub entries: Vec<Entry>,
    /// What the reader left out or had to assume, for the user to see.
    pub warnings: Vec<String>,
}

impl Corpus {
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
        progress: &Progress,
        read: impl Fn(&Entry, &Page) -> T + Sync,
    ) -> Result<Vec<Result<T, Unreadable>>> {
        let done = AtomicUsize::new(0);
        let read_one = |entry: &Entry| {
            let outcome = entry.read().map(|(_, page)| read(entry, &page));
            progress.step(
                "reading pages",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                self.entries.len(),
            )?;
            Ok(outcome)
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
            let Entry { anchor, label, class, site, group, .. } = entry;
            let label = class.as_deref().map_or(serde_json::json!(label), Into::into);
            Sha256::digest(
                serde_json::json!([url, anchor, label, site, group, part, page]).to_string(),
            )
        };
        let digests: Vec<_> = self.entries.par_iter().map(of_entry).collect();
        hex(&digests.iter().fold(Sha256::new(), Sha256::chain_update).finalize())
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
