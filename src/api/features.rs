use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result, counted, files};
use garimpo_learn::corpus::split::Fold;
use garimpo_learn::corpus::{self, Part, arff, libsvm};
use garimpo_learn::eval::trials::Split;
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
    /// Writes a pair of files for each fold that `evaluate` would use, with that fold's own vocabulary.
    pub per_fold: bool,
}

impl Default for ExportFeaturesOptions {
    fn default() -> Self {
        let shaping = FeatureOptions::default();
        Self {
            task: Task::Page,
            features: FeatureSet::Classic,
            top_features: None,
            shaping,
            per_fold: false,
        }
    }
}

/// What [`export_features`] wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FeatureFiles {
    /// One; or the training side's and the test side's, for each fold if that was asked.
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

        let (top, mut written) = (self.top_features.map(NonZeroUsize::get), Vec::new());
        for (stem, fold) in self.folds(corpus)? {
            let [train, test] = [&fold.train, &fold.test].map(|side| {
                Vec::from_iter(
                    kept.iter().filter(|example| side.binary_search(&example.entry).is_ok()),
                )
            });
            let vocabulary = Prepared::new(task, &train, &settings, top)?.vocabulary;
            let named = |ending: &str| out.with_extension(format!("{stem}{ending}"));
            let sides = match test.is_empty() && !self.per_fold {
                true => vec![("", train)],
                false => vec![("train.", train), ("test.", test)],
            };
            for (side, examples) in sides {
                let path = named(&format!("{side}{extension}"));
                written.push(write(path, format, corpus, &vocabulary, &examples)?);
                if self.per_fold && format != Format::Parquet {
                    let paths =
                        examples.iter().flat_map(|own| [corpus.entries[own.entry].name(), "\n"]);
                    files::write(&named(&format!("{side}paths")), String::from_iter(paths))?;
                }
            }
            if format == Format::Libsvm {
                files::write(&named("names"), vocabulary.names().join("\n") + "\n")?;
            }
        }
        Ok(FeatureFiles { files: written, warnings })
    }

    /// Each with what its files' names have before their side.
    fn folds(&self, corpus: &corpus::Corpus) -> Result<Vec<(String, Fold)>> {
        let entries = &corpus.entries;
        if !self.per_fold {
            let (test, train) =
                (0..entries.len()).partition(|&at| entries[at].part == Some(Part::Test));
            return Ok(vec![(String::new(), Fold { train, test })]);
        }
        let trials = Split::default().plan_for(corpus, 1, 0)?.trials.into_iter();
        Ok(trials.map(|trial| (format!("fold{}.", trial.number), trial.fold)).collect())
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
