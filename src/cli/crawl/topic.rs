//! `crawl --like`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use garimpo_learn::corpus::parse_url;
use url::Url;

use crate::cli::meter::watch;
use crate::cli::signals::cancel_on_ctrl_c;
use crate::cli::terminal;
use crate::{
    CrawlOptions, Error, FoundDocuments, Job, Language, Result, SearchEngine, TopicCrawler,
    TopicOptions,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Topic")]
pub struct TopicArgs {
    /// Crawl for pages like this file (text, Markdown, HTML or PDF), folder or URL; may be repeated.
    /// --max-total is then 1000 unless given, or --max-pages if that is more
    #[arg(long, value_name = "DOCUMENT")]
    pub like: Vec<String>,
    /// Count synonyms as one term and widen queries: a MyThes .dat file, or a list with a group of
    /// synonyms on each line [default: none]
    #[arg(long, value_name = "FILE", requires = "like")]
    thesaurus: Option<PathBuf>,
    /// Judge links and pages by meaning too, with a sentence encoder: a model on the Hugging Face hub,
    /// such as all-MiniLM-L6-v2, or a folder [default: none, and nothing is downloaded]
    #[arg(long, value_name = "NAME|DIR", requires = "like")]
    encoder: Option<String>,
    /// Get start URLs from this SearXNG instance
    #[arg(long, value_name = "URL", value_parser = engine_url, group = "engine", requires = "like")]
    searxng: Option<Url>,
    /// Get start URLs from this MediaWiki's api.php
    #[arg(long, value_name = "URL", value_parser = engine_url, group = "engine", requires = "like")]
    mediawiki: Option<Url>,
    /// Words in each query
    #[arg(long, value_name = "N", default_value_t = TopicOptions::default().query_terms.get() as u8, requires = "engine",
        value_parser = clap::value_parser!(u8).range(1..=20))]
    query_terms: u8,
    /// Start URLs to take from the search engine
    #[arg(long, value_name = "N", default_value_t = TopicOptions::default().search_results, requires = "engine")]
    search_results: NonZeroUsize,
}

fn engine_url(text: &str) -> Result<Url, &'static str> {
    parse_url(text).ok_or("expected an http or https address")
}

impl TopicArgs {
    pub fn job(
        self,
        starts: &[Url],
        options: CrawlOptions,
        out: &Path,
    ) -> Result<Job<FoundDocuments>> {
        let searxng = self.searxng.map(|url| SearchEngine::Searxng(url.into()));
        let topic = TopicOptions {
            language: options
                .language
                .as_deref()
                .map(Language::named)
                .transpose()
                .map_err(|problem| Error::input(format!("--language: {problem}")))?,
            thesaurus: self.thesaurus,
            encoder: self.encoder,
            search: searxng.or(self.mediawiki.map(|url| SearchEngine::Mediawiki(url.into()))),
            query_terms: NonZeroUsize::new(self.query_terms.into()).unwrap_or(NonZeroUsize::MIN),
            search_results: self.search_results,
        };
        let starts = Vec::from_iter(starts.iter().map(Url::as_str));
        Ok(TopicCrawler::new(&self.like, topic, options).crawl(&starts, out))
    }
}

pub fn run(job: Job<FoundDocuments>, out: &Path) -> Result<()> {
    let found = watch(job.cancel_with(&cancel_on_ctrl_c()?))?;
    found.warnings.iter().for_each(terminal::warn);
    terminal::print(&found.summary)?;
    let (documents, report) = (out.join("documents.jsonl"), found.report);
    terminal::note(format_args!(
        "documents: {}\nreport: {}",
        documents.display(),
        report.display()
    ));
    if found.was_interrupted { Err(Error::Interrupted) } else { Ok(()) }
}
