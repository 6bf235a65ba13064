//! A closer look at one task: curves, mistakes and features.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use garimpo_learn::eval::comparison::{Cases, Comparison, Measured};
use garimpo_learn::eval::findings::TaskFindings;
use garimpo_learn::eval::metrics::{Curve, calibration};
use garimpo_learn::eval::outside::OUTSIDE;

use super::names::{full_name, label};
use crate::{Boxes, Document, Lines, Table, ranking};

const MOST_CURVES: usize = 8;
const MOST_CALIBRATIONS: usize = 3;
const FEWEST_IN_A_BIN: usize = 5;
const MOST_MISTAKES: usize = 10;
const MOST_FEATURES: usize = 20;

pub fn write(document: &mut Document, name: &str, cases: &Cases, task: &TaskFindings) {
    curves(document, name, task.last());
    worst_sites(document, name, cases, task.last().best());
    confident_mistakes(document, name, cases, task.last().best());
    if !task.ranking.is_empty() || !task.structure.is_empty() {
        document.subheading("Features");
    }
    if !task.ranking.is_empty() {
        let set = &task.last().learners[0].contender.features;
        document.paragraph(format!(
            "The gain of the {set} features only describes the data: each fold ranks its own."
        ));
        ranking::plot(document, &format!("{name} gain"), &task.ranking, MOST_FEATURES);
    }
    if !task.structure.is_empty() {
        let boxes = task.structure.iter().fold(
            Boxes::new("Structural features by class, without outliers"),
            |boxes, each| {
                let classes =
                    [("entities", each.entities.clone()), ("others", each.others.clone())];
                boxes.panel(&each.name.replace('_', " "), classes)
            },
        );
        document.plot(&format!("{name} structure"), boxes.svg());
    }
}

fn curves(document: &mut Document, name: &str, comparison: &Comparison) {
    let mut ranked: Vec<_> = comparison.learners.iter().collect();
    // The user's own methods are never cut.
    ranked.sort_by(|a, b| b.figures.f1.total_cmp(&a.figures.f1));
    ranked.sort_by_key(|each| each.contender.features != OUTSIDE);
    let square = |title, x, y| Lines::new(title, x, y).x_range(0.0..1.0).y_range(0.0..1.0);
    let calibration_title = format!("Calibration, in bins of {FEWEST_IN_A_BIN} answers or more");
    let counts = comparison.best().figures.counts;
    let mut precision_recall = square("Precision against recall", "recall", "precision")
        .reference("all-positive", counts.entities() as f64 / counts.total() as f64);
    let mut roc = square("ROC curves", "false positive rate", "recall").diagonal("chance");
    let mut reliability =
        square(&calibration_title, "mean probability in a bin", "share of entities")
            .diagonal("perfect");
    for (place, learner) in ranked.into_iter().take(MOST_CURVES).enumerate() {
        let answers = &learner.contender.answers;
        let Some(curve) = Curve::of(answers) else { return };
        let label = label(comparison, learner);
        precision_recall = precision_recall.series(&label, curve.precision_recall());
        roc = roc.series(&label, curve.roc());
        if place < MOST_CALIBRATIONS {
            let bins = calibration(answers)
                .into_iter()
                .filter(|bin| bin.answers >= FEWEST_IN_A_BIN)
                .map(|bin| (bin.mean_probability, bin.entity_share));
            reliability = reliability.series(&label, bins);
        }
    }
    document
        .subheading("Curves")
        .plot(&format!("{name} precision recall"), precision_recall.svg())
        .plot(&format!("{name} roc"), roc.svg())
        .plot(&format!("{name} calibration"), reliability.svg());
}

fn worst_sites(document: &mut Document, name: &str, cases: &Cases, best: &Measured) {
    let sites = cases.site_names.iter().zip(cases.by_site(&best.contender.answers));
    let mut sites: Vec<_> = sites.filter(|(_, counts)| counts.mistakes() > 0).collect();
    sites.sort_by_key(|(_, counts)| (Reverse(counts.mistakes()), counts.total()));
    sites.truncate(MOST_MISTAKES);
    if sites.is_empty() {
        return;
    }
    let counts = || sites.iter().map(|(_, counts)| counts);
    let table = Table::new()
        .text("site", sites.iter().map(|(site, _)| site))
        .counts("tested", counts().map(|counts| counts.total()))
        .counts("entities", counts().map(|counts| counts.entities()))
        .counts("FP", counts().map(|counts| counts.false_positives))
        .counts("FN", counts().map(|counts| counts.false_negatives))
        .numbers("accuracy", 3, counts().map(|counts| counts.accuracy()));
    document.subheading(&format!("The worst sites of {}", full_name(best)));
    document.table(&format!("{name} worst sites"), &table);
}

fn confident_mistakes(document: &mut Document, name: &str, cases: &Cases, best: &Measured) {
    let mut mistakes: Vec<_> =
        best.contender.answers.iter().filter(|answer| answer.guess != answer.label).collect();
    mistakes.sort_by(|a, b| b.error().total_cmp(&a.error()));
    let mut seen = BTreeSet::new();
    mistakes.retain(|answer| seen.len() < MOST_MISTAKES && seen.insert(answer.case));
    if mistakes.is_empty() {
        return;
    }
    let table = Table::new()
        .text("case", mistakes.iter().map(|answer| &cases.names[answer.case]))
        .text("label", mistakes.iter().map(|answer| if answer.label { "entity" } else { "other" }))
        .numbers("probability", 3, mistakes.iter().map(|answer| answer.probability));
    document
        .subheading(&format!("The most confident mistakes of {}", full_name(best)))
        .paragraph("Check these labels first: a sure mistake is often a wrong label.")
        .table(&format!("{name} mistakes"), &table);
}
