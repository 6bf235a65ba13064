//! The report of a crawl, and its `summary.json`.

mod comparison;
mod entities;
mod requests;
mod warnings;

use std::path::{Path, PathBuf};

use garimpo_base::{Result, files};
use garimpo_crawl::measures::Comparison;
use garimpo_crawl::{Crawl, EntitySink, Overview, Sources, write_files};
use serde_json::{Value, json};

use self::entities::Entities;
use crate::{Document, Table, audit, changes, coverage};

pub use comparison::{add_comparison, runs_table, sites_table};
pub use warnings::warnings;

/// A crawl whose files have been written.
pub struct Published {
    pub comparison: Comparison,
    pub overview: Overview,
    /// The path of `report.html`.
    pub report: PathBuf,
}

/// Writes all the files of a crawl for entities, from its store alone.
pub fn publish(crawl: &Crawl, each_entity: EntitySink) -> Result<Published> {
    let (folder, sources) = (crawl.store.folder(), Sources::of(&crawl.store)?);
    let (mut comparison, model) = (Comparison::of(crawl, &sources)?, &sources.model);
    let mut entities = Entities::default();
    let mut overview = write_files(crawl, &mut |site, entity| {
        entities.add(site, entity);
        each_entity(site, entity);
    })?;
    add_what_history_shows(&mut comparison, &mut overview, folder);
    let audit = audit::Section::of(crawl)?;
    files::write(&folder.join("sites.csv"), changes::sites_table(&overview).csv())?;
    for index in 0..crawl.runs.len() {
        // The crawl's own summary holds the compared runs too.
        let runs = if index == 0 { 0..crawl.runs.len() } else { index..index + 1 };
        let summary = json!({
            "version": 1,
            "toolkit": env!("CARGO_PKG_VERSION"),
            "model": model,
            "visit": overview.visit.number,
            "labels": if comparison.has_truth { "truth" } else { "detector" },
            "audit": if index == 0 { audit.summary() } else { Value::Null },
            "runs": crawl.runs[runs.clone()],
            "totals": runs.clone().map(|run| comparison.pooled(run)).collect::<Vec<_>>(),
            "sites": comparison.sites.iter().flat_map(|site| &site[runs.clone()]).collect::<Vec<_>>(),
        });
        files::write_json(&crawl.folder_of(index).join("summary.json"), &summary)?;
    }

    let mut document = Document::new("Crawl report");
    coverage::add_findings(&mut document, &comparison, &overview, &warnings::problems(&comparison));
    entities.add_to(&mut document);
    if overview.visit.number > 1 {
        changes::add_changes(&mut document, &overview);
    }
    audit.add_to(&mut document);
    requests::add_requests(&mut document, &comparison);
    add_settings(&mut document, crawl, model);
    document.heading(if crawl.runs.len() > 1 { "Strategies compared" } else { "Efficiency" });
    add_comparison(&mut document, &comparison);
    let report = document.write(folder)?;
    tracing::info!(report = %report.display(), "files written");
    Ok(Published { comparison, overview, report })
}

/// A run's summary knows only its own visit.
fn add_what_history_shows(comparison: &mut Comparison, overview: &mut Overview, folder: &Path) {
    // With --refresh, the same command would begin another visit and replace this one's changes.
    let retry = format!("run `toolkit crawl --out {}`, without --refresh,", folder.display());
    let advise = |message: &mut String| {
        let again = ["run the same command", "crawl again with --refresh"];
        *message = again.iter().fold(message.clone(), |text, again| text.replace(again, &retry));
        *message = message.replace(",,", ",").trim_end_matches(',').to_owned();
    };
    for (runs, health) in comparison.sites.iter_mut().zip(&mut overview.sites) {
        let summary = &mut runs[0].summary;
        summary.losses = Default::default();
        summary.doubts.extend(health.doubt.clone());
        if summary.coverage != health.coverage {
            (summary.coverage, summary.evidence) = (health.coverage, None);
            summary.estimated_missing_range.1 = None;
        }
        let doubts = summary.doubts.iter_mut().filter(|doubt| doubt.kind != "interrupted");
        let messages = doubts.map(|doubt| &mut doubt.message).chain(&mut health.alarm);
        messages.filter(|_| overview.visit.is_refresh).for_each(advise);
    }
}

fn add_settings(document: &mut Document, crawl: &Crawl, model: &str) {
    document.heading("Settings");
    document.paragraph(format!(
        "Model `{model}`; toolkit {}. The strategy chooses the next link, and the detector says which \
         pages are entities. Guards skip crawler traps. With changing focus, only links on entity \
         pages are followed once entities stop coming.",
        env!("CARGO_PKG_VERSION")
    ));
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
    document.table("settings", &settings);
}
