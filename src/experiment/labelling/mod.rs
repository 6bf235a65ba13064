//! The `[labelling]` table of an experiment: `toolkit review`'s active learning beside random choice.

mod pool;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Error, Progress, Result};
use garimpo_learn::active::MOST_PAGES;
use garimpo_learn::eval::labelling::{Chooser, Curves};
use garimpo_learn::eval::trials::{MOST_REPEATS, Trial};
use garimpo_report::labelling;
use rayon::prelude::*;
use serde_json::{Value, json};

use self::pool::{Data, Pool};
use super::root::Root;
use super::section::Section;
use super::study::{Draft, Study};

const USUAL_LABELS: [usize; 4] = [10, 20, 50, 100];

pub struct LabellingStudy {
    pools: Vec<Pool>,
    labels: Vec<usize>,
    batch: usize,
    repeats: usize,
    seed: u64,
}

impl LabellingStudy {
    pub(super) fn read(section: &mut Section, root: Root) -> Result<Self> {
        let mut names = BTreeSet::new();
        let pools = section.tables("pools", "corpora", |section| {
            let pool = Pool::read(section, root)?;
            let problem = format!("two pools are called {}; give each a `name`", pool.name);
            if names.insert(pool.name.clone()) {
                Ok(pool)
            } else {
                Err(section.error("name", problem))
            }
        })?;
        if pools.is_empty() {
            return Err(section.missing("pools"));
        }
        let labels: Vec<usize> = section.list("labels")?;
        if labels.iter().any(|count| *count < 2) || !labels.is_sorted_by(|a, b| a < b) {
            return Err(section.error("labels", "`labels` must rise, from 2 or more"));
        }
        Ok(Self {
            pools,
            labels: if labels.is_empty() { USUAL_LABELS.to_vec() } else { labels },
            batch: section.count("batch", MOST_PAGES)?.unwrap_or(1),
            repeats: section.count("repeats", MOST_REPEATS)?.unwrap_or(1),
            seed: section.get("seed")?.unwrap_or(0),
        })
    }

    fn curves(&self, pool: &Pool, data: &Data, progress: &Progress) -> Result<Curves> {
        let trials = data.trials(self.repeats, self.seed)?;
        let done = AtomicUsize::new(0);
        let sit = |(number, trial): (usize, &Trial)| {
            let sat = pool.sitting(data, trial, number)?.sit(&self.labels, self.batch);
            progress.step("labelling", done.fetch_add(1, Ordering::Relaxed) + 1, trials.len())?;
            Ok(sat)
        };
        let sittings = trials.par_iter().enumerate().map(sit).collect::<Result<_>>()?;
        Ok(Curves { name: pool.name.clone(), sittings })
    }

    /// The rows of `labelling` in `metrics.json`.
    fn rows(&self, curves: &Curves) -> Vec<Value> {
        let mut rows = vec![row(json!({"run": curves.name, "strategy": "all"}), &curves.whole())];
        for chooser in Chooser::ALL {
            rows.extend(self.labels.iter().enumerate().map(|(step, labels)| {
                let names = json!({"run": curves.name, "strategy": chooser, "labels": labels});
                row(names, &curves.at(step, chooser))
            }));
        }
        rows
    }
}

impl Study for LabellingStudy {
    fn perform(&self, _: &Path, report: &mut Draft, progress: &Progress) -> Result<()> {
        let (mut all, mut records) = (Vec::new(), Vec::new());
        for pools in self.pools.chunk_by(Pool::reads_same_data) {
            let data = Data::read(&pools[0], report, progress)?;
            let digest = data.corpus.digest();
            for pool in pools {
                let in_pool = |error| Error::input(format!("the pool {}: {error}", pool.name));
                all.push(self.curves(pool, &data, progress).map_err(in_pool)?);
                records.push(pool.record(&digest));
            }
        }
        let settings = json!({"seed": self.seed, "repeats": self.repeats, "batch": self.batch, "pools": records});
        labelling::write(&mut report.document, &all, &self.labels, &settings);
        report
            .tables
            .push(format!("Labelling\n{}", labelling::table(&all, &self.labels).terminal()));
        report.metrics["labelling"] = all.iter().flat_map(|curves| self.rows(curves)).collect();
        report.metrics["labelling_settings"] = settings;
        Ok(())
    }
}

fn row(mut names: Value, figures: &impl serde::Serialize) -> Value {
    if let (Value::Object(row), Value::Object(figures)) = (&mut names, json!(figures)) {
        row.extend(figures);
    }
    names
}
