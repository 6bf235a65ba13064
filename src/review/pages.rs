//! The pages under review, of a crawl or a corpus. Opening them parses none.

use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, counted};
use garimpo_crawl::{Crawl, Step, Store, url_pattern};
use garimpo_learn::corpus::{Corpus, Entry, OpenOptions};
use garimpo_page::{Page, site_of};
use garimpo_report::audit;
use rustc_hash::FxHashMap;
use url::Url;

pub struct Pages {
    pub origin: Origin,
    /// In order of key, as the origin's own list is.
    pub items: Vec<Item>,
    /// Of the verdicts.
    pub fingerprint: String,
}

pub enum Origin {
    Crawl {
        crawl: Crawl,
        steps: Vec<Step>,
    },
    /// An entry's label is the corpus's own, if it has one.
    Corpus(Vec<Entry>),
}

pub struct Item {
    /// The URL in a crawl; in a corpus, the file's path from the corpus's folder.
    pub key: String,
    pub url: Option<Url>,
    pub site: String,
    /// Known without parsing in a crawl only.
    pub title: String,
    /// Whether the detector called it an entity, or the corpus does.
    pub verdict: Option<bool>,
    /// The crawl's.
    pub score: Option<f64>,
}

impl Item {
    pub fn pattern(&self) -> String {
        self.url.as_ref().map(url_pattern).unwrap_or_default()
    }
}

impl Pages {
    pub fn open(source: &Path, options: &OpenOptions, warnings: &mut Vec<String>) -> Result<Self> {
        let (origin, items) = match Store::is_in(source) {
            true => of_crawl(source)?,
            false => of_corpus(source, options, warnings)?,
        };
        if items.is_empty() {
            return Err(Error::in_file(
                source,
                "holds no saved page to show; crawl or import some",
            ));
        }
        let mut pages = Self { origin, items, fingerprint: String::new() };
        pages.fingerprint = audit::fingerprint(pages.verdicts());
        Ok(pages)
    }

    pub fn find(&self, key: &str) -> Option<usize> {
        self.items.binary_search_by(|item| item.key.as_str().cmp(key)).ok()
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&str, bool)> {
        self.items.iter().filter_map(|item| Some((item.key.as_str(), item.verdict?)))
    }

    pub fn read(&self, index: usize) -> Result<Page> {
        match &self.origin {
            Origin::Crawl { crawl, steps } => crawl.store.page(&steps[index])?.ok_or_else(|| {
                Error::input(format!("{}: cannot be read as a page", self.items[index].key))
            }),
            Origin::Corpus(entries) => {
                entries[index].read().map(|(_, page)| page).map_err(|e| Error::input(e.to_string()))
            }
        }
    }

    /// An order that needs no model: a page of each URL pattern of each site, then a second of each.
    pub fn spread(&self, seed: u64) -> Vec<usize> {
        use rand::seq::SliceRandom;
        let mut order: Vec<usize> = (0..self.items.len()).collect();
        order.shuffle(&mut garimpo_base::seed::rng(seed, "review"));
        let mut sort_by_turn = |kind: &dyn Fn(&Item) -> String| {
            let mut turns = FxHashMap::<_, usize>::default();
            let mut turn_of = vec![0; order.len()];
            for &index in &order {
                let item = &self.items[index];
                let turn = turns.entry((&item.site, kind(item))).or_default();
                turn_of[index] = *turn;
                *turn += 1;
            }
            order.sort_by_key(|&index| turn_of[index]);
        };
        sort_by_turn(&Item::pattern);
        sort_by_turn(&|_| String::new());
        order
    }
}

/// The folder that a corpus's paths start from.
pub fn folder_of(source: &Path) -> PathBuf {
    if source.is_dir() { source } else { source.parent().unwrap_or(source) }.to_owned()
}

fn of_crawl(folder: &Path) -> Result<(Origin, Vec<Item>)> {
    let crawl = Crawl::open(folder)?;
    let steps = audit::pages_of(&crawl)?;
    // A topic crawl has no detector.
    let has_verdicts = !crawl.is_topic()?;
    let item = |step: &Step| Item {
        key: step.request.url.to_string(),
        url: Some(step.request.url.clone()),
        site: site_of(&step.request.url),
        title: step.title.clone().unwrap_or_default(),
        verdict: has_verdicts.then_some(step.detected.is_some()),
        score: step
            .detected
            .as_ref()
            .map(|v| v.probability)
            .or(step.probability)
            .filter(|_| has_verdicts),
    };
    let items = steps.iter().map(item).collect();
    Ok((Origin::Crawl { crawl, steps }, items))
}

fn of_corpus(
    source: &Path,
    options: &OpenOptions,
    warnings: &mut Vec<String>,
) -> Result<(Origin, Vec<Item>)> {
    let sources = [source.to_owned()];
    let corpus = Corpus::open(&sources, &OpenOptions { ignore_labels: true, ..options.clone() })?;
    warnings.extend(corpus.warnings);
    // Read with its labels, a corpus leaves out the rows that have none.
    let labelled = match Corpus::open(&sources, options) {
        Ok(labelled) => labelled.entries,
        Err(_) if source.is_dir() && !source.join("manifest.csv").exists() => Vec::new(),
        Err(why) => {
            warnings.push(format!("starting with no labels of the corpus's own: {why}"));
            Vec::new()
        }
    };
    let given: FxHashMap<_, _> = labelled.into_iter().map(|e| (e.path, e.label)).collect();
    let (folder, rows) = (folder_of(source), corpus.entries.len());
    let keyed = corpus.entries.into_iter().filter_map(|entry| {
        let path = entry.path.as_ref()?;
        let key = path.strip_prefix(&folder).unwrap_or(path).display().to_string();
        Some((key, Entry { label: given.get(&entry.path).copied().flatten(), ..entry }))
    });
    let mut keyed: Vec<_> = keyed.collect();
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    keyed.dedup_by(|a, b| a.0 == b.0);
    if keyed.len() < rows {
        let rows = counted(rows - keyed.len(), "row");
        warnings.push(format!("left out {rows} with no saved page, or with another row's"));
    }
    let item = |(key, entry): (String, Entry)| {
        let (url, site, verdict) = (entry.url.clone(), entry.site.clone(), entry.label);
        (Item { key, url, site, title: String::new(), verdict, score: None }, entry)
    };
    let (items, entries) = keyed.into_iter().map(item).unzip();
    Ok((Origin::Corpus(entries), items))
}
