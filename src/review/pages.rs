//! The pages under review, of a crawl or a corpus. Opening them parses none.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use garimpo_base::{Error, Result, counted};
use garimpo_crawl::history::{Unread, unread};
use garimpo_crawl::{Crawl, Step, Store, url_pattern};
use garimpo_learn::corpus::{Corpus, Entry, OpenOptions};
use garimpo_page::Page;
use garimpo_report::audit;
use quick_xml::escape::escape;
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
        /// By key, for each entity of an earlier visit whose page is no longer stored.
        stand_ins: FxHashMap<String, String>,
    },
    /// An entry's label is the corpus's own, if it has one.
    Corpus(Vec<Entry>),
}

pub struct Item {
    /// The URL in a crawl; in a corpus, the file's path from the corpus's folder.
    pub key: String,
    pub url: Option<Url>,
    pub site: String,
    /// A corpus's page has it once it has been read.
    pub title: OnceLock<String>,
    /// The latest visit did not read it, so it is no part of an audit.
    pub is_earlier: bool,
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
        let latest = self.items.iter().filter(|item| !item.is_earlier);
        latest.filter_map(|item| Some((item.key.as_str(), item.verdict?)))
    }

    pub fn read(&self, index: usize) -> Result<Page> {
        let item = &self.items[index];
        let page = match &self.origin {
            Origin::Crawl { stand_ins, .. } if stand_ins.contains_key(&item.key) => {
                Page::parse(stand_ins[&item.key].as_bytes(), item.url.as_ref()).ok()
            }
            Origin::Crawl { crawl, steps, .. } => crawl.store.page(&steps[index])?,
            Origin::Corpus(entries) => {
                Some(entries[index].read().map_err(|why| Error::input(why.to_string()))?.1)
            }
        };
        let page =
            page.ok_or_else(|| Error::input(format!("{}: cannot be read as a page", item.key)))?;
        item.title.get_or_init(|| page.title.clone());
        Ok(page)
    }

    /// None if the page is not stored, or cannot be read.
    pub fn bytes(&self, index: usize) -> Result<Option<Vec<u8>>> {
        Ok(match &self.origin {
            Origin::Crawl { stand_ins, .. } if stand_ins.contains_key(&self.items[index].key) => {
                None
            }
            Origin::Crawl { crawl, steps, .. } => {
                crawl.store.as_read(&steps[index])?.map(|read| read.body)
            }
            Origin::Corpus(entries) => entries[index].read().ok().map(|(bytes, _)| bytes),
        })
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
    let read =
        audit::pages_of(&crawl)?.into_iter().map(|(site, step)| (site.to_owned(), step, false));
    let (mut all, mut stand_ins) = (Vec::from_iter(read), FxHashMap::default());
    for earlier in unread(&crawl)? {
        stand_ins.extend(
            (!earlier.has_page).then(|| (earlier.step.request.url.to_string(), stand_in(&earlier))),
        );
        all.push((earlier.site, earlier.step, true));
    }
    all.sort_by(|a, b| a.1.request.url.cmp(&b.1.request.url));
    all.dedup_by(|a, b| a.1.request.url == b.1.request.url);
    // A topic crawl has no detector, and its one site is the web.
    let has_verdicts = !crawl.is_topic()?;
    let item = |(site, step, is_earlier): (String, Step, bool)| {
        let url = &step.request.url;
        let score = step.detected.as_ref().map(|verdict| verdict.probability).or(step.probability);
        let item = Item {
            key: url.to_string(),
            url: Some(url.clone()),
            site: if has_verdicts { site } else { garimpo_page::site_of(url) },
            title: step.title.clone().unwrap_or_default().into(),
            is_earlier,
            verdict: has_verdicts.then_some(step.detected.is_some()),
            score: score.filter(|_| has_verdicts),
        };
        (item, step)
    };
    let (items, steps) = all.into_iter().map(item).unzip();
    Ok((Origin::Crawl { crawl, steps, stand_ins }, items))
}

/// The entity's row, as a page.
fn stand_in(Unread { fields, .. }: &Unread) -> String {
    let rows = fields.values().into_iter().filter(|(_, value)| !value.is_null());
    let rows = rows.map(|(name, value)| format!("<tr><th>{name}<td>{}", escape(value.to_string())));
    format!(
        "<meta charset=utf-8><title>{0}</title><h1>{0}</h1><p>The latest visit did not read this page, \
         and it is no longer stored. This is its row in the table.<table>{1}</table>",
        escape(fields.title.as_deref().unwrap_or_default()),
        String::from_iter(rows)
    )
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
        (
            Item {
                key,
                url,
                site,
                title: OnceLock::new(),
                is_earlier: false,
                verdict,
                score: None,
            },
            entry,
        )
    };
    let (items, entries) = keyed.into_iter().map(item).unzip();
    Ok((Origin::Corpus(entries), items))
}
