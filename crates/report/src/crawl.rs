//! The report of a crawl, and its `summary.json`.

use std::path::PathBuf;

use garimpo_base::{Result, files};
use garimpo_crawl::measures::Comparison;
use garimpo_crawl::{Crawl, EntitySink, Overview, SiteSummary, Sources, write_files};
use serde_json::json;

use super::{Document, Lines, Svg, Table, changes};
use crate::coverage::{SITES_IN_DETAIL, add_coverage, add_patterns, doubt_line, is_warning};

const CURVE_POINTS: usize = 200;

/// A crawl whose files have been written.
pub struct Published {
    pub comparison: Comparison,
    pub overview: Overview,
    /// The path of `report.html`.
    pub report: PathBuf,
}

/// Writes all the files of a crawl for entities, from its store alone.
pub fn publish(crawl: &Crawl, each_entity: EntitySink) -> Result<Published> {
    let sources = Sources::of(&crawl.store)?;
    let comparison = Comparison::of(crawl, &sources)?;
    let (report, overview) = write(crawl, &comparison, &sources.model, each_entity)?;
    tracing::info!(report = %report.display(), "files written");
    Ok(Published { comparison, overview, report })
}

fn write(
    crawl: &Crawl,
    comparison: &Comparison,
    model: &str,
    each_entity: EntitySink,
) -> Result<(PathBuf, Overview)> {
    let (overview, audit) = (write_files(crawl, each_entity)?, super::audit::Section::of(crawl)?);
    files::write(&crawl.store.folder().join("sites.csv"), changes::sites_table(&overview).csv())?;
    for index in 0..crawl.runs.len() {
        // The crawl's own summary holds the compared runs too.
        let runs = if index == 0 { 0..crawl.runs.len() } else { index..index + 1 };
        let summary = json!({
            "version": 1,
            "toolkit": env!("CARGO_PKG_VERSION"),
            "model": model,
            "visit": overview.visit.number,
            "labels": if comparison.has_truth { "truth" } else { "detector" },
            "audit": if index == 0 { audit.summary() } else { serde_json::Value::Null },
            "runs": crawl.runs[runs.clone()],
            "totals": runs.clone().map(|run| comparison.pooled(run)).collect::<Vec<_>>(),
            "sites": comparison.sites.iter().flat_map(|site| &site[runs.clone()]).collect::<Vec<_>>(),
        });
        files::write_json(&crawl.folder_of(index).join("summary.json"), &summary)?;
    }
    let mut document = Document::new("Crawl report");
    for warning in problems(comparison).iter().take(SITES_IN_DETAIL) {
        document.warning(warning);
    }
    if overview.visit.number > 1 {
        changes::add_changes(&mut document, &overview);
    }
    add_coverage(&mut document, comparison);
    document.heading("The crawl");
    add_comparison(&mut document, comparison);
    audit.add_to(&mut document);
    add_patterns(&mut document, comparison);
    document.heading("Settings");
    document.paragraph(format!("Model `{model}`; toolkit {}.", env!("CARGO_PKG_VERSION")));
    let runs = || crawl.runs.iter();
    let switch = |is_on: bool| if is_on { "on" } else { "off" };
    let settings = Table::new()
        .text("run", runs().map(|run| &run.name))
        .text("strategy", runs().map(|run| run.strategy))
        .text("detector", runs().map(|run| run.detector))
        .text("changing focus", runs().map(|run| switch(run.changing_focus)))
        .text("guards", runs().map(|run| switch(run.guards)))
        .text("sitemaps", runs().map(|run| switch(run.sitemaps)))
        .text("seed", runs().map(|run| run.seed));
    Ok((document.table("settings", &settings).write(crawl.store.folder())?, overview))
}

/// What a user should know before trusting the crawl.
pub fn warnings(comparison: &Comparison) -> Vec<String> {
    let sites = comparison.of_run(0).map(|site| &site.summary);
    let doubts = sites.flat_map(|site| {
        site.doubts
            .iter()
            .filter(|doubt| is_warning(doubt))
            .map(|doubt| doubt_line(&site.site, doubt))
    });
    problems(comparison).into_iter().chain(doubts).collect()
}

/// The warnings that are no doubts.
fn problems(comparison: &Comparison) -> Vec<String> {
    let mut warnings = Vec::new();
    for SiteSummary { site, render_problem, .. } in comparison.of_run(0).map(|site| &site.summary) {
        warnings.extend(render_problem.iter().map(|problem| {
            format!("{site} has pages that were read without their scripts: {problem}")
        }));
    }
    let is_matched = comparison.sites.iter().flatten().any(|site| !site.found_at.is_empty());
    if comparison.has_truth && !is_matched {
        warnings.push(
            "no page that was fetched is in the truth file; check that its URLs are of these sites"
                .to_owned(),
        );
    }
    warnings
}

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
         and 90% of each site's entities are summed over the sites; a dash means that a run fell short on one.",
    );
    document.table("strategies", &runs_table(comparison));

    document.heading("Along the way");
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
    document.heading("By site").table("sites", &sites_table(comparison));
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
