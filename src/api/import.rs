use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use garimpo_base::{Error, Progress, Result, counted};
use garimpo_crawl::{Step, Store, Truth};
use garimpo_fetch as fetch;
use garimpo_learn::corpus::{UNKNOWN_SITE, read_truth};
use garimpo_learn::features::Task;

use super::corpus::left_out;
use super::input::owned_paths;
use super::{Corpus, CorpusOptions, Job, Model};
use crate::import::{Fetched, Importer, Judge, Settings, is_warc};
use crate::models::DEFAULT_MODEL;

const BY_MODEL: &str = "model-labelled";

/// Where the labels of imported pages come from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Labelling {
    /// Folder names, label columns, a crawl's own classification; for WARC, the default model.
    #[default]
    AsFound,
    /// One label for all pages: `true` for entities.
    All(bool),
    /// For a crawl or a WARC file: a file with each entity page's URL or path, a tab, and an id.
    Truth(PathBuf),
    /// For a crawl or a WARC file: this model's detector.
    Model(Model),
}

/// The options of [`import`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Where the labels come from.
    pub labels: Labelling,
    /// Keeps URLs and anchors alone, which is enough for the link task, and downloads nothing.
    pub urls_only: bool,
    /// The pause between downloads from one site: a second.
    pub delay: Duration,
    /// Who is downloading. Add a way to reach you.
    pub user_agent: String,
    /// How to read sources that are tables.
    pub corpus: CorpusOptions,
}

impl Default for ImportOptions {
    fn default() -> Self {
        let fetch::Settings { delay, user_agent, .. } = fetch::Settings::default();
        let (labels, corpus) = Default::default();
        Self { labels, urls_only: false, delay, user_agent, corpus }
    }
}

/// What [`import`] did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    /// With the rows that the folder already had.
    pub corpus: Corpus,
    /// How many rows come from this import.
    pub added: usize,
    /// The same import again retries them.
    pub failed_downloads: usize,
    /// What was left out or had to be assumed.
    pub warnings: Vec<String>,
}

/// Adds folders of pages, tables, lists of URLs, WARC files or crawls to the corpus in `out`.
pub fn import(
    sources: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
    options: &ImportOptions,
) -> Job<Imported> {
    let (sources, out, options) = (owned_paths(sources), out.as_ref().to_owned(), options.clone());
    Job::new("corpus import", move |progress| options.import(&sources?, &out, progress))
}

impl ImportOptions {
    fn import(&self, sources: &[PathBuf], out: &Path, progress: &Progress) -> Result<Imported> {
        let is_fetched = |source: &PathBuf| Store::is_in(source) || is_warc(source);
        if matches!(self.labels, Labelling::Truth(_) | Labelling::Model(_))
            && !sources.iter().any(is_fetched)
        {
            return Err(Error::input(
                "--truth and --model label a crawl or a WARC file, and no source is one",
            ));
        }
        let user_agent = self.user_agent.clone();
        let settings = Settings {
            out,
            open: self.corpus.labelled(),
            label: if let Labelling::All(label) = self.labels { Some(label) } else { None },
            urls_only: self.urls_only,
            fetch: fetch::Settings { delay: self.delay, user_agent, ..fetch::Settings::default() },
        };
        let (mut importer, mut warnings) = (Importer::new(&settings, progress)?, Vec::new());
        for source in sources {
            if Store::is_in(source) {
                self.add_crawl(&mut importer, source)?;
            } else if is_warc(source) {
                importer.add_warc(source, &self.judge(None)?)?;
            } else {
                importer.add(source)?;
            }
            if is_fetched(source) && matches!(self.labels, Labelling::AsFound | Labelling::Model(_))
            {
                warnings.push(format!(
                    "with no --truth, the pages of {} are {BY_MODEL}: figures measured on them show \
                     agreement with the detector, not accuracy",
                    source.display()
                ));
            }
        }
        self.conclude(importer.finish()?, warnings)
    }

    fn add_crawl(&self, importer: &mut Importer, folder: &Path) -> Result<()> {
        let store = Store::open(folder)?;
        let steps = store.pages_read()?;
        let fetched = |step: &Step| {
            let (url, anchor) = (step.request.url.clone(), step.request.anchor.clone());
            Ok(store.as_read(step)?.map(|response| Fetched { url, response, anchor }))
        };
        let pages = steps.iter().filter_map(|step| fetched(step).transpose());
        importer.add_fetched(pages, &self.judge(Some(&steps))?)
    }

    fn judge<'a>(&self, crawled: Option<&'a [Step]>) -> Result<Judge<'a>> {
        let model = match (&self.labels, crawled) {
            (&Labelling::All(label), _) => {
                return Ok(Judge { name: "given", is_entity: Box::new(move |_, _| label) });
            }
            (Labelling::Truth(path), _) => {
                let mut truth = Truth::default();
                truth.add(read_truth(path)?, None);
                let is_entity = Box::new(move |url: &_, _: &_| truth.entity_at(url).is_some());
                return Ok(Judge { name: "truth", is_entity });
            }
            (Labelling::AsFound, Some(steps)) => {
                let entities = steps.iter().filter(|step| step.verdict.is_some());
                let entities: HashSet<_> = entities.map(|step| &step.request.url).collect();
                let is_entity = Box::new(move |url: &_, _: &_| entities.contains(url));
                return Ok(Judge { name: BY_MODEL, is_entity });
            }
            (Labelling::AsFound, None) => Model::open(DEFAULT_MODEL)?.inner,
            (Labelling::Model(model), _) => model.inner.clone(),
        };
        model.require(Task::Page)?;
        Ok(Judge {
            name: BY_MODEL,
            is_entity: Box::new(move |_, page| {
                model.page_probability(page) >= model.page_threshold()
            }),
        })
    }

    fn conclude(
        &self,
        done: crate::import::Imported,
        mut warnings: Vec<String>,
    ) -> Result<Imported> {
        let crate::import::Imported { corpus, added, skipped, failed_downloads } = done;
        if matches!(self.labels, Labelling::Truth(_))
            && corpus.entries.iter().all(|entry| entry.label == Some(false))
        {
            warnings.push(
                "--truth names none of these pages; check that it is for the same site".into(),
            );
        }
        warnings.extend(corpus.warnings.iter().cloned().chain(left_out("item", &skipped)));
        if added == 0 {
            let reasons: String = warnings.iter().map(|warning| format!("\n{warning}")).collect();
            return Err(match failed_downloads {
                0 => Error::input(format!(
                    "found no page to import, so nothing was written{reasons}"
                )),
                _ => Error::Failed(format!("no URL could be downloaded{reasons}")),
            });
        }
        if let siteless @ 1.. =
            corpus.entries.iter().filter(|entry| entry.site == UNKNOWN_SITE).count()
        {
            let pages = counted(siteless, "page");
            warnings.push(format!("found no site for {pages}; fill in `site` in the manifest"));
        }
        Ok(Imported { corpus: Corpus::new(corpus), added, failed_downloads, warnings })
    }
}
