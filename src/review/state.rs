//! What the server and the background share, and the files that are written from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use garimpo_base::{Error, Result, lock};
use garimpo_crawl::{Crawl, Sources, Store};
use garimpo_learn::corpus::OpenOptions;
use garimpo_learn::model::Classifier;
use garimpo_report::{self as report, audit};

use super::folder::{self, Folder};
use super::labels::Counts;
use super::pages::{self, Origin, Pages};
use super::templates::Templates;

/// How often the background looks for new labels.
pub const TICK: Duration = Duration::from_millis(25);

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
    pub(super) settings: Settings,
    pub(super) pages: Pages,
    /// The order of asking when active learning has no advice.
    pub(super) spread: Vec<usize>,
    /// Whoever holds this may lock `advice` or `templates`, and never the other way round.
    pub(super) folder: Mutex<Folder>,
    /// Counts the changes to the folder.
    pub(super) revision: AtomicUsize,
    pub(super) advice: Mutex<Advice>,
    pub(super) templates: Mutex<Templates>,
    /// The page on the screen, whose site is read first.
    pub(super) shown: AtomicUsize,
    /// The revision that the files of every page were written from. Held while they are written.
    pub(super) published: Mutex<usize>,
    pub(super) publishing_problem: Mutex<Option<String>>,
}

#[derive(Default)]
pub struct Advice {
    /// The revision that it was learnt from; none while the first pages are read.
    pub revision: Option<usize>,
    pub questions: Vec<usize>,
    pub classifier: Option<Arc<Classifier>>,
    /// Each page that could not be read, with the reason.
    pub unreadable: BTreeMap<usize, String>,
    /// Pages that have been read, or tried.
    pub read: usize,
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
        let may_lag = had_labels
            || !folder.labels.actions().is_empty()
            || !folder.labels.taught.is_empty()
            || folder.labels.sample().is_some();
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

    pub(super) fn revision(&self) -> usize {
        self.revision.load(Ordering::SeqCst)
    }

    /// The thread lasts as long as the process.
    pub(super) fn keep_publishing(self: &Arc<Self>) {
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
    pub(super) fn publish(&self) -> Result<()> {
        let (mut published, revision) = (lock(&self.published), self.revision());
        match &self.pages.origin {
            _ if *published == revision => {}
            Origin::Crawl { crawl, .. } if crawl.is_topic()? => {}
            Origin::Crawl { crawl, .. } => {
                report::crawl::publish(
                    &Crawl::of(Arc::new(crawl.store.reader()?))?,
                    &mut |_, _| (),
                )?;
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
    let name = Sources::of(store)?.model;
    let identity: serde_json::Value = store.get("crawl")?.unwrap_or_default();
    let beside = store.folder().parent().unwrap_or(Path::new("")).join(&name);
    let retired = crate::models::retired(&name, identity["model"].as_str().unwrap_or_default());
    let mut found =
        [name, beside.display().to_string()].into_iter().flat_map(|m| crate::models::open(&m));
    Ok(found
        .find(|model| identity["model"] == model.digest())
        .or(retired)
        .and_then(|model| model.page))
}
