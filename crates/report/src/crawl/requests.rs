//! What was requested, skipped and failed.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_crawl::in_words;
use garimpo_crawl::measures::{Comparison, Measures};

use crate::{Document, Table};

const SITES_IN_DETAIL: usize = 30;
const PATTERNS_IN_DETAIL: usize = 5;

pub fn add_requests(document: &mut Document, comparison: &Comparison) {
    let sites = || comparison.of_run(0).map(|Measures { summary, .. }| summary);
    let listed = |counts: &BTreeMap<String, usize>| {
        counts
            .iter()
            .map(|(reason, count)| format!("{reason} {count}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    document.heading("Links and requests");
    let table = Table::new()
        .text("site", sites().map(|site| &site.site))
        .text("stopped", sites().map(|site| site.stopped))
        .counts("entities", sites().map(|site| site.entities))
        .counts("missing (estimate)", sites().map(|site| site.estimated_missing))
        .counts("unvisited links", sites().map(|site| site.unvisited))
        .text("links dropped", sites().map(|site| listed(&site.drops)))
        .text("failures", sites().map(|site| listed(&site.failures)));
    let codes = BTreeSet::from_iter(sites().flat_map(|site| {
        site.drops
            .keys()
            .chain(site.failures.keys())
            .map(String::as_str)
            .chain([site.stopped.name()])
    }));
    document.table("coverage", &table);
    document.list(codes.iter().map(|code| format!("`{code}`: {}", in_words(code))));
    document.paragraph("`toolkit why DIR URL` says what became of any one link.");
    document.subheading("URL patterns").paragraph(format!(
        "The {PATTERNS_IN_DETAIL} richest patterns of up to {SITES_IN_DETAIL} sites; `summary.json` has more. \
         `*` stands for the part that varies. \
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
