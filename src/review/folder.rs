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

use super::copies::Copies;
use super::journal::{self, Action, Answer, Event, Journal, Record, Source};
use super::labels::{Label, Labels};
use super::pages::{Origin, Pages};
use super::teaching::{self, EXAMPLES};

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
    copies: Copies,
    /// So many of the oldest actions were there before this process, so any tab may undo them.
    pub inherited: usize,
}

impl Folder {
    /// Replays the journal, and brings the other files up to date with it.
    pub fn open(path: &Path, pages: &Pages, warnings: &mut Vec<String>) -> Result<Self> {
        let journal = path.join(journal::FILE);
        let mut taken = [MANIFEST, TRUTH, MERGED, EXAMPLES, audit::FILE].into_iter();
        if let Some(name) = taken.find(|name| !journal.exists() && path.join(name).exists()) {
            let remedy = "move it away or, for a corpus, choose another --out";
            return Err(Error::in_file(
                path,
                format!("has a {name} that is no review's; {remedy}"),
            ));
        }
        // A file that is older than the journal only lags behind it; a newer one may have been edited.
        let age = |file: &Path| fs::metadata(file).and_then(|file| file.modified()).ok();
        let newer = [MANIFEST, TRUTH, MERGED, EXAMPLES].map(|name| {
            let file = path.join(name);
            (age(&file) > age(&journal)).then(|| fs::read(&file).ok().map(|bytes| (file, bytes)))?
        });
        let opened = files::create_folder(path).and_then(|()| Journal::open(path));
        let (journal, events) = opened.map_err(|error| match pages.origin {
            Origin::Corpus(_) if !journal.exists() => {
                Error::in_file(path, "cannot be written; give a folder for the labels with --out")
            }
            _ => error,
        })?;
        let (labels, copies) = (replay(events, pages), Copies::default());
        let inherited = labels.actions().len();
        let mut folder = Self { path: path.to_owned(), journal, labels, copies, inherited };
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
        tab: Option<String>,
    ) -> Result<()> {
        let step = indices.len().div_ceil(COPIES_OF_TEMPLATE);
        let record = |(place, &index): (usize, &usize)| {
            self.record(pages, index, answer != Answer::Skip && place % step == 0)
        };
        let records = indices.par_iter().enumerate().map(record).collect::<Result<_>>()?;
        self.add(pages, Event::Label(Action { source, answer, pages: records, tab }))
    }

    pub fn record(&self, pages: &Pages, index: usize, with_copy: bool) -> Result<Record> {
        let item = &pages.items[index];
        let mut record = Record { page: item.key.clone(), ..Record::default() };
        let is_needed = with_copy || matches!(pages.origin, Origin::Corpus(_));
        let bytes = is_needed.then(|| pages.bytes(index)).transpose()?.flatten();
        record.copy =
            bytes.as_ref().filter(|_| with_copy).map(|html| self.keep(html)).transpose()?;
        match &pages.origin {
            Origin::Crawl { steps, .. } => {
                record.anchor = Some(steps[index].request.anchor.clone()).filter(|a| !a.is_empty());
                record.entity = steps[index].detected.as_ref().map(|found| found.entity.clone());
            }
            Origin::Corpus(entries) => {
                (record.digest, record.anchor) =
                    (bytes.as_deref().map(short_digest), entries[index].anchor.clone());
                (record.address, record.site) = (item.url.clone(), Some(item.site.clone()));
            }
        }
        Ok(record)
    }

    /// Returns once the event is in the journal, the manifest, the truth file and the crawl. If it
    /// fails, the event is in none of them.
    pub fn add(&mut self, pages: &Pages, event: Event) -> Result<()> {
        let before = self.journal.add(&event)?;
        self.labels.apply([event]);
        let Err(error) = self.write(pages) else { return Ok(()) };
        self.labels = replay(self.journal.cut_to(before)?, pages);
        // It takes the event out of those files that did get it.
        let _ = self.write(pages);
        Err(error)
    }

    fn keep(&self, html: &[u8]) -> Result<String> {
        let name = format!("pages/{}.html", short_digest(html));
        if !self.path.join(&name).exists() {
            files::write(&self.path.join(&name), html)?;
        }
        Ok(name)
    }

    fn write(&mut self, pages: &Pages) -> Result<()> {
        let labels = self.labels.all();
        let by_url =
            Vec::from_iter(labels.iter().filter_map(|(page, l)| Some((page.url()?, l.is_entity))));
        let confirmed =
            by_url.iter().filter(|(_, is_entity)| *is_entity).map(|(url, _)| url.clone());
        let copies = self.copies.among(pages, &Vec::from_iter(confirmed))?;
        let (mut entries, mut truth) = (Vec::new(), String::new());
        for &(record, label) in &labels {
            let Some(entry) = self.entry(pages, record, label) else { continue };
            if let Some(url) = entry.url.as_ref().filter(|_| label.is_entity) {
                let id = record.entity.as_ref().or(copies.get(url)).cloned();
                let id = id.unwrap_or_else(|| entity_id(&site_of(url), url));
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
        let taught = &self.labels.taught;
        self.write_or_remove(EXAMPLES, !taught.is_empty(), |path| {
            teaching::write_examples(path, taught)
        })?;
        let Origin::Crawl { crawl, .. } = &pages.origin else { return Ok(()) };
        crawl.store.replace_taught_in_review(&teaching::rows(&self.path, taught)?)?;
        crawl.store.replace_labels(&by_url, &copies)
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

    /// None if the page is not under review, and there is neither a copy of it nor a URL. The
    /// journal keeps its label, in case it comes back.
    fn entry(&self, pages: &Pages, record: &Record, label: Label) -> Option<Entry> {
        let entry = match (&pages.origin, pages.find(&record.page)) {
            (Origin::Corpus(entries), Some(index)) => entries[index].clone(),
            _ => Entry {
                path: record.copy.as_ref().map(|copy| self.path.join(copy)),
                anchor: record.anchor.clone(),
                site: record.site.clone().or_else(|| Some(site_of(&record.url()?)))?,
                url: record.url(),
                ..Entry::default()
            },
        };
        (entry.path.is_some() || entry.url.is_some()).then_some(())?;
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

/// An answer for a file whose path another file now has is kept under its digest instead.
fn replay(mut events: Vec<Event>, pages: &Pages) -> Labels {
    let records = events.iter_mut().flat_map(|event| match event {
        Event::Label(action) => &mut action.pages[..],
        Event::Teach(teaching) => std::slice::from_mut(&mut teaching.page),
        _ => &mut [],
    });
    Vec::from_iter(records).into_par_iter().for_each(|record| {
        let Some((digest, index)) = record.digest.as_ref().zip(pages.find(&record.page)) else {
            return;
        };
        if pages.bytes(index).ok().flatten().is_some_and(|bytes| short_digest(&bytes) != *digest) {
            record.page = format!("{digest}/{}", record.page);
        }
    });
    let mut labels = Labels::default();
    labels.apply(events);
    labels
}

fn labelled(mut entry: Entry, label: Label) -> Entry {
    let source = match label.source {
        Source::Seen => "seen",
        Source::Template => "template",
        Source::Audit => "audit",
    };
    entry.notes.retain(|(column, _)| column != SOURCE_COLUMN);
    entry.notes.push((SOURCE_COLUMN.into(), source.into()));
    let class = entry.class.take().filter(|_| entry.label == Some(label.is_entity));
    Entry { label: Some(label.is_entity), class, ..entry }
}

fn short_digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes)[..10])
}
