//! The pages that a study of labelling chooses from, and those that it tests on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use garimpo_base::{Error, Progress, Result, counted, seed};
use garimpo_crawl::url_pattern;
use garimpo_learn::active;
use garimpo_learn::corpus::split::Fold;
use garimpo_learn::corpus::{Corpus, OpenOptions};
use garimpo_learn::eval::labelling::Sitting;
use garimpo_learn::eval::lineup::Anchors;
use garimpo_learn::eval::pages::Pages;
use garimpo_learn::eval::trials::{Labelled, Split, Trial};
use garimpo_learn::features::Task;
use garimpo_learn::model::{Example, Examples};
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::experiment::root::Root;
use crate::experiment::run::short_name;
use crate::experiment::section::Section;
use crate::experiment::study::Draft;

/// Pages to choose from.
pub struct Pool {
    pub name: String,
    corpora: Vec<PathBuf>,
    /// Corpora of other sites. With none, each fold of `corpora` is tested in turn.
    test: Vec<PathBuf>,
    /// Keeps only so many sites.
    sites: Option<usize>,
    /// Drops entities until they are at most this share.
    entity_share: Option<f64>,
}

/// A pool's corpora and its test corpora, read as one.
pub struct Data {
    pub corpus: Corpus,
    examples: Examples,
    /// For each entry, the number of its group.
    groups: Vec<usize>,
    /// For each entry, the pattern of its URL.
    templates: Vec<String>,
    /// The entries from here on are those of the test corpora.
    first_test: usize,
}

fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| short_name(path)).collect()
}

impl Pool {
    pub fn read(section: &mut Section, root: Root) -> Result<Self> {
        let corpora = root.find_all(section, "corpora")?;
        if corpora.is_empty() {
            return Err(section.missing("corpora"));
        }
        let entity_share = section.get::<f64>("entity_share")?;
        if entity_share.is_some_and(|share| !(share > 0.0 && share < 1.0)) {
            let problem = "`entity_share` must be between 0 and 1, such as 0.05";
            return Err(section.error("entity_share", problem));
        }
        Ok(Self {
            name: section.get("name")?.unwrap_or_else(|| names(&corpora).join(", ")),
            test: root.find_all(section, "test")?,
            sites: section.count("sites", u32::MAX as usize)?,
            corpora,
            entity_share,
        })
    }

    pub fn reads_same_data(&self, other: &Self) -> bool {
        (&self.corpora, &self.test) == (&other.corpora, &other.test)
    }

    /// Its settings, with the digest of its data.
    pub fn record(&self, digest: &str) -> Value {
        json!({
            "name": self.name, "corpora": names(&self.corpora), "test": names(&self.test),
            "sites": self.sites, "entity_share": self.entity_share, "digest": digest,
        })
    }

    /// `number` tells the folds of one seed apart.
    pub fn sitting<'a>(&self, data: &'a Data, trial: &Trial, number: usize) -> Result<Sitting<'a>> {
        let mut rng = seed::rng(trial.seed, &format!("pool {number}"));
        let mut pool = data.among(&trial.fold.train);
        let test = data.among(&trial.fold.test);
        let groups = BTreeSet::from_iter(pool.iter().map(|page| page.group));
        if let Some(shared) = test.iter().find(|page| groups.contains(&page.group)) {
            return Err(Error::input(format!(
                "{} or a site of its group is both labelled and tested; test on other sites",
                data.corpus.entries[shared.entry].site
            )));
        }
        if let Some(count) = self.sites {
            let sites_with = |label| {
                BTreeSet::from_iter(pool.iter().filter(|e| e.label == label).map(|e| e.site))
            };
            let mut sites = Vec::from_iter(&sites_with(true) & &sites_with(false));
            if sites.len() < count {
                return Err(Error::input(format!(
                    "`sites` asks for {count}, but a training side has {} with both classes; ask for fewer",
                    sites.len()
                )));
            }
            sites.shuffle(&mut rng);
            pool.retain(|example| sites[..count].contains(&example.site));
        }
        let (mut entities, mut pool): (Vec<_>, Vec<_>) = pool.into_iter().partition(|e| e.label);
        if entities.is_empty() || pool.is_empty() {
            return Err(Error::input(
                "a training side needs saved pages of both classes; add some",
            ));
        }
        if let Some(share) = self.entity_share {
            entities.shuffle(&mut rng);
            entities.truncate(((pool.len() as f64 * share / (1.0 - share)) as usize).max(1));
        }
        pool.extend(entities);
        // A page's place must not tell its label.
        pool.shuffle(&mut rng);
        let kinds: Vec<_> = (pool.iter())
            .map(|page| (&*data.corpus.entries[page.entry].site, &*data.templates[page.entry]))
            .collect();
        let seed = rng.r#gen();
        let shortlist = active::shortlist(&kinds, seed).into_iter();
        Ok(Sitting {
            pool: shortlist.map(|page| (pool[page], kinds[page].1)).collect(),
            test,
            repeat: trial.repeat,
            seed,
        })
    }
}

impl Data {
    pub fn read(pool: &Pool, report: &mut Draft, progress: &Progress) -> Result<Self> {
        let open = |paths| Corpus::open(paths, &OpenOptions::default());
        let mut corpus = open(&pool.corpora)?;
        let first_test = corpus.entries.len();
        if !pool.test.is_empty() {
            let test = open(&pool.test)?;
            let warnings = [corpus.warnings, test.warnings].concat();
            corpus = Corpus { warnings, ..Corpus::new([corpus.entries, test.entries].concat()) };
        }
        let wanted = [(Task::Page, active::recipe().features, Anchors::Always)];
        let Pages { cases, examples, .. } = Pages::read(&corpus, &wanted, progress)?;
        corpus.warnings.iter().for_each(|warning| report.warn(warning.clone()));
        if let unreadable @ [_, ..] = &examples.unreadable[..] {
            let count = counted(unreadable.len(), "unreadable page");
            report.warn(format!("left out {count}: {}", unreadable.join("; ")));
        }
        let urls = corpus.entries.iter().map(|entry| entry.url.as_ref());
        let templates = urls.map(|url| url.map(url_pattern).unwrap_or_default()).collect();
        Ok(Self { corpus, examples, groups: cases.units, templates, first_test })
    }

    pub fn trials(&self, repeats: usize, seed: u64) -> Result<Vec<Trial>> {
        let entries = &self.corpus.entries;
        if self.first_test < entries.len() {
            let (train, test) = (0..entries.len()).partition(|entry| *entry < self.first_test);
            let fold = Fold { train, test };
            let trial = |repeat| Trial {
                repeat,
                number: 0,
                seed: seed.wrapping_add(repeat as u64),
                fold: fold.clone(),
            };
            return Ok((0..repeats).map(trial).collect());
        }
        let labels: Vec<_> = entries.iter().map(|entry| entry.label == Some(true)).collect();
        let parts: Vec<_> = entries.iter().map(|entry| entry.part).collect();
        let labelled = Labelled { labels: &labels, groups: Some(&self.groups), parts: &parts };
        Ok(Split::default().plan(&labelled, repeats, seed)?.trials)
    }

    /// The examples of these entries, which rise.
    fn among(&self, entries: &[usize]) -> Vec<&Example> {
        let examples = self.examples.of(Task::Page, &active::recipe().features).iter();
        examples.filter(|example| entries.binary_search(&example.entry).is_ok()).collect()
    }
}
