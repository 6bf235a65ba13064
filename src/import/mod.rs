//! Makes a corpus from pages as people keep them.

mod download;
mod fetched;
mod folders;
mod origin;
mod tables;

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Error, Progress, Result, counted, files, hex};
use garimpo_fetch as fetch;
use garimpo_learn::corpus::saved::{self, absolute};
use garimpo_learn::corpus::{Corpus, Entry, OpenOptions, Unreadable, manifest};
use garimpo_page::Page;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use url::Url;

pub use fetched::{Fetched, Judge, is_warc};

pub struct Settings<'a> {
    pub out: &'a Path,
    pub open: OpenOptions,
    /// The label of every page of a folder, and of every row that has none.
    pub label: Option<bool>,
    /// Keeps and downloads no page.
    pub urls_only: bool,
    pub fetch: fetch::Settings,
}

pub struct Importer<'a> {
    settings: &'a Settings<'a>,
    progress: &'a Progress,
    /// What the output folder held already.
    earlier: Vec<Entry>,
    entries: Vec<Entry>,
    /// Each with the address to download its page from.
    wanted: Vec<(Entry, Url)>,
    skipped: Vec<Unreadable>,
    warnings: Vec<String>,
    guessed_sites: usize,
}

pub struct Imported {
    /// Empty if nothing could be imported, and then nothing was written.
    pub corpus: Corpus,
    /// How many of its entries come from this import.
    pub added: usize,
    pub skipped: Vec<Unreadable>,
    pub failed_downloads: usize,
}

/// An entry whose page has been read and stored.
struct Stored {
    entry: Entry,
    site_in_links: Option<String>,
}

impl<'a> Importer<'a> {
    pub fn new(settings: &'a Settings<'a>, progress: &'a Progress) -> Result<Self> {
        let manifest = settings.out.join(manifest::FILE_NAME);
        let mut earlier = Vec::new();
        if manifest.exists() {
            let corpus = Corpus::open(std::slice::from_ref(&manifest), &OpenOptions::default())?;
            // A corpus of several classes always names them, last.
            let of_classes = usize::from(corpus.entries.iter().any(|entry| entry.class.is_some()));
            if let Some(warning) = corpus.warnings.iter().rev().nth(of_classes) {
                let remedy = "an import would lose that, so mend it or choose another --out";
                return Err(Error::input(format!("{warning}; {remedy}")));
            }
            earlier = corpus.entries;
        }
        Ok(Self {
            settings,
            progress,
            earlier,
            entries: Vec::new(),
            wanted: Vec::new(),
            skipped: Vec::new(),
            warnings: Vec::new(),
            guessed_sites: 0,
        })
    }

    /// Adds a folder, a page, a table or a list of URLs. Downloads wait for [`Self::finish`].
    pub fn add(&mut self, source: &Path) -> Result<()> {
        let manifest = source.join(manifest::FILE_NAME);
        let is_output = absolute(source) == absolute(self.settings.out);
        if is_output {
            Err(Error::in_file(source, "is both a source and --out; choose another --out"))
        } else if manifest.is_file() {
            self.add_table(&manifest)
        } else if source.is_dir() || saved::is_page(source) {
            self.add_saved(source)
        } else {
            self.add_table(source)
        }
    }

    /// Downloads what is wanted, and writes the manifest. Rows of earlier imports stay, but for
    /// those that this one brings again.
    pub fn finish(mut self) -> Result<Imported> {
        let mut entries = self.entries.iter().chain(self.wanted.iter().map(|(entry, _)| entry));
        if let Some(positive) = &self.settings.open.positive
            && !entries.any(|entry| entry.label == Some(true))
        {
            let problem =
                format!("no folder has the name {positive:?} that --positive gives; check it");
            return Err(Error::input(problem));
        }
        let failed_downloads = self.download()?;
        let mut seen = HashSet::new();
        self.entries
            .retain(|e| seen.insert((e.path.clone(), e.url.clone(), e.label, e.notes.clone())));
        let added = self.entries.len();
        if self.guessed_sites > 0 {
            let pages = counted(self.guessed_sites, "page");
            self.warnings.push(format!("took the site of {pages} with no URL from their links"));
        }
        let (earlier, relabelled) = not_replaced(self.earlier, &self.entries);
        if relabelled > 0 {
            let pages = counted(relabelled, "page");
            self.warnings.push(format!("changed the label that the corpus had for {pages}"));
        }
        let corpus =
            Corpus { warnings: self.warnings, ..Corpus::new([earlier, self.entries].concat()) };
        if added > 0 {
            corpus.save(&self.settings.out.join(manifest::FILE_NAME))?;
        }
        Ok(Imported { corpus, added, skipped: self.skipped, failed_downloads })
    }

    fn skip(&mut self, name: impl Display, reason: impl Display) {
        self.skipped.push(Unreadable { name: name.to_string(), reason: reason.to_string() });
    }

    /// Reads the entries' pages, finds the URLs that they lack, and stores the pages in the corpus.
    /// Gives `None` for a page that had to be skipped.
    fn store(&mut self, entries: Vec<Entry>) -> Result<Vec<Option<Stored>>> {
        let (done, all) = (AtomicUsize::new(0), entries.len());
        let store = |mut entry: Entry| {
            self.progress.step("reading pages", done.fetch_add(1, Ordering::Relaxed) + 1, all)?;
            let (bytes, page) = match entry.read() {
                Ok(read) => read,
                Err(unreadable) => return Ok(Err(unreadable)),
            };
            entry.url = entry.url.or_else(|| origin::url_in_page(&bytes, &page));
            if self.settings.urls_only {
                entry = without_page(entry, &page);
            } else if !entry.path.as_ref().is_some_and(|path| path.starts_with(self.pages())) {
                entry.path = Some(self.write_page(&bytes)?);
            }
            Ok(Ok(Stored { entry, site_in_links: origin::site_in_links(&page) }))
        };
        let outcomes: Vec<_> = entries.into_par_iter().map(store).collect::<Result<_>>()?;
        let kept = |outcome: Result<_, _>| outcome.map_err(|why| self.skipped.push(why)).ok();
        Ok(outcomes.into_iter().map(kept).collect())
    }

    fn store_and_keep(&mut self, entries: Vec<Entry>) -> Result<()> {
        self.store(entries)?.into_iter().flatten().for_each(|stored| self.keep(stored));
        Ok(())
    }

    fn keep(&mut self, Stored { mut entry, site_in_links }: Stored) {
        if entry.path.is_none() && entry.url.is_none() {
            return self.skip(entry.name(), "has no URL");
        }
        if let Some(site) = site_in_links.filter(|_| entry.url.is_none() && entry.site.is_empty()) {
            entry.site = site;
            self.guessed_sites += 1;
        }
        self.entries.push(entry);
    }

    fn pages(&self) -> PathBuf {
        self.settings.out.join("pages")
    }

    /// Named by a digest, so no title or URL can make a bad name, and a second import adds nothing.
    fn page_path(&self, identity: &[u8]) -> PathBuf {
        self.pages().join(format!("{}.html", hex(&Sha256::digest(identity)[..10])))
    }

    fn write_page(&self, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.page_path(bytes);
        if !path.exists() {
            files::write(&path, bytes)?;
        }
        Ok(path)
    }
}

/// The title goes on standing in for a missing anchor when the page is gone.
fn without_page(entry: Entry, page: &Page) -> Entry {
    let title = Some(page.title.clone()).filter(|title| !title.is_empty());
    Entry { path: None, anchor: entry.anchor.or(title), ..entry }
}

/// The `earlier` entries that are not among the `new`, and how many of the rest had another label.
fn not_replaced(earlier: Vec<Entry>, new: &[Entry]) -> (Vec<Entry>, usize) {
    let identity = |entry: &Entry| match &entry.url {
        Some(url) => url.as_str().into(),
        None => entry.path.as_deref().map(absolute).unwrap_or_default().into_os_string(),
    };
    let labels: HashSet<_> = new.iter().map(|entry| (identity(entry), entry.label)).collect();
    let is_new = |entry: &Entry, label| labels.contains(&(identity(entry), label));
    let (replaced, kept): (Vec<_>, Vec<_>) = earlier
        .into_iter()
        .partition(|entry| is_new(entry, Some(true)) || is_new(entry, Some(false)));
    (kept, replaced.iter().filter(|entry| !is_new(entry, entry.label)).count())
}
