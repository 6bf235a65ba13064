use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result, counted, files};
use garimpo_learn::corpus::{self, Part, arff, libsvm};
use garimpo_learn::features::{FeatureSet, Task, Vocabulary};
use garimpo_learn::model::{Example, Examples, Prepared};
use garimpo_report::parquet;

use super::corpus::left_out;
use super::{Corpus, FeatureOptions, Job};

/// The options of [`export_features`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ExportFeaturesOptions {
    /// `Page` by default.
    pub task: Task,
    /// `Classic` by default.
    pub features: FeatureSet,
    /// Keeps only so many, by information gain on the training side.
    pub top_features: Option<NonZeroUsize>,
    /// Which features are made.
    pub shaping: FeatureOptions,
}

impl Default for ExportFeaturesOptions {
    fn default() -> Self {
        let shaping = FeatureOptions::default();
        Self { task: Task::Page, features: FeatureSet::Classic, top_features: None, shaping }
    }
}

/// What [`export_features`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FeatureFiles {
    /// One, or for a corpus with a test side, the training side's and the test side's.
    pub files: Vec<FeatureFile>,
    /// The rows that were left out.
    pub warnings: Vec<String>,
}

/// A file of feature vectors.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FeatureFile {
    /// Where it is.
    pub path: PathBuf,
    /// How many vectors it has.
    pub rows: usize,
    /// How many features each has.
    pub features: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Arff,
    Libsvm,
    Parquet,
}

/// Writes a corpus's feature vectors as `.arff`, `.libsvm` or `.parquet`.
///
/// A corpus with a test side gives `NAME.train.EXT` and `NAME.test.EXT`, both with the training
/// side's vocabulary.
pub fn export_features(
    corpus: &Corpus,
    out: impl AsRef<Path>,
    options: &ExportFeaturesOptions,
) -> Job<FeatureFiles> {
    let (corpus, out, options) = (corpus.inner.clone(), out.as_ref().to_owned(), options.clone());
    Job::new("features", move |progress| options.export(&corpus, &out, progress))
}

impl ExportFeaturesOptions {
    fn export(
        &self,
        corpus: &corpus::Corpus,
        out: &Path,
        progress: &Progress,
    ) -> Result<FeatureFiles> {
        let extension = out.extension().unwrap_or_default().to_string_lossy();
        let format = match extension.to_lowercase().as_str() {
            "arff" => Format::Arff,
            "libsvm" => Format::Libsvm,
            "parquet" => Format::Parquet,
            _ => return Err(Error::in_file(out, "must end in .arff, .libsvm or .parquet")),
        };
        let (task, settings) = (self.task, self.shaping.settings(self.features));
        let examples = Examples::read(corpus, &[(task, settings)], progress)?;
        let kept = examples.of(task, &settings);
        let mut warnings = Vec::from_iter(left_out("unreadable page", &examples.unreadable));
        if let lacking @ 1.. = corpus.entries.len() - kept.len() - examples.unreadable.len() {
            let needed = if task == Task::Page { "saved page" } else { "URL" };
            warnings.push(format!("left out {} with no {needed}", counted(lacking, "row")));
        }

        let (test, train): (Vec<_>, Vec<_>) =
            kept.iter().partition(|example| corpus.entries[example.entry].part == Some(Part::Test));
        let top = self.top_features.map(NonZeroUsize::get);
        let vocabulary = Prepared::new(task, &train, &settings, top)?.vocabulary;
        let named = |side: &str| out.with_extension(format!("{side}.{extension}"));
        let sides = match test.is_empty() {
            true => vec![(out.to_owned(), train)],
            false => vec![(named("train"), train), (named("test"), test)],
        };
        let written =
            sides.into_iter().map(|(path, side)| write(path, format, corpus, &vocabulary, &side));
        let written = written.collect::<Result<_>>()?;
        if format == Format::Libsvm {
            files::write(&out.with_extension("names"), vocabulary.names().join("\n") + "\n")?;
        }
        Ok(FeatureFiles { files: written, warnings })
    }
}

fn write(
    path: PathBuf,
    format: Format,
    corpus: &corpus::Corpus,
    vocabulary: &Vocabulary,
    examples: &[&Example],
) -> Result<FeatureFile> {
    let names = vocabulary.names();
    let x = vocabulary.matrix(&examples.iter().map(|e| &e.observation).collect::<Vec<_>>());
    let y: Vec<_> = examples.iter().map(|example| example.label).collect();
    let entries: Vec<_> = examples.iter().map(|example| &corpus.entries[example.entry]).collect();
    match format {
        Format::Arff => {
            let relation = format!("{}-{}", vocabulary.task(), vocabulary.settings().set);
            let groups: Vec<_> = entries.iter().map(|entry| entry.group.as_str()).collect();
            files::write_with(&path, |file| arff::write(file, &relation, names, &x, &y, &groups))?;
        }
        Format::Libsvm => files::write_with(&path, |file| libsvm::write(file, &x, &y))?,
        Format::Parquet => parquet::write(&path, &entries, names, &x)?,
    }
    Ok(FeatureFile { path, rows: y.len(), features: names.len() })
}
