//! What changed since the last visit, and how each site is: `sites.csv` and a part of the report.

use garimpo_crawl::history::{Change, ChangeKind, Condition, Health};
use garimpo_crawl::{Overview, Stop, in_words};
use garimpo_fields::Fields;
use serde_json::Value;

use super::{Document, Table};

/// Of each kind; `changes.jsonl` has them all.
const CHANGES_SHOWN: usize = 60;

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
    let state = match sum(|site| usize::from(site.condition != Condition::Finished)) {
        0 => String::new(),
        some => format!(" is unfinished on {some} of {} sites", overview.sites.len()),
    };
    format!(
        "Visit {}{state}: {} new, {} changed, {} gone; {} entities in all. {} of {} requests were answered \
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

/// What the counts of changes leave out.
pub fn caveats(overview: &Overview) -> Vec<String> {
    let sites = || overview.sites.iter();
    let is_cut = |site: &&Health| {
        let is_limited = site.condition == Condition::Unfinished && site.stopped != Stop::Exhausted;
        is_limited && !site.is_conclusive && site.unconfirmed > 0
    };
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
    let counts =
        ChangeKind::ALL.iter().map(|&kind| (of_kind(kind).count().to_string(), kind.to_string()));
    document.heading("Since the last visit").highlights(&Vec::from_iter(counts));
    document.paragraph(headline(overview));
    let shown = || ChangeKind::ALL.iter().flat_map(|&kind| of_kind(kind).take(CHANGES_SHOWN));
    if shown().next().is_some() {
        let title =
            |change: &Change| change.title.clone().unwrap_or_else(|| change.url.to_string());
        let table = Table::new()
            .text("change", shown().map(|change| change.kind))
            .text("title", shown().map(title))
            .linked(shown().map(|change| &change.url))
            .text("detail", shown().map(detail))
            .text("url", shown().map(|change| &change.url))
            .unshown()
            .text("date", shown().map(|change| format!("{:.10}", change.at.to_string())));
        if shown().count() < overview.changes.len() {
            document.paragraph(format!(
                "Up to {CHANGES_SHOWN} changes of each kind; `changes.jsonl` has all."
            ));
        }
        document.table("changes", &table);
    }
    let mut sites = Vec::from_iter(&overview.sites);
    sites.sort_by_key(|site| site.alarm.is_none());
    document.subheading("Sites").table("visit", &counts_table(sites.into_iter())).paragraph(
        "A site is `unfinished` if a limit or an outage cut its visit short, and `dead` if it showed \
         nothing. `unconfirmed` entities were not seen this time, and are kept. `rejudged` ones came or \
         went by a new model or a label.",
    );
}

fn detail(change: &Change) -> String {
    let in_currency = |sum: String, currency: Option<&str>| {
        format!("{sum} {}", currency.unwrap_or("")).trim_end().to_owned()
    };
    let price =
        change.price.map(|price| in_currency(price.to_string(), change.currency.as_deref()));
    let shown = |name: &str, side: &str| match &change.fields[name][side] {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        other => {
            let text =
                other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string());
            let then = change.fields.get("currency").and_then(|pair| pair[side].as_str());
            in_currency(
                text,
                then.or(change.currency.as_deref()).filter(|_| name.ends_with("price")),
            )
        }
    };
    let parts = match change.kind {
        ChangeKind::New => Vec::from_iter(price),
        ChangeKind::Gone => Vec::from_iter(
            change
                .reason
                .map(in_words)
                .into_iter()
                .chain(price.map(|price| format!("was {price}"))),
        ),
        _ => Vec::from_iter(change.fields.keys().map(|name| {
            format!("{} {} → {}", name.replace('_', " "), shown(name, "old"), shown(name, "new"))
        })),
    };
    parts.join("; ")
}

fn text_of(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
