use super::corpus::CorpusArgs;
use super::terminal;
use crate::corpus::{Entry, counted};
use crate::error::{Error, Result};
use crate::features::{Observation, Task};
use crate::model::{Classifier, DEFAULT_MODEL, Model, Reason, observe};

const REASONS: usize = 8;

/// Score pages with a model, and print `path,probability,label` as CSV
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit predict pages --model products
  toolkit predict corpus --model cars.model --explain")]
pub struct Args {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// A model file, or a bundled model: real-estate or products
    #[arg(long, default_value = DEFAULT_MODEL)]
    model: String,
    /// `page` scores saved pages; `link` scores URLs with their anchors
    #[arg(long, default_value_t = Task::Page)]
    task: Task,
    /// Add a column with the features that moved each score most, and by how much in log-odds
    #[arg(long)]
    explain: bool,
}

pub fn run(args: Args) -> Result<()> {
    let model = Model::open(&args.model)?;
    let classifier = model.require(args.task)?;
    let corpus = args.corpus.open_unlabelled()?;
    let score = |entry: &Entry, page: Option<&_>| {
        let seen = observe(args.task, classifier.features(), entry, page)?;
        Some(cells(classifier, &seen, args.explain))
    };
    let outcomes =
        corpus.read_pages(&terminal::progress_bar(), |entry, page| score(entry, Some(page)));

    let header = &["path", "probability", "label", "reasons"][..3 + usize::from(args.explain)];
    let mut rows = vec![header.iter().map(|name| name.to_string()).collect()];
    let mut unscored = Vec::new();
    for (entry, outcome) in corpus.entries.iter().zip(outcomes) {
        let scored = match outcome {
            Ok(cells) => cells.ok_or_else(|| format!("{}: has no URL", entry.name())),
            Err(unreadable) => score(entry, None).ok_or_else(|| unreadable.to_string()),
        };
        let mut row = vec![entry.name().to_owned()];
        match scored {
            Ok(cells) => row.extend(cells),
            Err(why) => unscored.push(why),
        }
        row.resize(header.len(), String::new());
        rows.push(row);
    }
    if let Some(first) = unscored.first() {
        if unscored.len() == corpus.entries.len() {
            return Err(Error::input(format!("nothing could be scored; {first}")));
        }
        let count = counted(unscored.len(), "row");
        terminal::warn(format_args!("no score for {count}:\n  {}", unscored.join("\n  ")));
    }
    terminal::print(to_csv(&rows))
}

fn cells(classifier: &Classifier, seen: &Observation, explain: bool) -> Vec<String> {
    let probability = classifier.probability(seen);
    let label = u8::from(probability >= classifier.threshold);
    let mut cells = vec![format!("{probability:.6}"), label.to_string()];
    if explain {
        let reasons: Vec<_> = classifier.explain(seen).take(REASONS).map(describe).collect();
        cells.push(reasons.join("; "));
    }
    cells
}

fn describe(Reason { feature, value, push }: Reason) -> String {
    let value =
        value.map_or("unknown".into(), |value| ((value * 100.0).round() / 100.0).to_string());
    format!("{feature}={value} ({push:+.2})")
}

fn to_csv(rows: &[Vec<String>]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).expect("rows of one length");
    String::from_utf8(writer.into_inner().expect("memory takes any bytes")).expect("text went in")
}
