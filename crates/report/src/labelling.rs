//! The report on labelling: F1 against the number of labels.

use garimpo_learn::eval::labelling::{Chooser, Curves, Figures};
use serde_json::Value;

use super::{Document, Estimate, Lines, Table, settings_line};

fn name(chooser: Chooser) -> &'static str {
    match chooser {
        Chooser::Active => "teacher",
        Chooser::Random => "random",
    }
}

fn f1(figures: Figures) -> Estimate {
    Estimate { value: figures.f1, interval: figures.f1_deviation.map(|_| figures.f1_range) }
}

/// Each pool at the last number of labels.
pub fn table(pools: &[Curves], labels: &[usize]) -> Table {
    let last = labels.len() - 1;
    let mut table = Table::new()
        .text("pool", pools.iter().map(|pool| &pool.name))
        .numbers("pages", 0, pools.iter().map(|pool| pool.size()[0]))
        .numbers("entities", 0, pools.iter().map(|pool| pool.size()[1]));
    for chooser in Chooser::ALL {
        let heading = format!("{}, {} labels", name(chooser), labels[last]);
        table = table.estimates(&heading, pools.iter().map(|pool| f1(pool.at(last, chooser))));
    }
    table.estimates("all labelled", pools.iter().map(|pool| f1(pool.whole())))
}

/// `settings` is an object, whose `pools` is a list of objects.
pub fn write(document: &mut Document, pools: &[Curves], labels: &[usize], settings: &Value) {
    document
        .heading("Labelling")
        .paragraph(
            "Known labels stand in for the person. `teacher` is the active learning of `toolkit review`: it starts with \
             no model, no label and no hint, and picks pages of the pool; `random` draws them. \
             Each figure is the F1, on sites outside the \
             pool, of the detector that `toolkit train` makes from those labels, and 0 while they are of one class. \
             It is the mean over the seeds, each with its folds pooled; brackets hold the worst seed and the best.",
        )
        .table("labelling", &table(pools, labels));

    let mut starts = Table::new().text("pool", pools.iter().map(|pool| &pool.name));
    for chooser in Chooser::ALL {
        let counts = || pools.iter().map(|pool| pool.until_both_classes(chooser));
        starts = starts
            .numbers(&format!("{}, mean", name(chooser)), 1, counts().map(|n| Some(n?.0)))
            .counts(&format!("{}, most", name(chooser)), counts().map(|n| Some(n?.1)));
    }
    document
        .paragraph(
            "Labels until both classes were seen, with a dash if some sitting never saw both:",
        )
        .table("labelling starts", &starts);

    pools.iter().for_each(|pool| write_curves(document, pool, labels));
    let records = settings["pools"].as_array().into_iter().flatten();
    let lines = [settings].into_iter().chain(records).map(|item| settings_line(item, &["pools"]));
    document.heading("Labelling settings").code(&lines.collect::<Vec<_>>().join("\n"));
}

fn write_curves(document: &mut Document, pool: &Curves, labels: &[usize]) {
    let mut plot = Lines::new(&format!("{}: F1 on unseen sites", pool.name), "labels", "F1")
        .reference("all labelled", pool.whole().f1);
    let mut table = Table::new().counts("labels", labels.iter().copied());
    let mut lowest = pool.whole().f1;
    for chooser in Chooser::ALL {
        let curve: Vec<_> = (0..labels.len()).map(|step| pool.at(step, chooser)).collect();
        lowest = curve.iter().map(|point| point.f1).fold(lowest, f64::min);
        let points = labels.iter().zip(&curve).map(|(count, point)| (*count as f64, point.f1));
        plot = plot.series(name(chooser), points);
        table = table.estimates(name(chooser), curve.iter().cloned().map(f1)).numbers(
            &format!("{} SD", name(chooser)),
            3,
            curve.iter().map(|point| point.f1_deviation),
        );
    }
    let plot = plot.y_range((lowest * 10.0).floor().min(9.0) / 10.0..1.0);
    let name = format!("labelling {}", pool.name);
    document.heading(&pool.name).plot(&name, plot.svg()).table(&name, &table);
}
