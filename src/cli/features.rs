use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::corpus::{CorpusArgs, warn_left_out};
use super::terminal;
use super::train::FeatureArgs;
use crate::corpus::{Corpus, Part, arff, counted, libsvm};
use crate::error::{Error, Result};
use crate::features::{FeatureSet, Task, Vocabulary};
use crate::files;
use crate::model::{Example, Examples, Prepared};
use crate::report::parquet;

/// Write a corpus's feature vectors for Weka, scikit-learn or a data frame
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit features corpus --out pages.arff
  toolkit features corpus --task link --out links.parquet")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The file to write: .arff, .libsvm or .parquet. Given a `split` column, NAME.train.EXT and
    /// NAME.test.EXT are written instead, both with the training side's vocabulary
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to describe: page or link
    #[arg(long, default_value_t = Task::Page)]
    task: Task,
    /// The feature set: classic, rich or structural
    #[arg(long, value_name = "SET", default_value_t = FeatureSet::Classic)]
    features: FeatureSet,
    /// Keep only the best K features, by information gain on the training side
    #[arg(long, value_name = "K")]
    top_features: Option<NonZeroUsize>,
    #[command(flatten)]
    shaping: FeatureArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Arff,
    Libsvm,
    Parquet,
}

pub fn run(args: Args) -> Result<()> {
    let extension = args.out.extension().unwrap_or_default().to_string_lossy();
    let format = match extension.to_lowercase().as_str() {
        "arff" => Format::Arff,
        "libsvm" => Format::Libsvm,
        "parquet" => Format::Parquet,
        _ => return Err(Error::in_file(&args.out, "must end in .arff, .libsvm or .parquet")),
    };
    let corpus = args.corpus.open()?;
    let settings = args.shaping.features(args.features);
    let examples = Examples::read(&corpus, &[(args.task, settings)], &terminal::progress_bar())?;
    warn_left_out("unreadable page", &examples.unreadable);
    let kept = examples.of(args.task, &settings);
    let lacking = corpus.entries.len() - kept.len() - examples.unreadable.len();

    let (test, train): (Vec<_>, Vec<_>) =
        kept.iter().partition(|example| corpus.entries[example.entry].part == Some(Part::Test));
    let top = args.top_features.map(NonZeroUsize::get);
    let vocabulary = Prepared::new(args.task, &train, &settings, top)?.vocabulary;
    if lacking > 0 {
        let needed = if args.task == Task::Page { "saved page" } else { "URL" };
        terminal::warn(format!("left out {} with no {needed}", counted(lacking, "row")));
    }
    if test.is_empty() {
        write(&args.out, format, &corpus, &vocabulary, &train)?;
        terminal::note(
            "The vocabulary was fitted on all these rows. To test on unseen sites, run \
             `toolkit split` first.",
        );
    } else {
        for (side, examples) in [("train", &train), ("test", &test)] {
            let path = args.out.with_extension(format!("{side}.{extension}"));
            write(&path, format, &corpus, &vocabulary, examples)?;
        }
    }
    if format == Format::Libsvm {
        files::write(&args.out.with_extension("names"), vocabulary.names().join("\n") + "\n")?;
    }
    Ok(())
}

fn write(
    path: &Path,
    format: Format,
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    examples: &[&Example],
) -> Result<()> {
    let names = vocabulary.names();
    let x = vocabulary.matrix(&examples.iter().map(|e| &e.observation).collect::<Vec<_>>());
    let y: Vec<_> = examples.iter().map(|example| example.label).collect();
    let entries: Vec<_> = examples.iter().map(|example| &corpus.entries[example.entry]).collect();
    match format {
        Format::Arff => {
            let relation = format!("{}-{}", vocabulary.task(), vocabulary.settings().set);
            let groups: Vec<_> = entries.iter().map(|entry| entry.group.as_str()).collect();
            files::write_with(path, |file| arff::write(file, &relation, names, &x, &y, &groups))?;
        }
        Format::Libsvm => files::write_with(path, |file| libsvm::write(file, &x, &y))?,
        Format::Parquet => parquet::write(path, &entries, names, &x)?,
    }
    let (rows, features) = (counted(y.len(), "row"), counted(names.len(), "feature"));
    terminal::print(format!("{}: {rows}, {features}\n", path.display()))
}
