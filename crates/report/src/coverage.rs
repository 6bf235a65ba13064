//! Whether each site's table is complete, in the report and in the terminal.

use std::collections::BTreeMap;

use garimpo_crawl::measures::{Comparison, Measures};
use garimpo_crawl::{Coverage, Doubt, SiteSummary};

use crate::{Document, Table};

pub(crate) const SITES_IN_DETAIL: usize = 30;
const PATTERNS_IN_DETAIL: usize = 5;
const DOUBTS_IN_DETAIL: usize = 200;

/// Reaching a limit that the user set is no warning.
pub(crate) fn is_warning(doubt: &Doubt) -> bool {
    !matches!(&*doubt.kind, "limit" | "interrupted")
}

pub(crate) fn doubt_line(site: &str, doubt: &Doubt) -> String {
    match doubt.message.strip_prefix("it ").filter(|_| doubt.kind == "unreachable") {
        Some(rest) => format!("{site} {rest}"),
        None => format!("{site}: {} (see {})", doubt.message, doubt.url),
    }
}

/// Such as `about 40 (30 to 55)`.
fn missing(site: &SiteSummary) -> String {
    match (site.estimated_missing, site.estimated_missing_range) {
        (0, (_, Some(0))) => "none".to_owned(),
        (0, (_, None)) => "not known".to_owned(),
        (likely, (least, Some(most))) => format!("about {likely} ({least} to {most})"),
        (likely, (least, None)) => format!("about {likely} ({least} or more)"),
    }
}

/// The coverage of all sites, in one line.
pub fn headline(comparison: &Comparison) -> String {
    let sites = Vec::from_iter(comparison.of_run(0).map(|site| &site.summary));
    if let [site] = sites[..] {
        let stop = site
            .doubts
            .iter()
            .find(|doubt| !is_warning(doubt))
            .map(|doubt| format!("; {}", doubt.message));
        return match &site.evidence {
            Some(evidence) => format!("coverage: {}, as {evidence}", site.coverage),
            None => format!(
                "coverage: {}; missing entities: {}{}",
                site.coverage,
                missing(site),
                stop.unwrap_or_default()
            ),
        };
    }
    let count = |coverage: &Coverage| {
        format!("{} {coverage}", sites.iter().filter(|site| site.coverage == *coverage).count())
    };
    format!(
        "coverage of {} sites: {}",
        sites.len(),
        Vec::from_iter(Coverage::ALL.iter().map(count)).join(", ")
    )
}

pub(crate) fn add_coverage(document: &mut Document, comparison: &Comparison) {
    let sites = || comparison.of_run(0).map(|Measures { summary, .. }| summary);
    document.heading("Did I get everything?").paragraph(
        "`complete` means that something on the site vouches for the table, and nothing casts doubt on it. \
         `partial` means that entities are missing, and `unknown` that there is no evidence either way.",
    );
    let table = Table::new()
        .text("site", sites().map(|site| &site.site))
        .text("coverage", sites().map(|site| site.coverage))
        .counts("entities", sites().map(|site| site.entities))
        .text("missing", sites().map(missing))
        .text("evidence", sites().map(|site| site.evidence.as_deref().unwrap_or_default()));
    document.table("completeness", &table);
    let doubts =
        sites().flat_map(|site| site.doubts.iter().map(|doubt| doubt_line(&site.site, doubt)));
    for line in doubts.clone().take(DOUBTS_IN_DETAIL) {
        document.warning(line);
    }
    if let more @ 1.. = doubts.count().saturating_sub(DOUBTS_IN_DETAIL) {
        document.paragraph(format!("`summary.json` has {more} more doubts."));
    }
}

pub(crate) fn add_patterns(document: &mut Document, comparison: &Comparison) {
    let sites = || comparison.of_run(0).map(|Measures { summary, .. }| summary);
    let listed = |counts: &BTreeMap<String, usize>| {
        counts
            .iter()
            .map(|(reason, count)| format!("{reason} {count}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    document.heading("Links");
    let table = Table::new()
        .text("site", sites().map(|site| &site.site))
        .text("stopped", sites().map(|site| site.stopped))
        .counts("entities", sites().map(|site| site.entities))
        .counts("missing (estimate)", sites().map(|site| site.estimated_missing))
        .counts("unvisited links", sites().map(|site| site.unvisited))
        .text("links dropped", sites().map(|site| listed(&site.drops)))
        .text("failures", sites().map(|site| listed(&site.failures)));
    document.table("coverage", &table).subheading("URL patterns").paragraph(format!(
        "The {PATTERNS_IN_DETAIL} richest patterns of up to {SITES_IN_DETAIL} sites; `summary.json` has more. \
         `revealed` counts the entities that a page of the pattern was the first to link to."
    ));
    let rows = || {
        sites().take(SITES_IN_DETAIL).flat_map(|site| {
            site.patterns.iter().take(PATTERNS_IN_DETAIL).map(move |pattern| (site, pattern))
        })
    };
    let table = Table::new()
        .text("site", rows().map(|(site, _)| &site.site))
        .text("pattern", rows().map(|(_, pattern)| &pattern.pattern))
        .counts("requested", rows().map(|(_, pattern)| pattern.requested))
        .counts("entities", rows().map(|(_, pattern)| pattern.entities))
        .counts("revealed", rows().map(|(_, pattern)| pattern.revealed))
        .counts("unvisited", rows().map(|(_, pattern)| pattern.unvisited));
    document.table("patterns", &table);
}
