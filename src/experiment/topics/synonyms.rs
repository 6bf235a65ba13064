//! The `[synonyms]` table of an experiment: whether a thesaurus ranks a subject's documents higher.

use super::estimate::estimate;
use crate::experiment::root::one_path;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use garimpo_base::{Progress, Result, seed};
use garimpo_page::text::{Bag, Language, Thesaurus};
use garimpo_report::{Estimate, Table};
use garimpo_topic::{Example, Profile, weigh};
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use serde_json::json;

use super::subjects::{Draws, Subjects, example};
use crate::experiment::root::Root;
use crate::experiment::run::short_name;
use crate::experiment::section::Section;
use crate::experiment::study::{Draft, Study};

pub struct SynonymStudy {
    /// Each folder of documents, with its thesaurus.
    collections: Vec<(PathBuf, PathBuf)>,
    /// How many documents are ranked.
    sample: usize,
    /// Examples are also tried cut to this many words, where a thesaurus has most to add.
    short_words: Option<usize>,
    draws: Draws,
}

struct Row {
    collection: String,
    examples: String,
    /// For each draw of each subject, the average precision without the thesaurus and with it.
    trials: Vec<[f64; 2]>,
}

impl SynonymStudy {
    pub(in crate::experiment) fn read(section: &mut Section, root: Root) -> Result<Self> {
        let collections = section.tables("collections", "documents", |section| {
            let documents = one_path(section, root, "documents")?;
            Ok((documents, root.model(section.require("thesaurus")?).into()))
        })?;
        if collections.is_empty() {
            return Err(section.missing("collections"));
        }
        Ok(Self {
            collections,
            sample: section.count("sample", 1_000_000)?.unwrap_or(500),
            short_words: section.count("short_words", 1_000_000)?,
            draws: Draws::read(section)?,
        })
    }

    fn measure(&self, folder: &Path, thesaurus: &Path, progress: &Progress) -> Result<Vec<Row>> {
        let subjects = Subjects::read(folder, &self.draws)?;
        let all = BTreeSet::from_iter(subjects.0.values().flatten());
        let pool =
            all.into_iter().choose_multiple(&mut seed::rng(self.draws.seed, "pool"), self.sample);
        let texts = pool.par_iter().map(|file| Ok(example(file)?.text));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let language = Language::detect(texts.iter().map(String::as_str));
        let thesaurus = Thesaurus::read(thesaurus, language)?;
        let bags_by = |profile: &Profile| -> Vec<Bag> {
            texts.par_iter().map(|text| profile.analyser.bag(text)).collect()
        };
        let plain_bags = bags_by(&Profile::new(Vec::new(), language, None));

        let mut rows = Vec::new();
        for length in [None].into_iter().chain(self.short_words.map(Some)) {
            let mut trials = Vec::new();
            for (done, (subject, files)) in subjects.0.iter().enumerate() {
                progress.step("ranking subjects", done, subjects.0.len())?;
                for drawn in self.draws.of(subject, files) {
                    let examples = drawn.iter().map(|file| Ok(cut(example(file)?, length)));
                    let examples = examples.collect::<Result<Vec<_>>>()?;
                    let label = |file| (!drawn.contains(file)).then(|| files.contains(*file));
                    let labels = Vec::from_iter(pool.iter().map(label));
                    let plain = Profile::new(examples.clone(), language, None);
                    let widened = Profile::new(examples, language, Some(&thesaurus));
                    let without = average_precision(&plain, &plain_bags, &labels);
                    let with = average_precision(&widened, &bags_by(&widened), &labels);
                    trials.extend(without.zip(with).map(<[f64; 2]>::from));
                }
            }
            let examples =
                length.map_or("whole".to_owned(), |words| format!("first {words} words"));
            rows.push(Row { collection: short_name(folder), examples, trials });
        }
        Ok(rows)
    }
}

fn cut(example: Example, words: Option<usize>) -> Example {
    let kept = example.text.split_whitespace().take(words.unwrap_or(usize::MAX));
    Example { text: Vec::from_iter(kept).join(" "), ..example }
}

/// Of the documents that have a label. None if no label is true.
fn average_precision(profile: &Profile, bags: &[Bag], labels: &[Option<bool>]) -> Option<f64> {
    let mut frequencies = profile.frequencies();
    bags.iter().for_each(|bag| frequencies.add(bag));
    let topic = profile.vector(&frequencies);
    let score = |(bag, label): (&Bag, &Option<bool>)| {
        Some((weigh(bag, &frequencies).cosine(&topic), (*label)?))
    };
    let mut ranked: Vec<_> = bags.par_iter().zip(labels).filter_map(score).collect();
    // Among equals, the wrong ones come first.
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let ranks = (1..).zip(ranked).filter(|(_, (_, is_right))| *is_right);
    let precisions = (1..).zip(ranks).map(|(found, (rank, _))| f64::from(found) / f64::from(rank));
    let precisions = Vec::from_iter(precisions);
    (!precisions.is_empty()).then(|| precisions.iter().sum::<f64>() / precisions.len() as f64)
}

impl Study for SynonymStudy {
    fn perform(&self, _: &Path, report: &mut Draft, progress: &Progress) -> Result<()> {
        let mut rows = Vec::new();
        for (folder, thesaurus) in &self.collections {
            rows.extend(self.measure(folder, thesaurus, progress)?);
        }
        let figure = |row: &Row, of: fn(&[f64; 2]) -> f64| {
            estimate(&Vec::from_iter(row.trials.iter().map(of)), self.draws.seed)
        };
        let without = |row: &Row| figure(row, |trial| trial[0]).value;
        let with = |row: &Row| figure(row, |trial| trial[1]).value;
        let gain = |row: &Row| figure(row, |trial| trial[1] - trial[0]);
        let table = Table::new()
            .text("documents", rows.iter().map(|row| &row.collection))
            .text("examples", rows.iter().map(|row| &row.examples))
            .counts("trials", rows.iter().map(|row| row.trials.len()))
            .numbers("without", 3, rows.iter().map(without))
            .numbers("with", 3, rows.iter().map(with))
            .estimates("gain", rows.iter().map(gain));
        let method = format!(
            "A trial takes {} documents of a subject as examples, and ranks up to {} others by \
             similarity, without a thesaurus and with one. The figures are the mean average \
             precision for that subject. Intervals are 95%, from resampling the trials.",
            self.draws.examples, self.sample
        );
        report.document.heading("The thesaurus").paragraph(method).table("synonyms", &table);
        report.tables.push(format!("Average precision and the thesaurus\n{}", table.terminal()));
        let record = |row: &Row| {
            let Estimate { value, interval } = gain(row);
            json!({"documents": row.collection, "examples": row.examples, "without": without(row),
                   "with": with(row), "gain": value, "interval": interval})
        };
        report.metrics["synonyms"] = rows.iter().map(record).collect();
        report.metrics["synonym_settings"] = json!({"sample": self.sample, "draws": self.draws});
        Ok(())
    }
}
