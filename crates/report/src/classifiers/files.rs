//! Every prediction and every point of a curve, for plots and tests made elsewhere.

use std::path::Path;

use garimpo_base::{Result, files};
use garimpo_learn::eval::comparison::{Cases, Measured};
use garimpo_learn::eval::findings::Findings;
use garimpo_learn::eval::metrics::{Curve, calibration};

use crate::Table;

/// One classifier in one comparison.
#[derive(Clone, Copy)]
struct Source<'a> {
    run: &'a Findings,
    task: &'a str,
    training_sites: Option<usize>,
    measured: &'a Measured,
}

/// Writes `predictions.csv` and `curves.csv`.
pub fn write(folder: &Path, runs: &[Findings]) -> Result<()> {
    let mut sources = Vec::new();
    for (run, task) in runs.iter().flat_map(|run| run.tasks.iter().map(move |task| (run, task))) {
        for (sites, comparison) in &task.steps {
            let source =
                |measured| Source { run, task: &task.task, training_sites: *sites, measured };
            sources.extend(comparison.learners.iter().map(source));
        }
    }
    if sources.is_empty() {
        return Ok(());
    }
    files::write(&folder.join("predictions.csv"), predictions(&sources).exact_csv())?;
    files::write(&folder.join("curves.csv"), curves(&sources).exact_csv())
}

fn predictions(sources: &[Source]) -> Table {
    let rows = || {
        sources
            .iter()
            .flat_map(|own| own.measured.contender.answers.iter().map(move |answer| (own, answer)))
    };
    let class = |cases: &Cases, class: Option<&usize>, is_entity: bool| {
        let name = class.and_then(|class| cases.class_names.get(*class));
        name.cloned().unwrap_or_else(|| u8::from(is_entity).to_string())
    };
    let site = |cases: &'_ Cases, case: usize| {
        cases.sites.get(case).map(|&at| cases.site_names[at].clone())
    };
    let table = Table::new()
        .text("path", rows().map(|(own, answer)| &own.run.cases.paths[answer.case]))
        .text(
            "site",
            rows().map(|(own, answer)| site(&own.run.cases, answer.case).unwrap_or_default()),
        )
        .counts("fold", rows().map(|(_, answer)| answer.fold))
        .counts("repeat", rows().map(|(_, answer)| answer.repeat));
    let table = with_classifier(table, rows().map(|(own, _)| own))
        .text(
            "label",
            rows().map(|(Source { run, .. }, answer)| {
                class(&run.cases, run.cases.classes.get(answer.case), answer.label)
            }),
        )
        .numbers("probability", 6, rows().map(|(_, answer)| answer.probability))
        .text(
            "predicted",
            rows().map(|(own, answer)| class(&own.run.cases, Some(&answer.class), answer.guess)),
        );
    with_run(table, rows().map(|(own, _)| own))
}

fn curves(sources: &[Source]) -> Table {
    let mut points = Vec::new();
    for source in sources {
        let answers = &source.measured.contender.answers;
        let Some(curve) = Curve::of(answers) else { continue };
        let bins =
            calibration(answers).into_iter().map(|bin| (bin.mean_probability, bin.entity_share));
        let all = [
            ("precision-recall", curve.precision_recall()),
            ("roc", curve.roc()),
            ("calibration", bins.collect()),
        ];
        for (name, curve) in all {
            points.extend(curve.into_iter().map(|point| (source, name, point)));
        }
    }
    let table = with_classifier(Table::new(), points.iter().map(|point| point.0))
        .text("curve", points.iter().map(|point| point.1))
        .numbers("x", 6, points.iter().map(|(.., (x, _))| *x))
        .numbers("y", 6, points.iter().map(|(.., (_, y))| *y));
    with_run(table, points.iter().map(|point| point.0))
}

fn with_classifier<'a>(table: Table, rows: impl Iterator<Item = &'a Source<'a>> + Clone) -> Table {
    table
        .text("task", rows.clone().map(|own| own.task))
        .text("features", rows.clone().map(|own| &own.measured.contender.features))
        .text("learner", rows.map(|own| &own.measured.contender.learner))
}

/// The columns that only an experiment with several runs, or a learning curve, needs.
fn with_run<'a>(mut table: Table, rows: impl Iterator<Item = &'a Source<'a>> + Clone) -> Table {
    if rows.clone().any(|own| !own.run.name.is_empty()) {
        table = table.text("run", rows.clone().map(|own| &own.run.name));
    }
    if rows.clone().any(|own| own.training_sites.is_some()) {
        table = table.counts("training_sites", rows.map(|own| own.training_sites));
    }
    table
}
