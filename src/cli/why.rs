use std::path::PathBuf;

use garimpo_base::counted;
use garimpo_crawl::in_words;

use super::meter::watch;
use super::terminal;
use crate::{Attempt, Explanation, FieldOrigin, FieldSource, Result, why};

const LONGEST_VALUE: usize = 70;

/// Say what a crawl did with a URL, and why. It requests nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit why found https://agency.example/flat/7
  toolkit why found /flat/7")]
pub struct Args {
    /// The folder of a crawl
    #[arg(value_name = "DIR")]
    crawl: PathBuf,
    /// Any URL on one of its sites, or a path on the first
    url: String,
}

pub fn run(args: Args) -> Result<()> {
    let told = watch(why(&args.crawl, &args.url))?;
    let mut lines = vec![("url", told.url.clone()), ("found", found(&told))];
    lines.extend(told.attempts.iter().map(|attempt| ("requested", answer(attempt))));
    lines.extend(told.attempts.is_empty().then(|| ("requested", not_requested(&told))));
    lines.extend(told.score.map(|score| {
        let among = told
            .probability
            .map(|final_score| format!(", {final_score:.3} among the site's pages"));
        ("score", format!("{score:.3} alone{}", among.unwrap_or_default()))
    }));
    lines.extend(told.template.iter().map(|own| {
        let pages = counted(own.pages, "page");
        (
            "template",
            format!("number {}, with {pages}; {} taken for entity pages", own.number, own.entities),
        )
    }));
    lines.extend(told.score.map(|_| ("verdict", verdict(&told).to_owned())));
    lines.extend(told.copy_of.clone().map(|main| ("copy of", main)));
    lines.extend(told.entity.iter().map(|entity| {
        let standing = match (told.is_in_table, told.is_gone) {
            (true, _) => "in the table",
            (_, true) => "gone",
            _ => "left out by a model, a label or the scope",
        };
        ("entity", format!("{}, {standing}; last seen {}", entity.id, entity.last_seen))
    }));
    let fields = told.fields.iter().map(|field| (&*field.name, origin(field)));
    let line = |(name, text): (&str, String)| {
        format!("{name:<13} {text}").replace(char::is_control, " ") + "\n"
    };
    let (head, fields) =
        (String::from_iter(lines.into_iter().map(line)), String::from_iter(fields.map(line)));
    terminal::print(format_args!("{head}{}{fields}", if fields.is_empty() { "" } else { "\n" }))
}

fn found(told: &Explanation) -> String {
    match (&told.linked_from, told.depth) {
        (_, Some(0)) => "it is a start URL, or one redirects to it".to_owned(),
        (Some((page, anchor)), _) => format!("on {page}, by the link {anchor:?}"),
        _ if told.is_in_sitemap => "in the sitemap".to_owned(),
        (_, Some(_)) => "in an earlier visit, an example or a redirect".to_owned(),
        _ => "no page that was read links to it, and no sitemap that was read lists it".to_owned(),
    }
}

fn answer(Attempt { at, status, redirect, problem }: &Attempt) -> String {
    let outcome = match (redirect, problem, status) {
        (Some(to), ..) => format!("it redirects to {to}"),
        (_, Some(problem), _) => in_words(problem),
        (.., status) => format!("status {}", status.unwrap_or_default()),
    };
    format!("at {at}: {outcome}")
}

fn not_requested(told: &Explanation) -> String {
    match (told.held_by, told.depth) {
        (Some(rule), _) => format!("no: {} ({rule})", in_words(rule)),
        (_, Some(_)) => format!("no: it was still waiting when {}", in_words(told.stopped.name())),
        _ => "no; to get it, give it as a start URL".to_owned(),
    }
}

fn verdict(told: &Explanation) -> &'static str {
    match (told.label, told.is_detected, told.is_in_table) {
        (Some(true), ..) => "an entity page, by your label",
        (Some(false), ..) => "not an entity page, by your label",
        (_, true, true) => "an entity page",
        (_, true, false) => "an entity page to the detector, but it has no row",
        (_, false, true) => {
            "not an entity page to the detector, but an earlier visit's row is kept"
        }
        (_, false, false) => "not an entity page; `toolkit review` can overrule that",
    }
}

fn origin(FieldOrigin { value, source, signals, .. }: &FieldOrigin) -> String {
    let text = value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string());
    let more = if text.chars().count() > LONGEST_VALUE { "…" } else { "" };
    let place = match source {
        FieldSource::Text => "the page's text",
        FieldSource::Example => "the place that an example taught",
        other => other.name(),
    };
    let signals =
        if signals.is_empty() { String::new() } else { format!(" ({})", signals.join("; ")) };
    format!("{text:.LONGEST_VALUE$}{more}, from {place}{signals}")
}
