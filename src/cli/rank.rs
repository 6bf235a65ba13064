use std::path::PathBuf;

use super::corpus::CorpusArgs;
use super::terminal;
use super::train::FeatureArgs;
use crate::corpus::{arff, counted, stats};
use crate::error::Result;
use crate::eval::ranking::{self, Ranked};
use crate::eval::rows::Rows;
use crate::features::{FeatureSet, Task};
use crate::model::Examples;
use crate::report::{self, Document};

/// The most bars that stay readable in one plot.
const MOST_BARS: usize = 60;

/// List the features by information gain, in the order that --top-features keeps
///
/// Given a train and test split, it reads the training side. CORPUS may also be an ARFF file.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit rank corpus
  toolkit rank corpus --task link --top 15 --out gain")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// page or link [default: page, unless the corpus has only URLs]
    #[arg(long)]
    task: Option<Task>,
    /// The feature set: classic, structural or rich
    #[arg(long, value_name = "SET", default_value_t = FeatureSet::Classic)]
    features: FeatureSet,
    #[command(flatten)]
    shaping: FeatureArgs,
    /// How many features to print and plot
    #[arg(long, value_name = "N", default_value_t = 30)]
    top: usize,
    /// A folder for a report with the plot, and the whole table as CSV
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

struct Ranking {
    features: Vec<Ranked>,
    /// What was ranked, as a sentence.
    about: String,
    warnings: Vec<String>,
}

impl Args {
    fn rank_arff(&self) -> Result<Ranking> {
        let rows = Rows::new(arff::read(&self.corpus.corpora, &self.corpus.options())?);
        let about = format!(
            "The class `{}` counts as entities. Digest: `{}`.",
            rows.arff.positive,
            rows.digest()
        );
        Ok(Ranking { features: rows.ranking(), about, warnings: rows.arff.warnings })
    }

    fn rank_corpus(&self) -> Result<Ranking> {
        let corpus = self.corpus.open()?.training_side();
        let has_pages = corpus.entries.iter().any(|entry| entry.path.is_some());
        let task = self.task.unwrap_or(if has_pages { Task::Page } else { Task::Link });
        let settings = self.shaping.features(self.features);
        let examples = Examples::read(&corpus, &[(task, settings)], &terminal::progress_bar())?;
        let training = Vec::from_iter(examples.of(task, &settings));
        let about = format!(
            "From {}, with `{}`. Corpus digest: `{}`.",
            counted(training.len(), &task.to_string()),
            report::settings_line(&serde_json::json!(settings), &[]),
            corpus.digest()
        );
        let mut warnings =
            Vec::from_iter(examples.unreadable.iter().map(|page| format!("left out {page}")));
        warnings.extend(stats::warnings(&corpus, &examples.facts, &[]));
        Ok(Ranking { features: ranking::of_examples(task, &training, &settings)?, about, warnings })
    }
}

pub fn run(args: Args) -> Result<()> {
    let is_arff = args.corpus.corpora.iter().any(|source| arff::is_arff(source));
    let Ranking { features, about, warnings } =
        if is_arff { args.rank_arff() } else { args.rank_corpus() }?;
    warnings.iter().for_each(terminal::warn);
    if let Some(out) = &args.out {
        let mut document = Document::new("Features by information gain");
        document.paragraph(about);
        for warning in &warnings {
            document.warning(warning);
        }
        report::ranking::plot(&mut document, "gain", &features, args.top.min(MOST_BARS));
        let page = document.table("gain", &report::ranking::table(&features)).write(out)?;
        terminal::note(format_args!("wrote {}", page.display()));
    }
    terminal::print(report::ranking::table(&features[..args.top.min(features.len())]).terminal())
}
