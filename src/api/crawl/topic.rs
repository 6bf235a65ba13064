use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use garimpo_base::{Error, Event, Progress, Result};
use garimpo_crawl::documents::Ranked;
use garimpo_crawl::{Crawl, Goal, Halt, Plan, Stop, Store, write_warc};
use garimpo_fetch::Client;
use garimpo_page::text::{Language, Thesaurus};
use garimpo_report::topic::{self as report, Sources};
use garimpo_topic::embedding::Embedder;
use garimpo_topic::examples::{self, Gathered};
use garimpo_topic::search::{self, Engine, Kind, Search};
use garimpo_topic::{self as topic, Example, Profile};
use serde::{Deserialize, Serialize};

use super::CrawlOptions;
use crate::api::Job;
use crate::api::input::{parse_url, parse_urls};
use crate::encoder;

/// The web has no end, so a topic crawl needs one of its own.
const MAX_TOTAL: usize = 1_000;
const WORDS_ANNOUNCED: usize = 8;
const ANSWERS: &str = "topic answers";

/// Where a topic crawl gets start URLs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum SearchEngine {
    /// The URL of a SearXNG instance.
    Searxng(String),
    /// The URL of a MediaWiki's `api.php`.
    Mediawiki(String),
}

/// The options that only a topic crawl has.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TopicOptions {
    /// The language of the stop words and stems; by default detected.
    pub language: Option<Language>,
    /// A MyThes `.dat` file, or a list with a group of synonyms on each line.
    pub thesaurus: Option<PathBuf>,
    /// A sentence encoder: a folder, or the name of a model on the Hugging Face hub. It needs the Cargo
    /// feature `encoder`.
    pub encoder: Option<String>,
    /// Gives start URLs besides yours.
    pub search: Option<SearchEngine>,
    /// Words in each query.
    pub query_terms: NonZeroUsize,
    /// Start URLs to take from the search engine.
    pub search_results: NonZeroUsize,
}

impl Default for TopicOptions {
    fn default() -> Self {
        Self {
            language: None,
            thesaurus: None,
            encoder: None,
            search: None,
            query_terms: NonZeroUsize::new(topic::QUERY_TERMS).unwrap_or(NonZeroUsize::MIN),
            search_results: search::RESULTS,
        }
    }
}

/// A crawl for pages like some example documents.
#[must_use]
#[derive(Debug, Clone)]
pub struct TopicCrawler {
    like: Vec<String>,
    topic: TopicOptions,
    options: CrawlOptions,
}

/// What a topic crawl found. Its folder has all the files of `toolkit crawl --like`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FoundDocuments {
    /// The most similar first.
    pub documents: Vec<Ranked>,
    /// Page requests, without those of compared strategies.
    pub requests: usize,
    /// Why it ended.
    pub stopped: Stop,
    /// What to know before trusting the crawl, such as a site that stopped answering.
    pub warnings: Vec<String>,
    /// Those of [`Event::Topic`]: examples that were left out, and the search engine's problems.
    pub topic_warnings: Vec<String>,
    /// It was cancelled, so it is incomplete. The same job again resumes it.
    pub was_interrupted: bool,
    /// The tables that `toolkit crawl --like` prints.
    pub summary: String,
    /// The path of `report.html`.
    pub report: PathBuf,
}

/// What the web said before the crawl began. It would say something else to a resumed crawl.
#[derive(Default, Serialize, Deserialize)]
struct Answers {
    examples: Vec<Example>,
    /// With the settings that it was made with.
    search: Option<(String, Search)>,
    /// The encoder's name, and the digest of its weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    encoder: Option<[String; 2]>,
}

impl Answers {
    /// The same weights may come under another name.
    fn check_encoder(&self, now: Option<&[String; 2]>, folder: &Path) -> Result<()> {
        let difference = match (&self.encoder, now) {
            (None, None) => return Ok(()),
            (Some([_, then]), Some([_, now])) if then == now => return Ok(()),
            (Some([name, digest]), _) => {
                format!("it used --encoder {name}, whose weights had the SHA-256 {digest}")
            }
            (None, _) => "it used no --encoder".to_owned(),
        };
        Err(Error::DifferentCrawl { folder: folder.to_owned(), difference })
    }
}

impl TopicCrawler {
    /// Each example is a file (text, Markdown, HTML or PDF), a folder of them, or a URL.
    pub fn new(like: &[impl AsRef<str>], topic: TopicOptions, options: CrawlOptions) -> Self {
        Self { like: like.iter().map(|like| like.as_ref().to_owned()).collect(), topic, options }
    }

    /// Crawls into the folder `out`, or resumes the same crawl there.
    ///
    /// With no `starts`, it starts from the search engine's results, else from examples that are URLs.
    pub fn crawl(&self, starts: &[&str], out: impl AsRef<Path>) -> Job<FoundDocuments> {
        let (this, starts, out) = (self.clone(), parse_urls(starts), out.as_ref().to_owned());
        Job::new("topic crawl", move |progress| {
            let mut plan = this.options.topic_plan(starts?)?;
            let max_pages = plan.limits.max_pages;
            plan.limits.max_total.get_or_insert(MAX_TOTAL.max(max_pages.unwrap_or(0)));
            let mut sources =
                Sources { truth: this.options.read_truth()?, max_pages, ..Sources::default() };
            let embedder = encoder::open(this.topic.encoder.as_deref(), progress)?;
            let (crawl, profile) = garimpo_fetch::runtime()?.block_on(this.visit(
                plan,
                embedder,
                &out,
                &mut sources,
                progress,
            ))?;
            if this.options.warc {
                write_warc(&crawl.store)?;
            }
            FoundDocuments::finish(&crawl, &profile, sources, progress)
        })
    }

    async fn visit(
        &self,
        mut plan: Plan,
        embedder: Option<Arc<Embedder>>,
        out: &Path,
        sources: &mut Sources,
        progress: &Progress,
    ) -> Result<(Crawl, Arc<Profile>)> {
        let client = Client::new(&plan.fetch)?;
        let earlier = Store::is_in(out).then(|| Store::open(out)).transpose()?;
        let (known, has_begun) = match &earlier {
            Some(store) => (store.get(ANSWERS)?, store.has_begun()?),
            None => (None, false),
        };
        let mut answers: Answers = known.unwrap_or_default();
        let own = embedder.as_ref().map(|own| [own.name.clone(), own.digest.clone()]);
        if has_begun {
            answers.check_encoder(own.as_ref(), out)?;
        }
        answers.encoder = own;

        let gathered = progress.unless_cancelled(self.gather(&client, out, &mut answers)).await??;
        let checked = gathered.check(self.topic.language)?;
        let language = checked.language;
        let thesaurus = self.topic.thesaurus.as_ref().map(|path| Thesaurus::read(path, language));
        let thesaurus = thesaurus.transpose()?;
        let profile = Profile::new(checked.examples, language, thesaurus.as_ref());
        let profile = Arc::new(profile.with_embedder(embedder)?);
        let goal = Goal::Topic(profile.clone());
        goal.check(&plan)?;
        sources.warnings = checked.warnings;

        if let Some(engine) = self.engine()? {
            let TopicOptions { query_terms, search_results, .. } = self.topic;
            let asked = format!("{} {query_terms} {search_results}", engine.name());
            let found = match answers.search.take().filter(|(then, _)| *then == asked) {
                Some((_, found)) => found,
                None => {
                    let queries = topic::queries(&profile, thesaurus.as_ref(), query_terms.get());
                    let search = search::search(
                        &client,
                        &engine,
                        &queries,
                        search_results.get(),
                        &plan.starts,
                    );
                    progress.unless_cancelled(search).await??
                }
            };
            let new = found.urls.iter().filter(|url| !plan.starts.contains(url));
            plan.scope.found = new.cloned().collect();
            plan.starts.extend(plan.scope.found.clone());
            sources.warnings.extend(found.warnings.clone());
            sources.search = Some(found.clone());
            answers.search = Some((asked, found));
        } else if plan.starts.is_empty() {
            plan.starts.extend(self.like.iter().filter_map(|like| examples::as_url(like)));
        }
        if plan.starts.is_empty() {
            return Err(Error::input(
                "there is nowhere to start; give a start URL, or a search engine with --searxng or --mediawiki",
            ));
        }
        // A plan that cannot run leaves no folder behind.
        plan.scope.web(&plan.starts)?;
        progress.tell(&announcement(&profile, &sources.warnings));

        let store = Arc::new(earlier.map_or_else(|| Store::open(out), Ok)?);
        if !store.has_begun()? {
            store.set(ANSWERS, &answers)?;
        }
        let crawl =
            garimpo_crawl::run(&plan, &goal, store, &client, Halt::default(), progress).await?;
        Ok((crawl, profile))
    }

    fn engine(&self) -> Result<Option<Engine>> {
        let (kind, url) = match &self.topic.search {
            None => return Ok(None),
            Some(SearchEngine::Searxng(url)) => (Kind::Searxng, url),
            Some(SearchEngine::Mediawiki(url)) => (Kind::Mediawiki, url),
        };
        Ok(Some(Engine::new(kind, parse_url(url)?)))
    }

    async fn gather(&self, client: &Client, out: &Path, answers: &mut Answers) -> Result<Gathered> {
        let mut gathered = Gathered::default();
        for like in &self.like {
            let Some(url) = examples::as_url(like) else {
                gathered.read(Path::new(like), out)?;
                continue;
            };
            let name = examples::name_of(&url);
            if let Some(known) = answers.examples.iter().find(|known| known.name == name) {
                gathered.add(known.clone());
            } else {
                let fetched = examples::fetch(client, &url).await?;
                answers.examples.push(fetched.clone());
                gathered.add(fetched);
            }
        }
        Ok(gathered)
    }
}

fn announcement(profile: &Profile, warnings: &[String]) -> Event {
    let words = profile.words(&profile.key_terms(), WORDS_ANNOUNCED);
    Event::Topic {
        examples: profile.examples.len(),
        language: profile.analyser.language().to_string(),
        words: words.into_iter().map(String::from).collect(),
        warnings: warnings.to_vec(),
    }
}

impl FoundDocuments {
    /// Writes the files of a topic crawl that has stopped, even if it was cancelled.
    pub(crate) fn finish(
        crawl: &Crawl,
        profile: &Profile,
        sources: Sources,
        progress: &Progress,
    ) -> Result<Self> {
        let published = report::publish(crawl, profile, &sources, &progress.uncancelled())?;
        let own = &crawl.summaries[0][0];
        if own.stopped == Stop::Unreachable {
            let problem = own.problem.as_deref().unwrap_or("no answer");
            let problems = vec![format!("{problem}; run the same command to try it again")];
            return Err(Error::Unreachable { problems });
        }
        let mut summary = published.runs.terminal();
        if published.read_first.row_count() > 0 {
            summary += &format!("\n{}", published.read_first.terminal());
        }
        Ok(Self {
            documents: published.documents,
            requests: own.requests,
            stopped: own.stopped,
            warnings: published.warnings,
            topic_warnings: sources.warnings,
            was_interrupted: crawl.was_interrupted(),
            summary,
            report: published.report,
        })
    }
}
