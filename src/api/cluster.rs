use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Progress, Result, counted};
use garimpo_crawl::documents::{is_document, stored_document};
use garimpo_crawl::{Crawl, Step, Store};
use garimpo_learn::corpus::saved;
use garimpo_page::text::Language;
use garimpo_report::{self as report, Table, clusters};
use garimpo_topic::cluster::{self, Settings};
use garimpo_topic::documents::{self, Document};
use rayon::prelude::*;

use super::Job;

/// Documents left out are named in the warnings up to this many. The report has them all.
const MOST_WARNINGS: usize = 5;

/// The options of [`cluster()`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ClusterOptions {
    /// The number of groups, up to 200; by default chosen from the documents.
    pub clusters: Option<NonZeroUsize>,
    /// The language of the stop words and stems; by default detected.
    pub language: Option<Language>,
    /// Groups every page that a crawl fetched, not only its distinct entities or documents.
    pub all_pages: bool,
    /// A sentence encoder, as in [`TopicOptions::encoder`](crate::TopicOptions::encoder).
    pub encoder: Option<String>,
    /// The same seed gives the same groups.
    pub seed: u64,
}

/// What [`cluster()`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Clusters {
    /// The largest first.
    pub groups: Vec<Group>,
    /// How many pages were taken, if only a crawl's entities or documents were.
    pub kept_pages: Option<usize>,
    /// Such as documents that were left out.
    pub warnings: Vec<String>,
    /// The groups, as `toolkit cluster` prints them.
    pub summary: String,
    /// The path of `report.html`.
    pub report: PathBuf,
}

/// Documents that are alike.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Group {
    /// The words that most set it apart, the strongest first.
    pub words: Vec<String>,
    /// The most central first.
    pub members: Vec<GroupMember>,
}

/// One document of a group.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GroupMember {
    /// Its path or URL.
    pub name: String,
    /// Whether it is one of the few to read first.
    pub is_representative: bool,
}

/// Each with its path or URL.
#[derive(Default)]
struct Input {
    documents: Vec<(String, Document)>,
    /// With the reason.
    left_out: Vec<(String, String)>,
    kept_pages: Option<usize>,
}

/// Groups the documents of a crawl or a folder, and writes `clusters.csv` and a report in `out`.
pub fn cluster(
    source: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &ClusterOptions,
) -> Job<Clusters> {
    let (source, out, options) =
        (source.as_ref().to_owned(), out.as_ref().to_owned(), options.clone());
    Job::new("cluster", move |progress| options.cluster(&source, &out, progress))
}

impl ClusterOptions {
    fn cluster(&self, source: &Path, out: &Path, progress: &Progress) -> Result<Clusters> {
        if Store::is_in(out) || saved::absolute(out) == saved::absolute(source) {
            let problem = "holds a crawl or the documents themselves; choose another --out";
            return Err(Error::in_file(out, problem));
        }
        let Input { documents, mut left_out, kept_pages } = if Store::is_in(source) {
            read_crawl(source, self.all_pages)?
        } else {
            read_folder(source, out)?
        };
        let wanted = self.clusters.map(NonZeroUsize::get);
        let embedder = crate::encoder::open(self.encoder.as_deref(), progress)?;
        let settings = Settings {
            clusters: wanted,
            language: self.language,
            seed: self.seed,
            embedder: embedder.as_deref(),
        };
        let grouping = cluster::group(documents, &settings, progress)?;
        left_out.extend(
            grouping.wordless.iter().map(|name| (name.clone(), "has only stop words".into())),
        );

        let mut warnings = Vec::new();
        if let Some(wanted) = wanted.filter(|wanted| *wanted > grouping.groups.len()) {
            let distinct = counted(grouping.groups.len(), "distinct document");
            warnings.push(format!("{wanted} groups cannot be made of {distinct}; each is a group"));
        }
        warnings.extend(
            left_out
                .iter()
                .take(MOST_WARNINGS)
                .map(|(name, why)| format!("left out {name}: {why}")),
        );
        if left_out.len() > MOST_WARNINGS {
            warnings.push(format!("left out {} in all; the report lists them", left_out.len()));
        }

        let mut document = report::Document::new("Groups of documents");
        for warning in &warnings {
            document.warning(warning);
        }
        clusters::section(&mut document, &grouping);
        if !left_out.is_empty() {
            let table = Table::new()
                .text("path", left_out.iter().map(|(name, _)| name))
                .text("reason", left_out.iter().map(|(_, why)| why));
            document.subheading("Left out").table("left-out", &table);
        }
        clusters::write_csv(&grouping, out)?;
        let summary = clusters::table(&grouping).terminal();
        let groups = grouping.groups.into_iter().map(|group| {
            let members = group.members.into_iter().map(|member| GroupMember {
                name: member.name,
                is_representative: member.is_representative,
            });
            Group { words: group.words, members: members.collect() }
        });
        Ok(Clusters {
            groups: groups.collect(),
            kept_pages,
            warnings,
            summary,
            report: document.write(out)?,
        })
    }
}

fn read_folder(folder: &Path, out: &Path) -> Result<Input> {
    let found = documents::read(folder)?;
    // An earlier run's report may lie among the documents.
    let (root, out) = (saved::absolute(folder), saved::absolute(out));
    let inner = out.strip_prefix(root).map(|below| folder.join(below));
    let name = |path: PathBuf| {
        let is_ours = inner.as_ref().is_ok_and(|out| path.starts_with(out));
        (!is_ours).then(|| path.display().to_string())
    };
    Ok(Input {
        documents: found.documents.into_iter().filter_map(|(p, d)| Some((name(p)?, d))).collect(),
        left_out: found.skipped.into_iter().filter_map(|(p, why)| Some((name(p)?, why))).collect(),
        kept_pages: None,
    })
}

/// The pages that a crawl kept as its entities or documents, or every page if it kept none.
fn read_crawl(folder: &Path, all_pages: bool) -> Result<Input> {
    let crawl = Crawl::open(folder)?;
    let (store, is_topic) = (&crawl.store, crawl.is_topic()?);
    let (mut steps, mut input) = (store.pages_read()?, Input::default());
    let is_entity = |step: &Step| step.verdict.as_ref().is_some_and(|verdict| verdict.is_main);
    let is_kept = |step: &Step| if is_topic { is_document(step) } else { is_entity(step) };
    if !all_pages && steps.iter().any(is_kept) {
        steps.retain(is_kept);
        input.kept_pages = Some(steps.len());
    }
    if steps.is_empty() {
        return Err(Error::in_file(folder, "is a crawl that has no page; run it again first"));
    }
    let pages: Vec<_> =
        steps.par_iter().map(|step| stored_document(store, step)).collect::<Result<_>>()?;
    for (step, page) in steps.iter().zip(pages) {
        let url = step.request.url.to_string();
        match page {
            Some(document) => input.documents.push((url, document)),
            None => input.left_out.push((url, "is not a readable page".into())),
        }
    }
    Ok(input)
}
