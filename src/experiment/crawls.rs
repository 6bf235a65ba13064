//! The `[crawl]` table of an experiment: strategies on saved sites, over several seeds.

use crate::experiment::study::row;
use crate::models::{self, DEFAULT_MODEL};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result, files};
use garimpo_crawl::measures::Comparison;
use garimpo_crawl::repeated::Repeated;
use garimpo_crawl::{Limits, Run};
use garimpo_learn::corpus::{Corpus, OpenOptions};
use garimpo_learn::eval::trials::MOST_REPEATS;
use garimpo_learn::features::FeatureSet;
use garimpo_learn::model::{Model, Recipes};
use garimpo_page::text;
use garimpo_report::strategies;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::root::Root;
use super::run::short_name;
use super::section::Section;
use super::sites::crawl_sites;
use super::study::{Draft, Study};

const MAX_FACTS_BYTES: usize = 64 << 20;

pub struct CrawlStudy {
    /// Each site's folder and model.
    sites: Vec<(PathBuf, ModelSource)>,
    strategies: Vec<Run>,
    /// The places of the strategies to test against each other; every two if empty.
    pairs: Vec<[usize; 2]>,
    max_pages: Option<usize>,
    dry_after: Option<usize>,
    repeats: usize,
    seed: u64,
    details: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum ModelSource {
    /// A file, or a bundled model's name.
    Saved(String),
    /// Trained for the study, as `toolkit train` would.
    Trained(Vec<PathBuf>, FeatureSet),
}

impl ModelSource {
    fn read(section: &mut Section, root: Root) -> Result<Option<Self>> {
        let saved = section.get("model")?.map(|written| Self::Saved(root.model(written)));
        let corpora = root.find_all(section, "train")?;
        match (saved, section.get("features")?) {
            (saved, None) if corpora.is_empty() => Ok(saved),
            (None, set) if !corpora.is_empty() => {
                Ok(Some(Self::Trained(corpora, set.unwrap_or(FeatureSet::Rich))))
            }
            _ => Err(section.error(
                "model",
                "give a `model`, or else corpora to `train` on and their `features`",
            )),
        }
    }

    /// The model, and what to call it.
    fn open(&self, progress: &Progress, warnings: &mut Vec<String>) -> Result<(Model, String)> {
        match self {
            Self::Saved(name) => Ok((models::open(name)?, short_name(Path::new(name)))),
            Self::Trained(corpora, set) => {
                let corpus = Corpus::open(corpora, &OpenOptions::default())?;
                let trained = Model::train(&corpus, &Recipes::best(*set), progress)?;
                warnings.extend(corpus.warnings.into_iter().chain(trained.warnings));
                let names: Vec<_> = corpora.iter().map(|corpus| short_name(corpus)).collect();
                Ok((trained.model, format!("{set}, trained on {}", names.join(", "))))
            }
        }
    }
}

impl CrawlStudy {
    pub(super) fn read(section: &mut Section, root: Root) -> Result<Self> {
        let model = ModelSource::read(section, root)?
            .unwrap_or(ModelSource::Saved(DEFAULT_MODEL.to_owned()));
        let sites = section.tables("sites", "folders", |section| {
            let model = ModelSource::read(section, root)?.unwrap_or_else(|| model.clone());
            let folders = root.find_all(section, "folders")?;
            if folders.is_empty() {
                return Err(section.missing("folders"));
            }
            Ok(Vec::from_iter(
                folders.into_iter().flat_map(sites_in).map(|folder| (folder, model.clone())),
            ))
        })?;
        let mut names = Vec::new();
        let strategies = section.tables("strategies", "strategy", |section| {
            let plain = Run::new(section.require("strategy")?);
            let name = section.get("name")?.unwrap_or(plain.name.clone());
            if names.contains(&name) {
                return Err(section.error(
                    "name",
                    format!("two strategies are called {name}; give each a `name`"),
                ));
            }
            names.push(name.clone());
            section.overlay(Run { name, ..plain }, &["strategy", "name", "seed"])
        })?;
        for (key, is_missing) in
            [("sites", sites.is_empty()), ("strategies", strategies.is_empty())]
        {
            if is_missing {
                return Err(section.missing(key));
            }
        }
        let mut pairs = Vec::new();
        for pair in section.list::<[String; 2]>("pairs")? {
            let [a, b] = pair.map(|name| {
                let unknown =
                    || format!("no strategy here is called {name}; use {}", names.join(", "));
                names
                    .iter()
                    .position(|own| *own == name)
                    .ok_or_else(|| section.error("pairs", unknown()))
            });
            pairs.push([a?, b?]);
        }
        Ok(Self {
            pairs,
            sites: sites.concat(),
            strategies,
            max_pages: section.count("max_pages", u32::MAX as usize)?,
            dry_after: section.count("dry_after", u32::MAX as usize)?,
            repeats: section.count("repeats", MOST_REPEATS)?.unwrap_or(1),
            seed: section.get("seed")?.unwrap_or(0),
            details: section.get("details")?.unwrap_or(true),
        })
    }

    /// Every strategy with the first seed, then with the next. Only the first keep their plain names.
    fn runs(&self) -> Vec<Run> {
        let seeded = |repeat: usize| {
            self.strategies.iter().map(move |run| Run {
                name: if repeat == 0 {
                    run.name.clone()
                } else {
                    format!("{} #{}", run.name, repeat + 1)
                },
                seed: self.seed.wrapping_add(repeat as u64),
                ..run.clone()
            })
        };
        (0..self.repeats).flat_map(seeded).collect()
    }
}

impl Study for CrawlStudy {
    fn use_model(&mut self, model: &str) {
        self.sites
            .iter_mut()
            .for_each(|(_, source)| *source = ModelSource::Saved(model.to_owned()));
    }

    /// The crawls' own files go in a folder inside `out`, which is removed afterwards.
    fn perform(&self, out: &Path, report: &mut Draft, progress: &Progress) -> Result<()> {
        let mut comparison = Comparison { runs: self.runs(), sites: Vec::new(), has_truth: true };
        let (mut records, mut warnings) = (Vec::new(), Vec::new());
        for sites in self.sites.chunk_by(|a, b| a.1 == b.1) {
            let (model, model_name) = sites[0].1.open(progress, &mut warnings)?;
            let folders: Vec<_> = sites.iter().map(|(folder, _)| folder.clone()).collect();
            let scratch = tempfile::tempdir_in(out)
                .map_err(|error| Error::in_file(out, format!("cannot be written to ({error})")))?;
            let limits = Limits {
                max_pages: self.max_pages,
                dry_after: self.dry_after,
                ..Limits::default()
            };
            let model_digest = model.digest();
            progress.step("crawling sites", records.len(), self.sites.len())?;
            let (_, found) = crawl_sites(
                &folders,
                self.runs(),
                limits,
                &crate::api::Model::new(&model_name, model),
                scratch.path(),
                &progress.muted(),
            )?;
            comparison.sites.extend(found.sites);
            for folder in &folders {
                records.push(json!({"site": short_name(folder), "digest": digest(folder)?, "model": model_name, "model_digest": model_digest}));
            }
        }
        if let Some(empty) = comparison.of_run(0).find(|site| site.entities_to_find == 0) {
            return Err(Error::input(format!(
                "no crawl of {} reached a page of its entities.tsv, so there is nothing to measure; check that file, or leave the site out",
                empty.summary.site
            )));
        }
        let settings = json!({
            "toolkit": env!("CARGO_PKG_VERSION"),
            "seed": self.seed,
            "repeats": self.repeats,
            "max_pages": self.max_pages,
            "dry_after": self.dry_after,
            "strategies": self.runs()[..self.strategies.len()],
            "sites": records,
        });
        let oracles = self.sites.iter().map(|(folder, _)| oracle(folder)).collect::<Result<_>>()?;
        let study = Repeated { comparison, strategies: self.strategies.len(), oracles };
        warnings.into_iter().for_each(|warning| report.warn(warning));
        let (pairs, ranks) = (study.pairs(&self.pairs), study.ranks());
        strategies::write(
            &mut report.document,
            &study,
            &pairs,
            ranks.as_ref(),
            &settings,
            self.details,
        );
        report.metrics["crawl_comparisons"] = json!(pairs);
        report.metrics["crawl_ranks"] = json!(ranks);
        report.tables.push(format!("Crawl strategies\n{}", strategies::table(&study).terminal()));
        [report.metrics["crawls"], report.metrics["crawls_by_site"]] =
            rows(&study).map(Value::from);
        report.metrics["crawl_settings"] = settings;
        Ok(())
    }
}

/// The rows of `crawls` and of `crawls_by_site` in `metrics.json`.
fn rows(study: &Repeated) -> [Vec<Value>; 2] {
    let overall = study.names().zip(study.overall());
    let overall = overall.map(|(name, figures)| row(json!({"strategy": name}), &figures));
    let by_site = study.names().enumerate().flat_map(|(strategy, name)| {
        let sites = study.site_names().zip(study.by_site(strategy));
        sites.map(move |(site, figures)| row(json!({"strategy": name, "site": site}), &figures))
    });
    [overall.collect(), by_site.collect()]
}

/// The site folders inside `folder`, if it is not one itself.
fn sites_in(folder: PathBuf) -> Vec<PathBuf> {
    let is_site = |path: &PathBuf| path.join("entities.tsv").is_file();
    let inside =
        WalkDir::new(&folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    let sites: Vec<_> = inside.map(DirEntry::into_path).filter(is_site).collect();
    if is_site(&folder) || sites.is_empty() { vec![folder] } else { sites }
}

/// The `oracle` of a site's `facts.json`, if it has that file.
fn oracle(folder: &Path) -> Result<Option<usize>> {
    #[derive(serde::Deserialize)]
    struct Facts {
        oracle: Option<usize>,
    }
    let path = folder.join("facts.json");
    if !path.is_file() {
        return Ok(None);
    }
    let facts = serde_json::from_str::<Facts>(&text::decode(&files::read(&path, MAX_FACTS_BYTES)?));
    let facts =
        facts.map_err(|error| Error::in_file(&path, format!("{error}; mend or remove it")))?;
    Ok(facts.oracle)
}

/// SHA-256 of the name, size and checksum of each file in a folder.
fn digest(folder: &Path) -> Result<String> {
    let mut digest = Sha256::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let unreadable =
            |error: std::io::Error| Error::in_file(folder, format!("cannot be read ({error})"));
        let entry = entry.map_err(|error| unreadable(error.into()))?;
        if entry.file_type().is_file() {
            let within = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            digest.update(within.to_string_lossy().replace('\\', "/"));
            let mut checksum = flate2::Crc::new();
            checksum.update(&std::fs::read(entry.path()).map_err(unreadable)?);
            digest.update([checksum.amount(), checksum.sum()].map(u32::to_le_bytes).as_flattened());
        }
    }
    Ok(garimpo_base::hex(&digest.finalize()))
}
