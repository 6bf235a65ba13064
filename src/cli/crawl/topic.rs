//! `crawl --like`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use url::Url;

use super::Args;
use crate::cli::terminal;
use crate::corpus::{counted, parse_url};
use crate::crawl::{self, Crawl, Goal, Halt, Plan, Stop, Store, Totals};
use crate::error::{Error, Result};
use crate::fetch::Client;
use crate::report::topic::{self as report, Sources};
use crate::text::{Language, Thesaurus};
use crate::topic::examples::{self, Gathered};
use crate::topic::search::{self, Engine, Kind, Search};
use crate::topic::{self, Example, Profile};

/// The web has no end, so a topic crawl needs one of its own.
const MAX_TOTAL: usize = 1_000;
const MOST_WARNINGS: usize = 10;
const ANSWERS: &str = "topic answers";

#[derive(clap::Args)]
#[command(next_help_heading = "Topic")]
pub struct TopicArgs {
    /// Crawl for pages like this file (text, Markdown, HTML or PDF), folder or URL; may be repeated.
    /// --max-total is then 1000 unless given, or --max-pages if that is more
    #[arg(long, value_name = "DOCUMENT")]
    pub like: Vec<String>,
    /// The language of the stop words and stems, such as portuguese or en [default: detected]
    #[arg(long, value_name = "NAME", value_parser = Language::named, requires = "like")]
    language: Option<Language>,
    /// Count synonyms as one term and widen queries: a MyThes .dat file, or a list with a group of
    /// synonyms on each line [default: none]
    #[arg(long, value_name = "FILE", requires = "like")]
    thesaurus: Option<PathBuf>,
    /// Get start URLs from this SearXNG instance
    #[arg(long, value_name = "URL", value_parser = engine_url, group = "engine", requires = "like")]
    searxng: Option<Url>,
    /// Get start URLs from this MediaWiki's api.php
    #[arg(long, value_name = "URL", value_parser = engine_url, group = "engine", requires = "like")]
    mediawiki: Option<Url>,
    /// Words in each query
    #[arg(long, value_name = "N", default_value_t = topic::QUERY_TERMS as u8, requires = "engine",
        value_parser = clap::value_parser!(u8).range(1..=20))]
    query_terms: u8,
    /// Start URLs to take from the search engine
    #[arg(long, value_name = "N", default_value_t = search::RESULTS, requires = "engine")]
    search_results: NonZeroUsize,
}

fn engine_url(text: &str) -> Result<Url, &'static str> {
    parse_url(text).ok_or("expected an http or https address")
}

/// What the web said before the crawl began. It would say something else to a resumed crawl.
#[derive(Default, Serialize, Deserialize)]
struct Answers {
    examples: Vec<Example>,
    /// With the settings that it was made with.
    search: Option<(String, Search)>,
}

pub fn run(args: Args) -> Result<()> {
    let mut plan = args.plan.topic_plan()?;
    let max_pages = plan.limits.max_pages;
    plan.limits.max_total.get_or_insert(MAX_TOTAL.max(max_pages.unwrap_or(0)));
    let truth = args.plan.sources()?.truth;
    let mut sources = Sources { truth, max_pages, ..Sources::default() };
    let (crawl, profile) =
        crawl::runtime()?.block_on(args.topic.crawl(plan, &args.out, &mut sources))?;
    if args.warc {
        crawl::write_warc(&crawl.store, &args.out.join("crawl.warc.gz"))?;
    }
    let published = report::publish(&crawl, &profile, &sources, &terminal::progress_bar())?;
    if crawl.summaries[0][0].stopped == Stop::Unreachable {
        return Err(Error::Failed(published.warnings.join("\n")));
    }
    published.warnings.iter().for_each(terminal::warn);
    terminal::print(published.runs.terminal())?;
    if published.read_first.row_count() > 0 {
        terminal::print(format_args!("\n{}", published.read_first.terminal()))?;
    }
    terminal::note(format_args!(
        "documents: {}\nreport: {}",
        args.out.join("documents.jsonl").display(),
        published.report.display()
    ));
    if crawl.was_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
}

impl TopicArgs {
    fn engine(&self) -> Option<Engine> {
        let named = [(Kind::Searxng, &self.searxng), (Kind::Mediawiki, &self.mediawiki)];
        named.into_iter().find_map(|(kind, url)| Some(Engine::new(kind, url.clone()?)))
    }

    async fn crawl(
        &self,
        mut plan: Plan,
        out: &Path,
        sources: &mut Sources,
    ) -> Result<(Crawl, Arc<Profile>)> {
        let client = Client::new(&plan.fetch)?;
        let earlier = Store::is_in(out).then(|| Store::open(out)).transpose()?;
        let known = earlier.as_ref().map(|store| store.get(ANSWERS)).transpose()?;
        let mut answers: Answers = known.flatten().unwrap_or_default();

        let checked = self.gather(&client, out, &mut answers).await?.check(self.language)?;
        let language = checked.language;
        let thesaurus = self.thesaurus.as_ref().map(|path| Thesaurus::read(path, language));
        let thesaurus = thesaurus.transpose()?;
        let profile = Arc::new(Profile::new(checked.examples, language, thesaurus.as_ref()));
        let goal = Goal::Topic(profile.clone());
        goal.check(&plan)?;
        sources.warnings = checked.warnings;

        if let Some(engine) = self.engine() {
            let asked = format!("{} {} {}", engine.name(), self.query_terms, self.search_results);
            let found = match answers.search.take().filter(|(then, _)| *then == asked) {
                Some((_, found)) => found,
                None => {
                    let terms = self.query_terms.into();
                    let queries = topic::queries(&profile, thesaurus.as_ref(), terms);
                    let wanted = self.search_results.get();
                    search::search(&client, &engine, &queries, wanted, &plan.starts).await?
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
        announce(&profile, &sources.warnings);

        let store = Arc::new(earlier.map_or_else(|| Store::open(out), Ok)?);
        if store.get::<serde_json::Value>("crawl")?.is_none() {
            store.set(ANSWERS, &answers)?;
        }
        let sink = progress(&plan);
        Ok((crawl::run(&plan, &goal, store, &client, Halt::on_ctrl_c(), sink).await?, profile))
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

fn announce(profile: &Profile, warnings: &[String]) {
    warnings.iter().take(MOST_WARNINGS).for_each(terminal::warn);
    if warnings.len() > MOST_WARNINGS {
        terminal::warn(format_args!("and {} more of the kind", warnings.len() - MOST_WARNINGS));
    }
    terminal::note(format_args!(
        "topic ({}, {}): {}",
        counted(profile.examples.len(), "example"),
        profile.analyser.language(),
        profile.words(&profile.key_terms(), 8).join(", ")
    ));
}

fn progress(plan: &Plan) -> crawl::Sink {
    let bar = terminal::progress_bar();
    let most = plan.limits.max_total.unwrap_or(0).saturating_mul(plan.runs.len());
    Arc::new(move |totals: &Totals| bar("requests", totals.requests.load(Relaxed), most))
}
