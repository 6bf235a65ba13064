//! What changed since the last visit, and how each site is: `sites.csv` and a part of the report.

use garimpo_crawl::Overview;
use garimpo_crawl::history::{Change, ChangeKind, Condition, Health};
use garimpo_fields::Fields;
use serde_json::Value;

use super::{Document, Table};

/// Of each kind; `changes.jsonl` has them all.
const CHANGES_SHOWN: usize = 20;
const ALARMS_SHOWN: usize = 30;

/// The rows of `sites.csv`.
pub fn sites_table(overview: &Overview) -> Table {
    let sites = || overview.sites.iter();
    let mut table = counts_table(sites())
        .counts("entities_before", sites().map(|site| site.entities_before))
        .counts("requests", sites().map(|site| site.requests))
        .counts("not_modified", sites().map(|site| site.not_modified))
        .counts("bytes", sites().map(|site| site.bytes))
        .text("stopped", sites().map(|site| site.stopped))
        .text("last_seen", sites().map(|site| text_of(site.last_seen)))
        .text("alarm", sites().map(|site| text_of(site.alarm.as_ref())));
    for (at, name) in Fields::NAMES.iter().enumerate() {
        let share = |site: &Health| site.filled[at] as f64 / site.entities as f64;
        let shares = sites().map(|site| (site.entities > 0).then(|| share(site)));
        table = table.numbers(&format!("filled_{name}"), 3, shares);
    }
    table.text("coverage", sites().map(|site| site.coverage))
}

fn counts_table<'a>(sites: impl Iterator<Item = &'a Health> + Clone) -> Table {
    let sites = || sites.clone();
    Table::new()
        .text("site", sites().map(|site| &site.site))
        .text("state", sites().map(|site| site.condition))
        .counts("entities", sites().map(|site| site.entities))
        .counts("new", sites().map(|site| site.new))
        .counts("changed", sites().map(|site| site.changed))
        .counts("gone", sites().map(|site| site.gone))
        .counts("unconfirmed", sites().map(|site| site.unconfirmed))
        .counts("rejudged", sites().map(|site| site.rejudged))
}

/// The visit in one line.
pub fn headline(overview: &Overview) -> String {
    let sum = |count: fn(&Health) -> usize| overview.sites.iter().map(count).sum::<usize>();
    format!(
        "Visit {}: {} new, {} changed, {} gone; {} entities in all. {} of {} requests were answered \
         \"not modified\".",
        overview.visit.number,
        sum(|site| site.new),
        sum(|site| site.changed),
        sum(|site| site.gone),
        sum(|site| site.entities),
        sum(|site| site.not_modified),
        sum(|site| site.requests),
    )
}

/// A line for each site that `--check` fails on.
pub fn alarms(overview: &Overview) -> Vec<String> {
    let line = |site: &Health| Some(format!("{}: {}", site.site, site.alarm.as_ref()?));
    overview.sites.iter().filter_map(line).collect()
}

/// What the counts of changes leave out.
pub fn caveats(overview: &Overview) -> Vec<String> {
    let sites = || overview.sites.iter();
    let is_cut = |site: &&Health| site.condition == Condition::Unfinished && site.unconfirmed > 0;
    let mut caveats = Vec::new();
    if let cut @ 1.. = sites().filter(is_cut).count() {
        caveats.push(format!(
            "Sites that stopped before all their entities were asked for: {cut}. Nothing on them is \
             gone until a visit gets that far; raise the limit that `sites.csv` names."
        ));
    }
    if let rejudged @ 1.. = sites().map(|site| site.rejudged).sum::<usize>() {
        caveats.push(format!(
            "Entities that came or went by a new model or a label: {rejudged}. The sites did not \
             change there, so `changes.jsonl` leaves them out; load `entities.jsonl` whole."
        ));
    }
    caveats.extend(sites().flat_map(|site| site.untaught.iter().cloned()));
    for site in sites().filter(|_| overview.visit.number == 1) {
        caveats.extend(gaps_line(&site.site, &site.gaps, site.entities));
    }
    caveats
}

/// How to fill the columns that most of a site's entities lack.
pub fn gaps_line(site: &str, gaps: &[(&str, usize)], entities: usize) -> Option<String> {
    let lacks = Vec::from_iter(gaps.iter().map(|(name, lacking)| format!("`{name}` on {lacking}")));
    Some(format!(
        "{site}: of {entities} entities, these columns are empty: {}. If the pages show them, teach them with \
         --examples FILE: a CSV with the header `url,{}`, and one page's URL and value in a row",
        lacks.join(", "),
        gaps.first()?.0
    ))
}

pub fn add_changes(document: &mut Document, overview: &Overview) {
    let of_kind = |kind| overview.changes.iter().filter(move |change| change.kind == kind);
    let alarms = alarms(overview);
    let counts = ChangeKind::ALL.iter().map(|&kind| (of_kind(kind).count(), kind.name()));
    let figures = counts.chain([(alarms.len(), "sites that need a look")]);
    document.heading("Since the last visit");
    document.highlights(&Vec::from_iter(figures.map(|(n, what)| (n.to_string(), what.to_owned()))));
    document.paragraph(headline(overview));
    for warning in alarms.iter().take(ALARMS_SHOWN).chain(&caveats(overview)) {
        document.warning(warning);
    }
    let shown = || ChangeKind::ALL.iter().flat_map(|&kind| of_kind(kind).take(CHANGES_SHOWN));
    if shown().next().is_some() {
        let table = Table::new()
            .text("change", shown().map(|change| change.kind))
            .text("title", shown().map(|change| text_of(change.title.as_ref())))
            .text("detail", shown().map(detail))
            .text("url", shown().map(|change| &change.url));
        let note = format!("Up to {CHANGES_SHOWN} changes of each kind; `changes.jsonl` has all.");
        document.paragraph(note).table("changes", &table);
    }
    let mut sites = Vec::from_iter(&overview.sites);
    sites.sort_by_key(|site| site.alarm.is_none());
    document.subheading("Sites").table("visit", &counts_table(sites.into_iter()));
}

fn detail(change: &Change) -> String {
    let shown = |value: &Value| match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    };
    let fields = change.fields.iter();
    let parts = match change.kind {
        ChangeKind::Gone => return text_of(change.reason),
        ChangeKind::New => {
            let price = fields.filter(|(name, _)| ["price", "currency"].contains(&name.as_str()));
            return Vec::from_iter(price.map(|(_, price)| shown(&price["new"]))).join(" ");
        }
        _ => fields.map(|(name, pair)| {
            format!("{name} {} → {}", shown(&pair["old"]), shown(&pair["new"]))
        }),
    };
    Vec::from_iter(parts).join("; ")
}

fn text_of(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
