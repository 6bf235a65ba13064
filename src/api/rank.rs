use std::path::{Path, PathBuf};

use garimpo_base::{Progress, Result, counted};
use garimpo_learn::corpus::{Corpus, arff, stats};
use garimpo_learn::eval::ranking::{self, Ranked};
use garimpo_learn::eval::rows::Rows;
use garimpo_learn::features::{FeatureSet, Task};
use garimpo_learn::model::Examples;
use garimpo_report::{self as report, Document};

use super::input::owned_paths;
use super::{CorpusOptions, FeatureOptions, Job};

/// The most bars that stay readable in one plot.
const MOST_BARS: usize = 60;

/// The options of [`rank`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RankOptions {
    /// By default `Page`, unless the corpus has only URLs.
    pub task: Option<Task>,
    /// `Classic` by default.
    pub features: FeatureSet,
    /// Which features are made.
    pub shaping: FeatureOptions,
    /// How to read the sources.
    pub corpus: CorpusOptions,
}

impl Default for RankOptions {
    fn default() -> Self {
        let (shaping, corpus) = Default::default();
        Self { task: None, features: FeatureSet::Classic, shaping, corpus }
    }
}

/// What [`rank`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Ranking {
    /// The best first.
    pub features: Vec<Ranked>,
    /// Rows that were left out, and signs of label leaks.
    pub warnings: Vec<String>,
    /// What was ranked, as a sentence.
    about: String,
}

/// Ranks the features of corpora or an ARFF file by information gain on the training side.
pub fn rank(sources: &[impl AsRef<Path>], options: &RankOptions) -> Job<Ranking> {
    let (sources, options) = (owned_paths(sources), options.clone());
    Job::new("rank", move |progress| match sources? {
        files if files.iter().any(|source| arff::is_arff(source)) => options.rank_arff(&files),
        corpora => options.rank_corpus(&corpora, progress),
    })
}

impl RankOptions {
    fn rank_arff(&self, sources: &[PathBuf]) -> Result<Ranking> {
        let rows = Rows::new(arff::read(sources, &self.corpus.labelled())?);
        let about = format!(
            "The class `{}` counts as entities. Digest: `{}`.",
            rows.arff.positive,
            rows.digest()
        );
        Ok(Ranking { features: rows.ranking(), about, warnings: rows.arff.warnings })
    }

    fn rank_corpus(&self, sources: &[PathBuf], progress: &Progress) -> Result<Ranking> {
        let corpus = Corpus::open(sources, &self.corpus.labelled())?.training_side();
        let has_pages = corpus.entries.iter().any(|entry| entry.path.is_some());
        let task = self.task.unwrap_or(if has_pages { Task::Page } else { Task::Link });
        let settings = self.shaping.settings(self.features);
        let examples = Examples::read(&corpus, &[(task, settings)], progress)?;
        let training = Vec::from_iter(examples.of(task, &settings));
        let about = format!(
            "From {}, with `{}`. Corpus digest: `{}`.",
            counted(training.len(), &task.to_string()),
            report::settings_line(&serde_json::json!(settings), &[]),
            corpus.digest()
        );
        let mut warnings = corpus.warnings.clone();
        warnings.extend(examples.unreadable.iter().map(|page| format!("left out {page}")));
        warnings.extend(stats::warnings(&corpus, &examples.facts, &[]));
        Ok(Ranking { features: ranking::of_examples(task, &training, &settings)?, about, warnings })
    }
}

impl Ranking {
    /// Writes the whole table and a plot of the `top` features, and gives the report's path.
    pub fn write_report(&self, folder: impl AsRef<Path>, top: usize) -> Result<PathBuf> {
        let mut document = Document::new("Features by information gain");
        document.paragraph(&self.about);
        for warning in &self.warnings {
            document.warning(warning);
        }
        report::ranking::plot(&mut document, "gain", &self.features, top.min(MOST_BARS));
        document.table("gain", &report::ranking::table(&self.features)).write(folder.as_ref())
    }
}
