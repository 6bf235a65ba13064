use garimpo_learn::eval::comparison::{Comparison, Figures, Measured};
use garimpo_learn::eval::findings::TaskFindings;

use super::estimates::{f1, macro_f1, precision, recall};
use super::names::label;
use crate::significance::Tested;
use crate::{Estimate, Table, settings_line};

fn with_names(table: Table, rows: &[&Measured]) -> Table {
    table
        .text("features", rows.iter().map(|row| &row.contender.features))
        .text("learner", rows.iter().map(|row| &row.contender.learner))
}

fn with_counts(table: Table, rows: &[&Measured]) -> Table {
    let counts = || rows.iter().map(|row| row.figures.counts);
    table
        .counts("TP", counts().map(|counts| counts.true_positives))
        .counts("FP", counts().map(|counts| counts.false_positives))
        .counts("FN", counts().map(|counts| counts.false_negatives))
        .counts("TN", counts().map(|counts| counts.true_negatives))
}

fn column(rows: &[&Measured], figure: fn(&Figures) -> Option<f64>) -> Vec<Option<f64>> {
    rows.iter().map(|row| figure(&row.figures)).collect()
}

/// Narrow enough for a terminal, with every step of a learning curve.
pub fn brief(task: &TaskFindings) -> Table {
    let learners =
        task.steps.iter().flat_map(|(sites, step)| step.learners.iter().map(|each| (*sites, each)));
    let baselines = task.last().baselines.iter().map(|each| (None, each));
    let (sites, rows): (Vec<_>, Vec<_>) = learners.chain(baselines).unzip();
    let table = if sites[0].is_some() {
        Table::new().counts("training sites", sites)
    } else {
        Table::new()
    };
    let table = with_names(table, &rows)
        .numbers("precision", 3, column(&rows, |figures| Some(figures.precision)))
        .numbers("recall", 3, column(&rows, |figures| Some(figures.recall)))
        .estimates("F1", rows.iter().copied().map(f1));
    if let Some(macros) = rows.iter().map(|row| macro_f1(row)).collect::<Option<Vec<_>>>() {
        return table.estimates("macro F1", macros);
    }
    let table = with_counts(table, &rows);
    if task.task != "arff" {
        return table;
    }
    // What Weka's users look for first.
    table.counts("correct", rows.iter().map(|row| row.figures.counts.correct())).numbers(
        "leaves",
        0,
        column(&rows, |figures| figures.mean_leaves),
    )
}

pub fn main(comparison: &Comparison) -> Table {
    let rows: Vec<_> = comparison.all().collect();
    let table = with_names(Table::new(), &rows)
        .estimates("precision", comparison.all().map(precision))
        .estimates("recall", comparison.all().map(recall))
        .estimates("F1", comparison.all().map(f1));
    with_counts(table, &rows)
}

pub fn paired(comparison: &Comparison) -> Table {
    let rows: Vec<_> = comparison.all().collect();
    let is_best = |row: &Measured| std::ptr::eq(row, comparison.best());
    let gap = |row: &Measured| Estimate {
        value: row.figures.f1_gap,
        interval: row.figures.f1_gap_interval.filter(|_| !is_best(row)),
    };
    let verdict = |row: &Measured| match row.figures.f1_gap_interval {
        _ if is_best(row) => "best",
        Some([_, high]) if high < 0.0 => "worse",
        Some([low, _]) if low > 0.0 => "better",
        _ => "unclear",
    };
    let mut table = with_names(Table::new(), &rows)
        .estimates("F1 gap", comparison.all().map(gap))
        .text("verdict", comparison.all().map(verdict));
    let columns = [
        ("F1 SD over repeats", column(&rows, |figures| figures.f1_deviation)),
        ("site F1", column(&rows, |figures| figures.site_mean_f1)),
        ("site accuracy", column(&rows, |figures| figures.site_mean_accuracy)),
        ("PR area", column(&rows, |figures| figures.pr_area)),
        ("ROC area", column(&rows, |figures| figures.roc_area)),
        ("Brier", column(&rows, |figures| Some(figures.brier))),
        ("ECE", column(&rows, |figures| Some(figures.calibration_error))),
    ];
    for (heading, cells) in
        columns.into_iter().filter(|(_, cells)| cells.iter().any(Option::is_some))
    {
        table = table.numbers(heading, 3, cells);
    }
    table
}

/// None if no learner has published figures.
pub fn published(comparison: &Comparison) -> Option<Table> {
    let rows: Vec<_> =
        comparison.learners.iter().filter(|row| row.contender.published.is_some()).collect();
    let theirs =
        |index: usize| rows.iter().map(move |row| row.contender.published.map(|all| all[index]));
    let table = with_names(Table::new(), &rows)
        .numbers("precision", 3, column(&rows, |figures| Some(figures.precision)))
        .numbers("recall", 3, column(&rows, |figures| Some(figures.recall)))
        .estimates("F1", rows.iter().copied().map(f1))
        .numbers("published precision", 3, theirs(0))
        .numbers("published recall", 3, theirs(1))
        .numbers("published F1", 3, theirs(2));
    (!rows.is_empty()).then_some(table)
}

pub fn tests(task: &TaskFindings) -> Vec<Tested<'_>> {
    let tests = task.pairs.iter().map(|pair| Tested {
        names: [&pair.a, &pair.b],
        gap: Estimate { value: pair.f1_gap, interval: pair.f1_gap_interval },
        p: pair.p,
        p_adjusted: pair.p_adjusted,
    });
    tests.collect()
}

/// What tuning chose in each fold; none if no learner was tuned.
pub fn choices(comparison: &Comparison) -> Option<Table> {
    let tuned =
        Vec::from_iter(comparison.learners.iter().filter(|own| !own.figures.chosen.is_empty()));
    let folds = &tuned.first()?.figures.chosen;
    let table = Table::new()
        .counts("repeat", folds.iter().map(|choice| choice.repeat))
        .counts("fold", folds.iter().map(|choice| choice.fold));
    Some(tuned.iter().fold(table, |table, own| {
        let options = own.figures.chosen.iter().map(|choice| choice.options.clone().into());
        table.text(&label(comparison, own), options.map(|options| settings_line(&options, &[])))
    }))
}
