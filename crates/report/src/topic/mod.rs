//! The files and the report of a topic crawl.

mod figures;
mod plots;
mod sources;

use std::path::PathBuf;

use garimpo_base::{Progress, Result, counted, files};
use garimpo_crawl::documents::{self, Ranking, Scored};
use garimpo_crawl::{Crawl, Step, Stop};
use garimpo_topic::Profile;
use garimpo_topic::cluster::{self, Grouping};
use garimpo_topic::search::Search;
use rayon::prelude::*;
use serde_json::json;

use self::figures::{BEST, Figures};
use super::{Document, Table, clusters};

pub use sources::Sources;

const READ_FIRST: usize = 5;
const LISTED: usize = 15;
const TOPIC_WORDS: usize = 15;
/// The most similar documents, which are grouped.
const GROUPED: usize = 500;
/// A group is worth a first read if its best document is at least this share as similar as the best.
const WORTH_READING: f64 = 0.5;

pub struct Published {
    /// The lines of the crawl's own `documents.jsonl`.
    pub documents: Vec<documents::Ranked>,
    /// A row for each run.
    pub runs: Table,
    pub read_first: Table,
    /// Those that the crawl itself gave cause for.
    pub warnings: Vec<String>,
    pub report: PathBuf,
}

type Ranked<'a> = (&'a Step, &'a Scored);

pub fn publish(
    crawl: &Crawl,
    profile: &Profile,
    sources: &Sources,
    progress: &Progress,
) -> Result<Published> {
    progress.step("ranking", 0, 1)?;
    let ranking = Ranking::of(crawl, profile)?;
    ranking.write_files(crawl)?;
    let runs = 0..crawl.runs.len();
    let (totals, sites): (Vec<_>, Vec<_>) =
        runs.map(|run| Figures::of(crawl, &ranking, sources, run)).unzip();
    write_summaries(crawl, &ranking, sources, &totals, &sites)?;

    let ranked = ranking.documents(0);
    let grouping = group(crawl, profile, &ranked, progress)?;
    let first = read_first(&ranked, grouping.as_ref());
    let warnings = warnings(crawl, &ranked, &totals[0]);

    let mut document = Document::new("Topic crawl report");
    let mut highlights = vec![(totals[0].documents.to_string(), "documents".to_owned())];
    highlights.push((
        totals[0].requests.to_string(),
        format!("requests to {}", counted(sites[0].len(), "site")),
    ));
    highlights.extend(totals.iter().take(2).filter_map(|run| {
        Some((format!("{:.3}", run.mean_similarity?), format!("mean similarity: {}", run.label())))
    }));
    document.highlights(&highlights);
    for warning in sources.warnings.iter().take(LISTED).chain(&warnings) {
        document.warning(warning);
    }
    if !first.is_empty() {
        document
            .heading("Read these first")
            .paragraph("The most similar document of each group that is close to the topic.")
            .links(first.iter().map(|(step, _)| {
                (step.title.as_deref().unwrap_or_default(), step.request.url.as_str())
            }));
    }
    let best = &ranked[..ranked.len().min(LISTED)];
    document
        .heading("The most similar documents")
        .paragraph(
            "Similarity is the TF-IDF cosine of a page's main text with the examples. The words \
             are those that add most to it. `documents.jsonl` ranks every document.",
        )
        .table("documents", &documents_table(&ranking, best));
    if let Some(grouping) = &grouping {
        clusters::section(document.heading("Groups"), grouping);
        clusters::write_csv(grouping, crawl.store.folder())?;
    }
    add_crawl(&mut document, &ranking, &totals, sites.into_iter().flatten().collect());
    add_topic(&mut document, &ranking, sources.search.as_ref());
    Ok(Published {
        documents: ranking.ranked(0).collect(),
        runs: Figures::table(&totals),
        read_first: Table::new()
            .numbers("similarity", 3, first.iter().map(|(_, page)| page.similarity))
            .text("read first", first.iter().map(|(step, _)| &step.request.url)),
        warnings,
        report: document.write(crawl.store.folder())?,
    })
}

fn write_summaries(
    crawl: &Crawl,
    ranking: &Ranking,
    sources: &Sources,
    totals: &[Figures],
    sites: &[Vec<Figures>],
) -> Result<()> {
    let profile = ranking.profile;
    for index in 0..crawl.runs.len() {
        // The crawl's own summary holds the compared runs too.
        let runs = if index == 0 { 0..crawl.runs.len() } else { index..index + 1 };
        let summary = json!({
            "version": 1,
            "toolkit": env!("CARGO_PKG_VERSION"),
            "topic": {
                "examples": Vec::from_iter(profile.examples.iter().map(|example| &example.name)),
                "language": profile.analyser.language(),
                "thesaurus": profile.has_thesaurus,
                "encoder": profile.embedder.as_ref().map(|own| json!({"name": own.name, "sha256": own.digest})),
                "terms": profile.words(&ranking.topic, TOPIC_WORDS),
            },
            "search": sources.search,
            "runs": crawl.runs[runs.clone()],
            "totals": totals[runs.clone()],
            "sites": Vec::from_iter(sites[runs].iter().flatten()),
        });
        files::write_json(&crawl.folder_of(index).join("summary.json"), &summary)?;
    }
    Ok(())
}

fn warnings(crawl: &Crawl, ranked: &[Ranked], total: &Figures) -> Vec<String> {
    let (summary, mut warnings) = (&crawl.summaries[0][0], Vec::new());
    if let Some(problem) = &summary.problem {
        let what = match summary.stopped {
            Stop::Unreachable => "no start URL could be fetched",
            _ => "a site stopped answering",
        };
        warnings.push(format!("{what} ({problem}); run the same command to try it again"));
    }
    if let Some(problem) = &summary.render_problem {
        warnings.push(format!("some pages were read without their scripts: {problem}"));
    } else if summary.pages_needing_scripts > 0 {
        let (needing, pages) = (summary.pages_needing_scripts, summary.pages);
        warnings.push(format!("{needing} of {pages} pages seem to need scripts; see `--render`"));
    }
    if ranked.first().is_some_and(|(_, best)| best.similarity == 0.0) {
        warnings.push(
            "no page shares a word with the examples; check that they are in the sites' language, or add a multilingual --encoder"
                .to_owned(),
        );
    }
    if total.on_topic == Some(0) {
        warnings.push("no page that was fetched is in the truth file".to_owned());
    }
    warnings
}

/// None if no document has anything to do with the topic.
fn group(
    crawl: &Crawl,
    profile: &Profile,
    ranked: &[Ranked],
    progress: &Progress,
) -> Result<Option<Grouping>> {
    let related = ranked.partition_point(|(_, page)| page.similarity > 0.0).min(GROUPED);
    if related == 0 {
        return Ok(None);
    }
    let read = |(step, _): &Ranked| {
        Ok((step.request.url.to_string(), documents::document(&crawl.store, step)?))
    };
    let documents = ranked[..related].par_iter().map(read).collect::<Result<_>>()?;
    let language = Some(profile.analyser.language());
    let (seed, embedder) = (crawl.runs[0].seed, profile.embedder.as_deref());
    let settings = cluster::Settings { clusters: None, language, seed, embedder };
    cluster::group(documents, &settings, progress).map(Some)
}

/// The best of each group that is close to the topic, but for the examples themselves.
fn read_first<'a>(ranked: &[Ranked<'a>], grouping: Option<&Grouping>) -> Vec<Ranked<'a>> {
    let unread = || ranked.iter().take(GROUPED).filter(|(_, page)| page.example.is_none());
    let least = unread().next().map_or(0.0, |(_, best)| best.similarity * WORTH_READING);
    let mut groups = Vec::from_iter(grouping.into_iter().flat_map(|grouping| &grouping.groups));
    let opens_a_group = |(step, _): &&Ranked| {
        let url = step.request.url.as_str();
        let at = groups.iter().position(|group| group.members.iter().any(|m| m.name == url));
        at.map(|at| groups.swap_remove(at)).is_some()
    };
    let close = unread().take_while(|(_, page)| page.similarity >= least);
    close.filter(opens_a_group).take(READ_FIRST).copied().collect()
}

fn documents_table(ranking: &Ranking, rows: &[Ranked]) -> Table {
    let title = |(step, page): &Ranked| {
        let mark = if page.example.is_some() { " (an example)" } else { "" };
        format!("{}{mark}", step.title.as_deref().unwrap_or_default())
    };
    Table::new()
        .numbers("similarity", 3, rows.iter().map(|(_, page)| page.similarity))
        .text("title", rows.iter().map(title))
        .text("words", rows.iter().map(|(_, page)| ranking.shared_words(page).join(", ")))
        .text("url", rows.iter().map(|(step, _)| &step.request.url))
}

fn add_crawl(document: &mut Document, ranking: &Ranking, totals: &[Figures], sites: Vec<Figures>) {
    document.heading("The crawl").table("strategies", &Figures::table(totals));
    document.plot("mean-similarity", plots::mean_similarity(ranking, totals));
    document.paragraph(match totals.len() {
        1 => "`--compare-baseline` adds a breadth-first crawl to this plot.",
        _ => {
            "All strategies are measured with one IDF, from all the pages that any of them fetched."
        }
    });
    let own = &totals[0];
    let reasons = own.drops.iter().flatten().chain(&own.failures);
    let reasons = Vec::from_iter(reasons.map(|(reason, count)| format!("{reason} {count}")));
    document.subheading("By site").table("sites", &Figures::table(&sites)).paragraph(format!(
        "Links left unvisited: {}. Dropped or failed: {}.",
        own.unvisited.unwrap_or(0),
        if reasons.is_empty() { "none".to_owned() } else { reasons.join(", ") }
    ));
}

fn add_topic(document: &mut Document, ranking: &Ranking, search: Option<&Search>) {
    let profile = ranking.profile;
    document.heading("The topic").paragraph(format!(
        "{}; language: {}; {} thesaurus. The heaviest terms: {}.",
        counted(profile.examples.len(), "example"),
        profile.analyser.language(),
        if profile.has_thesaurus { "with a" } else { "no" },
        profile.words(&ranking.topic, TOPIC_WORDS).join(", ")
    ));
    document.plot("token-frequencies", plots::token_frequencies(profile));
    document.plot("stemming", plots::stemming(profile));
    document.subheading("Queries");
    if let Some(Search { engine, queries, urls, .. }) = search {
        let table = Table::new()
            .text("query", queries.iter().map(|(query, _)| query))
            .counts("results", queries.iter().map(|(_, results)| *results));
        let starts = counted(urls.len(), "start URL");
        document.paragraph(format!("`{engine}` gave {starts}.")).table("queries", &table);
    }
    document.plot("query-terms", plots::query_lengths(ranking)).paragraph(format!(
        "Each query is the topic's first terms, run over the documents of this crawl. The plot \
         shows how similar its first {BEST} results are to the examples."
    ));
}
