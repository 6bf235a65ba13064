//! Whether each site's table is complete, in the report and in the terminal.

use garimpo_base::counted;
use garimpo_crawl::history::Health;
use garimpo_crawl::measures::Comparison;
use garimpo_crawl::{Coverage, Doubt, Overview, SiteSummary};

use crate::{Document, Table, changes};

const SITES_IN_DETAIL: usize = 50;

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

/// The report's opening: what was found, whether that is all, and which sites need a look.
pub(crate) fn add_findings(
    document: &mut Document,
    comparison: &Comparison,
    overview: &Overview,
    problems: &[String],
) {
    let mut sites =
        Vec::from_iter(comparison.of_run(0).map(|site| &site.summary).zip(&overview.sites));
    let needs_look = |(site, health): &&(&SiteSummary, &Health)| {
        site.coverage != Coverage::Complete || health.alarm.is_some()
    };
    sites.sort_by_key(|site| (site.1.alarm.is_none(), !needs_look(&site)));
    let (all, doubted) = (sites.len(), sites.iter().filter(needs_look).count());
    let entities: usize = overview.sites.iter().map(|site| site.entities).sum();
    let found = format!("{entities} {}", if entities == 1 { "entity" } else { "entities" });
    let answer = match (doubted, all) {
        (0, 1) => "By the site's own evidence, that is all of them.".to_owned(),
        (0, _) => "By each site's own evidence, that is all of them.".to_owned(),
        (_, 1) => "That may not be all of them: the site needs a look.".to_owned(),
        (1, _) => "That may not be all of them: 1 site needs a look.".to_owned(),
        _ => format!("That may not be all of them: {doubted} sites need a look."),
    };
    document.heading("What was found").highlights(&[
        (entities.to_string(), "entities in the table".to_owned()),
        (format!("{} of {all}", all - doubted), "sites complete".to_owned()),
    ]);
    document.paragraph(format!(
        "The table has {found} (adverts, products or the like) from {}. {answer}",
        counted(all, "site")
    ));
    for problem in problems.iter().chain(&changes::caveats(overview)).take(SITES_IN_DETAIL) {
        document.warning(problem);
    }
    for (site, health) in sites.iter().filter(needs_look).take(SITES_IN_DETAIL) {
        document.subheading(&format!("{} needs a look", site.site));
        let is_news = |alarm: &&String| site.doubts.iter().all(|doubt| doubt.message != **alarm);
        if let Some(alarm) = health.alarm.as_ref().filter(is_news) {
            document.paragraph(format!("`--check` fails on it: {alarm}."));
        }
        for doubt in &site.doubts {
            let (first, rest) = doubt.message.split_at(doubt.message.ceil_char_boundary(1));
            document.warning_at(&(first.to_uppercase() + rest), &doubt.url);
        }
    }
    if doubted > SITES_IN_DETAIL {
        document.paragraph("`summary.json` has the doubts of the other sites.");
    }
    document.subheading("Did I get everything?").paragraph(
        "`complete` means that something on the site vouches for the table, and nothing casts doubt on it. \
         `partial` means that entities are missing, and `unknown` that there is no evidence either way.",
    );
    let summaries = || sites.iter().map(|(site, _)| *site);
    let table = Table::new()
        .text("site", summaries().map(|site| &site.site))
        .text("coverage", summaries().map(|site| site.coverage))
        .counts("entities", sites.iter().map(|(_, health)| health.entities))
        .text("missing", summaries().map(missing))
        .text("evidence", summaries().map(|site| site.evidence.as_deref().unwrap_or_default()));
    document.table("completeness", &table);
}
