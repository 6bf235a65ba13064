//! Labelling and auditing pages in the browser.
//!
//! A key press only writes the label and takes the next page from a queue. Reading pages,
//! retraining and rewriting the crawl's report go on in the background.

mod actions;
mod coach;
mod folder;
mod journal;
mod labels;
mod pages;
mod plain;
mod sample;
mod server;
mod templates;
mod view;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

pub use labels::Counts;
pub use server::Server;

use crate::corpus::OpenOptions;
use crate::crawl::{Crawl, Store};
use crate::error::{Error, Result};
use crate::fetch::lock;
use crate::model::{Classifier, Model};
use crate::report::{self, audit};
use coach::Advice;
use folder::Folder;
use pages::{Origin, Pages};
use templates::Templates;

/// How often the background looks for new labels.
const TICK: Duration = Duration::from_millis(25);

pub struct Settings {
    /// A crawl's folder, a corpus, or a folder of pages.
    pub source: PathBuf,
    pub options: OpenOptions,
    /// Where a corpus's labels go, if not beside it.
    pub out: Option<PathBuf>,
    /// Scores pages until the labels can; by default the crawl's own, if it can be found.
    pub model: Option<Classifier>,
    /// For a new kind of entity, of which the crawl's scores say nothing.
    pub ignore_scores: bool,
    /// Pages of each verdict in an audit.
    pub sample_size: usize,
    pub seed: u64,
}

pub struct Review {
    settings: Settings,
    pages: Pages,
    /// The order of asking when the teacher has no advice.
    spread: Vec<usize>,
    /// Whoever holds this may lock `advice` or `templates`, and never the other way round.
    folder: Mutex<Folder>,
    /// Counts the changes to the folder.
    revision: AtomicUsize,
    advice: Mutex<Advice>,
    templates: Mutex<Templates>,
    /// The page on the screen, whose site is read first.
    shown: AtomicUsize,
    /// The revision that the files of every page were written from. Held while they are written.
    published: Mutex<usize>,
    publishing_problem: Mutex<Option<String>>,
}

impl Review {
    /// Gives warnings too.
    pub fn open(mut settings: Settings) -> Result<(Arc<Self>, Vec<String>)> {
        if settings.out.is_some() && Store::is_in(&settings.source) {
            return Err(Error::input(
                "a crawl keeps its labels in its own folder; leave out --out",
            ));
        }
        let mut warnings = Vec::new();
        let pages = Pages::open(&settings.source, &settings.options, &mut warnings)?;
        let mut had_labels = false;
        if let Origin::Crawl { crawl, .. } = &pages.origin {
            had_labels = crawl.store.has_labels()?;
            if settings.model.is_none() && !settings.ignore_scores {
                settings.model = detector_of(&crawl.store)?;
            }
        }
        let folder = Folder::open(&settings.folder(), &pages, &mut warnings)?;
        // A kill may have come between the last label and the report.
        let may_lag =
            had_labels || !folder.labels.actions().is_empty() || folder.labels.sample().is_some();
        let review = Self {
            spread: pages.spread(settings.seed),
            settings,
            pages,
            folder: Mutex::new(folder),
            revision: AtomicUsize::new(usize::from(may_lag)),
            advice: Mutex::default(),
            templates: Mutex::default(),
            shown: AtomicUsize::new(0),
            published: Mutex::new(0),
            publishing_problem: Mutex::default(),
        };
        Ok((Arc::new(review), warnings))
    }

    pub fn page_count(&self) -> usize {
        self.pages.items.len()
    }

    pub fn counts(&self) -> Counts {
        lock(&self.folder).labels.counts()
    }

    pub fn folder(&self) -> PathBuf {
        self.settings.folder()
    }

    fn revision(&self) -> usize {
        self.revision.load(Ordering::SeqCst)
    }

    /// Both threads last as long as the process.
    fn start_background(self: &Arc<Self>) {
        let review = self.clone();
        thread::spawn(move || coach::run(&review));
        let review = self.clone();
        thread::spawn(move || {
            loop {
                let start = Instant::now();
                *lock(&review.publishing_problem) = review.publish().err().map(|e| e.to_string());
                // The files of a large crawl take seconds, and get a fifth of the time at most.
                thread::sleep((start.elapsed() * 4).max(TICK * 8));
            }
        });
    }

    /// Writes the files that hold every page, if they lag behind the labels: a crawl's
    /// `entities.jsonl`, summary and report, or the merged corpus.
    fn publish(&self) -> Result<()> {
        let (mut published, revision) = (lock(&self.published), self.revision());
        match &self.pages.origin {
            _ if *published == revision => {}
            Origin::Crawl { crawl, .. } if crawl.is_topic()? => {}
            Origin::Crawl { crawl, .. } => {
                report::crawl::publish(&Crawl::of(Arc::new(crawl.store.reader()?))?)?;
            }
            Origin::Corpus(_) => {
                let merged = lock(&self.folder).merged(&self.pages);
                merged.map_or(Ok(()), |corpus| corpus.save(&self.folder().join(folder::MERGED)))?;
            }
        }
        *published = revision;
        Ok(())
    }
}

impl Settings {
    fn folder(&self) -> PathBuf {
        self.out.clone().unwrap_or_else(|| pages::folder_of(&self.source).join(audit::FOLDER))
    }
}

/// A crawl keeps only its model's name and digest, which find a bundled one or a file here.
fn detector_of(store: &Store) -> Result<Option<Classifier>> {
    let report::crawl::Sources { model: name, .. } = store.get("sources")?.unwrap_or_default();
    let identity: serde_json::Value = store.get("crawl")?.unwrap_or_default();
    let beside = store.folder().parent().unwrap_or(Path::new("")).join(&name);
    let mut found = [name, beside.display().to_string()].into_iter().flat_map(|m| Model::open(&m));
    Ok(found.find(|model| identity["model"] == model.digest()).and_then(|model| model.page))
}
