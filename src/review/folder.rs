//! The review's folder: the journal, and the corpus, truth file and audit that are written from it.

use std::fs;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, files, hex};
use garimpo_crawl::entity_id;
use garimpo_learn::corpus::{Corpus, Entry};
use garimpo_page::site_of;
use garimpo_report::audit;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::journal::{self, Action, Answer, Event, Journal, Record, Source};
use super::labels::{Label, Labels};
use super::pages::{Origin, Pages};

const MANIFEST: &str = "manifest.csv";
const TRUTH: &str = "truth.tsv";
pub const MERGED: &str = "merged.csv";
const SOURCE_COLUMN: &str = "label_source";
/// More pages of one template would teach nothing and fill the disk; the rest keep only their URL.
const COPIES_OF_TEMPLATE: usize = 200;

pub struct Folder {
    path: PathBuf,
    journal: Journal,
    pub labels: Labels,
}

impl Folder {
    /// Replays the journal, and brings the other files up to date with it.
    pub fn open(path: &Path, pages: &Pages, warnings: &mut Vec<String>) -> Result<Self> {
        let journal = path.join(journal::FILE);
        let mut taken = [MANIFEST, TRUTH, MERGED, audit::FILE].into_iter();
        if let Some(name) = taken.find(|name| !journal.exists() && path.join(name).exists()) {
            let remedy = "move it away or, for a corpus, choose another --out";
            return Err(Error::in_file(
                path,
                format!("has a {name} that is no review's; {remedy}"),
            ));
        }
        files::create_folder(path)?;
        // A file that is older than the journal only lags behind it; a newer one may have been edited.
        let age = |file: &Path| fs::metadata(file).and_then(|file| file.modified()).ok();
        let newer = [MANIFEST, TRUTH, MERGED].map(|name| {
            let file = path.join(name);
            (age(&file) > age(&journal)).then(|| fs::read(&file).ok().map(|bytes| (file, bytes)))?
        });
        let (journal, events) = Journal::open(path)?;
        let mut folder = Self { path: path.to_owned(), journal, labels: Labels::default() };
        folder.labels.apply(events);
        folder.write(pages)?;
        folder.merged(pages).map_or(Ok(()), |corpus| corpus.save(&path.join(MERGED)))?;
        for (file, before) in newer.into_iter().flatten() {
            if fs::read(&file).ok().as_ref() != Some(&before) {
                let kept = file.with_added_extension(format!("{}.old", short_digest(&before)));
                files::write(&kept, before)?;
                let (file, kept) = (file.display(), kept.display());
                warnings.push(format!("{file} differed from the journal; it is kept as {kept}"));
            }
        }
        Ok(folder)
    }

    /// Gives these pages one answer.
    pub fn label(
        &mut self,
        pages: &Pages,
        indices: &[usize],
        source: Source,
        answer: Answer,
    ) -> Result<()> {
        let step = indices.len().div_ceil(COPIES_OF_TEMPLATE);
        let record = |(place, &index): (usize, &usize)| {
            let mut record = Record { page: pages.items[index].key.clone(), ..Record::default() };
            let Origin::Crawl { crawl, steps } = &pages.origin else { return Ok(record) };
            record.anchor = Some(steps[index].request.anchor.clone()).filter(|a| !a.is_empty());
            record.entity = steps[index].detected.as_ref().map(|found| found.entity.clone());
            if answer != Answer::Skip && place % step == 0 {
                let response = crawl.store.as_read(&steps[index])?;
                record.copy = response.map(|response| self.keep(&response.body)).transpose()?;
            }
            Ok(record)
        };
        let records = indices.par_iter().enumerate().map(record).collect::<Result<_>>()?;
        self.add(pages, Event::Label(Action { source, answer, pages: records }))
    }

    /// Returns once the event is in the journal, the manifest, the truth file and the crawl.
    pub fn add(&mut self, pages: &Pages, event: Event) -> Result<()> {
        self.journal.add(&event)?;
        self.labels.apply([event]);
        self.write(pages)
    }

    fn keep(&self, html: &[u8]) -> Result<String> {
        let name = format!("pages/{}.html", short_digest(html));
        if !self.path.join(&name).exists() {
            files::write(&self.path.join(&name), html)?;
        }
        Ok(name)
    }

    fn write(&self, pages: &Pages) -> Result<()> {
        let labels = self.labels.all();
        let (mut entries, mut truth) = (Vec::new(), String::new());
        for &(record, label) in &labels {
            let Some(entry) = self.entry(pages, record, label) else { continue };
            if let Some(url) = entry.url.as_ref().filter(|_| label.is_entity) {
                let id = record.entity.clone().unwrap_or_else(|| entity_id(&site_of(url), url));
                truth.extend([url.as_str(), "\t", &id, "\n"]);
            }
            entries.push(entry);
        }
        let corpus = Corpus { entries, warnings: Vec::new() };
        self.write_or_remove(MANIFEST, !corpus.entries.is_empty(), |path| corpus.save(path))?;
        self.write_or_remove(TRUTH, !truth.is_empty(), |path| files::write(path, truth))?;
        if let Some(sample) = self.labels.sample() {
            files::write_json(&self.path.join(audit::FILE), &self.labels.audit(sample))?;
        }
        let Origin::Crawl { crawl, .. } = &pages.origin else { return Ok(()) };
        let by_url = labels.iter().filter_map(|(page, l)| Some((page.url()?, l.is_entity)));
        crawl.store.replace_labels(&by_url.collect::<Vec<_>>())
    }

    /// A labelled corpus with the person's labels in place of its own.
    pub fn merged(&self, pages: &Pages) -> Option<Corpus> {
        let Origin::Corpus(given) = &pages.origin else { return None };
        pages.verdicts().next()?;
        let entries = given.iter().zip(&pages.items).map(|(entry, item)| {
            let label = self.labels.of(&item.key);
            label.map_or_else(|| entry.clone(), |label| labelled(entry.clone(), label))
        });
        Some(Corpus { entries: entries.collect(), warnings: Vec::new() })
    }

    /// None if the page has left its corpus. The journal keeps its label, in case it comes back.
    fn entry(&self, pages: &Pages, record: &Record, label: Label) -> Option<Entry> {
        let entry = match &pages.origin {
            Origin::Corpus(entries) => entries[pages.find(&record.page)?].clone(),
            Origin::Crawl { .. } => {
                let url = record.url()?;
                Entry {
                    path: record.copy.as_ref().map(|copy| self.path.join(copy)),
                    anchor: record.anchor.clone(),
                    site: site_of(&url),
                    url: Some(url),
                    ..Entry::default()
                }
            }
        };
        Some(labelled(entry, label))
    }

    /// An empty corpus or truth file is no valid one, so there is none.
    fn write_or_remove(
        &self,
        name: &str,
        has_rows: bool,
        write: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let path = self.path.join(name);
        match (has_rows, path.exists()) {
            (true, _) => write(&path),
            (false, true) => fs::remove_file(&path).map_err(|error| Error::in_file(&path, error)),
            (false, false) => Ok(()),
        }
    }
}

fn labelled(mut entry: Entry, label: Label) -> Entry {
    let source = match label.source {
        Source::Seen => "seen",
        Source::Template => "template",
        Source::Audit => "audit",
    };
    entry.notes.retain(|(column, _)| column != SOURCE_COLUMN);
    entry.notes.push((SOURCE_COLUMN.into(), source.into()));
    Entry { label: Some(label.is_entity), ..entry }
}

fn short_digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes)[..10])
}
