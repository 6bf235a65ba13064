use garimpo_base::counted;

use super::flags::CorpusArgs;
use super::meter::watch;
use super::terminal;
use crate::models::DEFAULT_MODEL;
use crate::{Model, PredictOptions, Prediction, Reason, Result, Score, Task};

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
    let options =
        PredictOptions { task: args.task, reasons: if args.explain { REASONS } else { 0 } };
    let predictions = watch(model.predict(&args.corpus.open_unlabelled()?, &options))?;
    let unscored = predictions.iter().filter_map(|prediction| prediction.score.as_ref().err());
    let unscored = Vec::from_iter(unscored.map(String::as_str));
    if !unscored.is_empty() {
        let count = counted(unscored.len(), "row");
        terminal::warn(format_args!("no score for {count}:\n  {}", unscored.join("\n  ")));
    }
    let header = ["path", "probability", "label", "class", "reasons"].map(String::from);
    let is_shown = [true, true, true, !model.classes(args.task).is_empty(), args.explain];
    let shown = |row: [String; 5]| {
        row.into_iter().zip(is_shown).filter_map(|(cell, is)| is.then_some(cell))
    };
    let rows = std::iter::once(header).chain(predictions.iter().map(cells));
    terminal::print(to_csv(&Vec::from_iter(rows.map(|row| shown(row).collect()))))
}

fn cells(prediction: &Prediction) -> [String; 5] {
    let shown = |score: &Score| {
        (format!("{:.6}", score.probability), u8::from(score.is_entity).to_string())
    };
    let (probability, label) = prediction.score.as_ref().map(shown).unwrap_or_default();
    let reasons = Vec::from_iter(prediction.reasons.iter().map(describe));
    [
        prediction.name.clone(),
        probability,
        label,
        prediction.class.clone().unwrap_or_default(),
        reasons.join("; "),
    ]
}

fn describe(Reason { feature, value, log_odds }: &Reason) -> String {
    let value =
        value.map_or("unknown".into(), |value| ((value * 100.0).round() / 100.0).to_string());
    format!("{feature}={value} ({log_odds:+.2})")
}

fn to_csv(rows: &[Vec<String>]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).expect("rows of one length");
    String::from_utf8(writer.into_inner().expect("memory takes any bytes")).expect("text went in")
}
