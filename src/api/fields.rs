use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result};
use garimpo_fields::{Ballot, Contender, Fields, Lessons, Parts, Reading, Source, Tally, gaps};
use garimpo_learn::corpus::{self, Entry, read_example_rows};
use garimpo_page::{Layout, site_of};
use garimpo_report::changes::gaps_line;
use serde_json::json;

use super::crawl::wanted::typed_values;
use super::input::parse_page;
use super::{Corpus, Job};

/// Which parts of a page give fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldSources {
    /// Declared data and text, as in a crawl.
    #[default]
    All,
    /// The text, as if the page had no JSON-LD, microdata or Open Graph.
    Text,
    /// JSON-LD, microdata and Open Graph.
    Declared,
}

/// How to read fields. Each has the name and the default of a flag of `toolkit fields`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FieldOptions {
    /// Which parts of a page give fields.
    pub sources: FieldSources,
    /// A CSV file with a page's `url` or `path`, then columns with the values that it shows.
    pub examples: Option<PathBuf>,
    /// Fills [`PageFields::contenders`].
    pub explain: bool,
}

/// The fields of a corpus.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FieldTable {
    /// In the order of its rows.
    pub pages: Vec<PageFields>,
    /// Typed values that are not on their pages, and columns that a site leaves empty.
    pub warnings: Vec<String>,
}

/// The fields of one row of a corpus.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PageFields {
    /// The row's path as given, else its URL.
    pub name: String,
    /// The row's URL.
    pub url: Option<String>,
    /// Or why the page cannot be read.
    pub fields: Result<Fields, String>,
    /// The best candidates for each field, if they were asked for.
    pub contenders: Vec<Contender>,
}

impl PageFields {
    /// The line that `toolkit fields` prints; `None` if the page cannot be read.
    pub fn to_json(&self) -> Option<serde_json::Value> {
        let mut line = json!({ "path": self.name, "url": self.url });
        self.fields.as_ref().ok()?.add_to(&mut line);
        for candidates in self.contenders.chunk_by(|a, b| a.column == b.column) {
            line["candidates"][candidates[0].column] = json!(candidates);
        }
        Some(line)
    }
}

/// Reads the fields of one page of HTML in any encoding. The URL helps, if it is known.
pub fn read_fields(html: impl AsRef<[u8]>, url: Option<&str>) -> Result<Fields> {
    let page = parse_page(html.as_ref(), url)?;
    Ok(Reading::of(&page, &Layout::of(&page), Parts::All).fields)
}

impl Corpus {
    /// Reads the fields of each row, in order. It fails only if no page can be read.
    pub fn read_fields(&self, sources: FieldSources) -> Job<Vec<PageFields>> {
        let (corpus, options) =
            (self.inner.clone(), FieldOptions { sources, ..FieldOptions::default() });
        Job::new("fields", move |progress| Ok(table(&corpus, &options, progress)?.pages))
    }

    /// The same, with any of the settings of `toolkit fields`. As in a crawl, a site's pages vote.
    pub fn field_table(&self, options: FieldOptions) -> Job<FieldTable> {
        let corpus = self.inner.clone();
        Job::new("fields", move |progress| table(&corpus, &options, progress))
    }
}

/// Empty for a page with no URL.
fn site(entry: &Entry) -> String {
    entry.url.as_ref().map(site_of).unwrap_or_default()
}

fn table(
    corpus: &corpus::Corpus,
    options: &FieldOptions,
    progress: &Progress,
) -> Result<FieldTable> {
    let mut warnings = Vec::new();
    let lessons = options
        .examples
        .as_deref()
        .map(|path| learn(path, corpus, &mut warnings))
        .transpose()?
        .unwrap_or_default();
    let parts = match options.sources {
        FieldSources::All => Parts::All,
        FieldSources::Text => Parts::Text,
        FieldSources::Declared => Parts::Declared,
    };
    let outcomes = corpus.read_pages(progress, |entry, page| {
        let (layout, own) = (Layout::of(page), site(entry));
        let reading = Reading::of(page, &layout, parts);
        let (mut fields, mut ballot) = (reading.fields.clone(), Ballot::of(&reading));
        let taught =
            lessons.iter().filter(|(site, _)| site.is_empty() || own.is_empty() || **site == own);
        taught.for_each(|(_, lessons)| lessons.apply(page, &layout, &mut fields, &mut ballot));
        (fields, ballot, options.explain.then_some(reading))
    })?;
    if let Some(Err(first)) = outcomes.first().filter(|_| outcomes.iter().all(Result::is_err)) {
        return Err(Error::input(format!("no page could be read; {first}")));
    }
    let mut tallies = BTreeMap::<&str, Tally>::new();
    for (entry, (_, ballot, _)) in corpus
        .entries
        .iter()
        .zip(&outcomes)
        .filter_map(|(entry, outcome)| Some((entry, outcome.as_ref().ok()?)))
    {
        tallies.entry(&entry.site).or_default().add(ballot);
    }
    let pages = Vec::from_iter(corpus.entries.iter().zip(outcomes).map(|(entry, outcome)| {
        let mut contenders = Vec::new();
        let fields = outcome.map_err(|unreadable| unreadable.to_string()).map(
            |(mut fields, mut ballot, reading)| {
                tallies[&*entry.site].elect(&mut fields, &mut ballot);
                contenders.extend(
                    reading.iter().flat_map(|reading| reading.explain(&tallies[&*entry.site])),
                );
                contenders.retain(|contender| {
                    fields.sources.get(contender.column) != Some(&Source::Example)
                });
                fields
            },
        );
        PageFields {
            name: entry.name().to_owned(),
            url: entry.url.as_ref().map(ToString::to_string),
            fields,
            contenders,
        }
    }));
    let mut by_site = BTreeMap::<&str, Vec<&Fields>>::new();
    for (entry, page) in corpus.entries.iter().zip(&pages).filter(|_| parts == Parts::All) {
        by_site.entry(&entry.site).or_default().extend(&page.fields);
    }
    warnings.extend(
        by_site
            .iter()
            .filter_map(|(site, all)| gaps_line(site, &gaps(all.iter().copied()), all.len())),
    );
    Ok(FieldTable { pages, warnings })
}

/// The lessons of each site. An example with no `path` is the page of the corpus that has its URL.
fn learn(
    path: &Path,
    corpus: &corpus::Corpus,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Lessons>> {
    let mut lessons = BTreeMap::<String, Lessons>::new();
    for row in read_example_rows(path)? {
        let refused = |problem: String| Error::at_line(path, row.line, problem);
        let saved = [&row.entry]
            .into_iter()
            .chain(&corpus.entries)
            .find(|entry| entry.path.is_some() && entry.url == row.entry.url);
        let saved = saved.ok_or_else(|| {
            refused(
                "none of the pages has this URL; add a `path` column with its saved page"
                    .to_owned(),
            )
        })?;
        let (_, page) = saved.read().map_err(|unreadable| refused(unreadable.to_string()))?;
        let in_corpus =
            corpus.entries.iter().find(|entry| entry.path == saved.path && saved.url.is_none());
        let untaught = lessons
            .entry(site(in_corpus.unwrap_or(saved)))
            .or_default()
            .learn(&page, &typed_values(&row));
        warnings.extend(untaught.iter().map(|untaught| refused(untaught.to_string()).to_string()));
    }
    if lessons.values().all(Lessons::is_empty) && !warnings.is_empty() {
        return Err(Error::input(warnings.join("\n")));
    }
    Ok(lessons)
}
