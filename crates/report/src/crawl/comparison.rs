//! How soon each strategy found the entities.

use garimpo_crawl::measures::Comparison;

use crate::{Document, Lines, Svg, Table};

const CURVE_POINTS: usize = 200;

/// A row for each run, over all sites.
pub fn runs_table(comparison: &Comparison) -> Table {
    let pooled: Vec<_> = (0..comparison.runs.len()).map(|run| comparison.pooled(run)).collect();
    let table = Table::new()
        .text("strategy", (0..pooled.len()).map(|run| label(comparison, run)))
        .counts("to 50%", pooled.iter().map(|run| run.requests_to_50))
        .counts("to 90%", pooled.iter().map(|run| run.requests_to_90))
        .counts("requests", pooled.iter().map(|run| run.requests))
        .counts("entities", pooled.iter().map(|run| run.entities))
        .numbers("harvest", 3, pooled.iter().map(|run| run.harvest_ratio));
    if !comparison.has_truth {
        return table;
    }
    table.numbers("precision", 3, pooled.iter().map(|run| run.precision)).numbers(
        "recall",
        3,
        pooled.iter().map(|run| run.recall),
    )
}

/// A row for each site and run.
pub fn sites_table(comparison: &Comparison) -> Table {
    let rows = || comparison.sites.iter().flatten();
    let labels =
        comparison.sites.iter().flat_map(|runs| (0..runs.len()).map(|run| label(comparison, run)));
    let mut table = Table::new()
        .text("site", rows().map(|row| &row.summary.site))
        .text("strategy", labels)
        .counts("to 50%", rows().map(|row| row.requests_to_50))
        .counts("to 90%", rows().map(|row| row.requests_to_90))
        .counts("requests", rows().map(|row| row.summary.requests))
        .counts("entities", rows().map(|row| row.summary.entities))
        .numbers("harvest", 3, rows().map(|row| row.summary.harvest_ratio));
    if comparison.has_truth {
        table = table
            .counts("true", rows().map(|row| row.entities_to_find))
            .numbers("precision", 3, rows().map(|row| row.by_truth.as_ref()?.precision))
            .numbers("recall", 3, rows().map(|row| row.by_truth.as_ref()?.recall));
    }
    table
        .text("stopped", rows().map(|row| row.summary.stopped))
        .text("coverage", rows().map(|row| row.summary.coverage))
}

/// The headline, the curves, and the tables by budget and by site.
pub fn add_comparison(document: &mut Document, comparison: &Comparison) {
    let runs = 0..comparison.runs.len();
    let reach = |run| {
        let requests = comparison
            .pooled(run)
            .requests_to_90
            .map_or("not reached".to_owned(), |n| n.to_string());
        (requests, format!("requests to 90% of the entities: {}", label(comparison, run)))
    };
    let found = (comparison.pooled(0).entities.to_string(), "entities reported".to_owned());
    document.highlights(
        &[found].into_iter().chain(runs.clone().take(3).map(reach)).collect::<Vec<_>>(),
    );
    document.paragraph(if comparison.has_truth {
        "Harvest and requests to 50% and 90% are by the true labels, with each entity counted once. \
         Precision and recall are the detector's."
    } else {
        "No true labels were given, so these figures rest on the detector's own classifications. \
         `--truth` measures against true labels."
    });
    document.paragraph(
        "Two crawls that exhaust a site end level, so compare how soon they get there. The requests to 50% \
         and 90% of each site's entities are summed over the sites; a dash means that a run fell short on one. \
         The harvest ratio is distinct entities for each request.",
    );
    document.table("strategies", &runs_table(comparison));

    document.subheading("Along the way");
    document.plot(
        "harvest",
        curves(comparison, "Harvest ratio", "entities per request", runs.clone(), |run, budget| {
            comparison.harvest_at(run, budget)
        })
        .svg(),
    );
    let found = |run, budget| comparison.at_budget(run, budget).1 as f64;
    document.plot(
        "entities",
        curves(comparison, "Entity pages collected", "distinct entities", runs.clone(), found)
            .svg(),
    );
    if let Some(plot) = ratio_plot(comparison) {
        document.plot("ratio", plot);
    }
    let longest = longest(comparison);
    let steps = [10, 25, 50, 100, 250, 500, 1_000, 2_500, 10_000, 100_000];
    let budgets: Vec<usize> =
        steps.into_iter().filter(|budget| *budget < longest).chain([longest]).collect();
    let mut table = Table::new().counts("requests to each site", budgets.iter().copied());
    for run in runs {
        table = table.numbers(
            &label(comparison, run),
            3,
            budgets.iter().map(|budget| comparison.harvest_at(run, *budget)),
        );
    }
    document.paragraph("Harvest ratio at equal budgets:").table("budgets", &table);
    document.subheading("By site").table("sites", &sites_table(comparison));
}

fn ratio_plot(comparison: &Comparison) -> Option<Svg> {
    let last = comparison.runs.len().checked_sub(1).filter(|last| *last > 0)?;
    let ratio =
        |run, budget| comparison.harvest_at(run, budget) / comparison.harvest_at(last, budget);
    let title = format!("Harvest ratio over that of {}", label(comparison, last));
    Some(curves(comparison, &title, "times", 0..last, ratio).reference("level", 1.0).svg())
}

fn curves(
    comparison: &Comparison,
    title: &str,
    unit: &str,
    runs: std::ops::Range<usize>,
    value: impl Fn(usize, usize) -> f64,
) -> Lines {
    let longest = longest(comparison);
    // Closer together early on, where the curves move most.
    let spread = |point: usize| {
        (longest as f64 * (point as f64 / CURVE_POINTS as f64).powi(2)).ceil() as usize
    };
    let mut budgets: Vec<usize> = (1..=CURVE_POINTS).map(spread).collect();
    budgets.dedup();
    runs.fold(Lines::new(title, "requests to each site", unit), |lines, run| {
        lines.series(
            &label(comparison, run),
            budgets.iter().map(|&budget| (budget as f64, value(run, budget))),
        )
    })
}

fn longest(comparison: &Comparison) -> usize {
    comparison.sites.iter().flatten().map(|site| site.summary.requests).max().unwrap_or(0)
}

fn label(comparison: &Comparison, run: usize) -> String {
    let run = &comparison.runs[run];
    if run.name == "baseline" { format!("{} (baseline)", run.strategy) } else { run.name.clone() }
}
