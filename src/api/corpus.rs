use std::path::Path;
use std::sync::Arc;

use garimpo_base::{Error, Result, counted};
use garimpo_learn::corpus::split::{self, Scheme};
use garimpo_learn::corpus::{self, Column, OpenOptions, Part, UNKNOWN_SITE};

use super::input::owned_paths;

/// Saved pages or URLs, usually labelled. Clones share one copy, and pages are read when needed.
#[derive(Debug, Clone)]
pub struct Corpus {
    pub(crate) inner: Arc<corpus::Corpus>,
}

/// How to read a manifest.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CorpusOptions {
    /// Columns that have another name in the file.
    pub columns: Vec<(Column, String)>,
    /// The label of entities, if it is not 1, pos, true, yes or sim. All others then mean "other".
    pub positive: Option<String>,
}

/// One row of a corpus.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CorpusRow<'a> {
    /// Its path as the manifest gives it, else its URL.
    pub name: &'a str,
    /// The saved page.
    pub path: Option<&'a Path>,
    /// Where the page was.
    pub url: Option<&'a str>,
    /// The text of a link to it.
    pub anchor: Option<&'a str>,
    /// Whether it is an entity page; `None` in an unlabelled corpus.
    pub label: Option<bool>,
    /// Its label, in a corpus of more than two classes.
    pub class: Option<&'a str>,
    /// From the manifest, else from the URL.
    pub site: &'a str,
    /// The sites that share its template. A split never parts them.
    pub group: &'a str,
    /// Its fold or side, if the corpus is split.
    pub part: Option<Part>,
}

impl CorpusRow<'_> {
    /// Its saved page, unpacked, if it has one that can be read as a page.
    pub fn html(&self) -> Option<Vec<u8>> {
        corpus::Entry::bare(self.path?.to_owned()).read().ok().map(|(bytes, _)| bytes)
    }
}

/// The rows to train on and to test in one round.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct TestFold {
    /// From 0.
    pub repeat: usize,
    /// As the manifest numbers it, or else from 0.
    pub fold: usize,
    /// Places among the rows, in rising order.
    pub train: Vec<usize>,
    /// The same.
    pub test: Vec<usize>,
}

/// Stratified folds that part no group, from each row's group (or site) and label.
pub fn site_folds(
    groups: &[String],
    labels: &[bool],
    folds: usize,
    seed: u64,
) -> Result<Vec<TestFold>> {
    if groups.len() != labels.len() {
        return Err(Error::input(format!(
            "there are {} groups but {} labels; give one of each for each row",
            groups.len(),
            labels.len()
        )));
    }
    let all =
        split::by_site(groups, labels, Scheme::Folds(folds), false, seed)?.into_iter().enumerate();
    Ok(all
        .map(|(fold, own)| TestFold { repeat: 0, fold, train: own.train, test: own.test })
        .collect())
}

/// How to split a corpus by site.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SplitOptions {
    /// The share of the pages to test on: 0.3.
    pub test_fraction: f64,
    /// Makes this many folds instead of a training and a test side.
    pub folds: Option<usize>,
    /// Leaves out pages of the larger class until each side has as many of both.
    pub balance: bool,
    /// The same seed gives the same split.
    pub seed: u64,
}

impl Default for SplitOptions {
    fn default() -> Self {
        Self { test_fraction: 0.3, folds: None, balance: false, seed: 0 }
    }
}

impl CorpusOptions {
    pub(crate) fn labelled(&self) -> OpenOptions {
        let Self { columns, positive } = self.clone();
        OpenOptions { columns, positive, ignore_labels: false }
    }
}

impl Corpus {
    /// Reads manifests, and folders that hold a `manifest.csv`, as one labelled corpus.
    pub fn open(sources: &[impl AsRef<Path>], options: &CorpusOptions) -> Result<Self> {
        corpus::Corpus::open(&owned_paths(sources)?, &options.labelled()).map(Self::new)
    }

    /// As [`Self::open`], but reads no labels, and takes bare pages and folders of pages too.
    pub fn open_unlabelled(sources: &[impl AsRef<Path>], options: &CorpusOptions) -> Result<Self> {
        let options = OpenOptions { ignore_labels: true, ..options.labelled() };
        corpus::Corpus::open(&owned_paths(sources)?, &options).map(Self::new)
    }

    pub(crate) fn new(inner: corpus::Corpus) -> Self {
        Self { inner: Arc::new(inner) }
    }

    /// In the order of the manifests.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = CorpusRow<'_>> + Clone {
        self.inner.entries.iter().map(|entry| CorpusRow {
            name: entry.name(),
            path: entry.path.as_deref(),
            url: entry.url.as_ref().map(url::Url::as_str),
            anchor: entry.anchor.as_deref(),
            label: entry.label,
            class: entry.class.as_deref(),
            site: &entry.site,
            group: &entry.group,
            part: entry.part,
        })
    }

    /// What was left out or had to be assumed in making it.
    pub fn warnings(&self) -> &[String] {
        &self.inner.warnings
    }

    /// The same rows, each in a fold or on a side. No site or group is parted.
    pub fn split(&self, options: &SplitOptions) -> Result<Self> {
        let mut entries = self.inner.entries.clone();
        let groups: Vec<_> = entries.iter().map(|entry| &entry.group).collect();
        let labels: Vec<_> = entries.iter().map(|entry| entry.label == Some(true)).collect();
        let scheme =
            options.folds.map_or(Scheme::TestFraction(options.test_fraction), Scheme::Folds);
        let folds = split::by_site(&groups, &labels, scheme, options.balance, options.seed)?;

        entries.iter_mut().for_each(|entry| entry.part = None);
        let sides = match options.folds {
            Some(_) => {
                folds.iter().enumerate().map(|(n, fold)| (Part::Fold(n), &fold.test)).collect()
            }
            None => vec![(Part::Train, &folds[0].train), (Part::Test, &folds[0].test)],
        };
        for (part, members) in sides {
            members.iter().for_each(|&index| entries[index].part = Some(part));
        }
        entries.retain(|entry| entry.part.is_some());

        let siteless = entries.iter().filter(|entry| entry.site == UNKNOWN_SITE).count();
        let warning = (siteless > 0).then(|| {
            format!(
                "{} with no site or URL went to one side, whatever their real sites; fill in `site`",
                counted(siteless, "page")
            )
        });
        Ok(Self::new(corpus::Corpus { entries, warnings: Vec::from_iter(warning) }))
    }

    /// Writes it as a manifest. The pages stay where they are.
    pub fn save(&self, manifest: impl AsRef<Path>) -> Result<()> {
        self.inner.save(manifest.as_ref())
    }
}

/// A warning that counts and lists what was left out, if anything was.
pub fn left_out(noun: &str, items: &[impl std::fmt::Display]) -> Option<String> {
    let list: String = items.iter().map(|item| format!("\n  {item}")).collect();
    (!items.is_empty()).then(|| format!("left out {}:{list}", counted(items.len(), noun)))
}
