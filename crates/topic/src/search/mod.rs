//! Start URLs from a search engine that the user names.

mod engines;
mod trust;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use garimpo_base::{Error, Result, counted};
use garimpo_fetch::{Client, Response, Visit, Zone};
use garimpo_page::site_of;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracing::info;
use url::Url;

use super::retry::patiently;
use engines::{Answer, Paging};

pub use engines::{Engine, Kind};

pub const RESULTS: NonZeroUsize = NonZeroUsize::new(30).unwrap();
const MAX_PAGES_A_QUERY: usize = 20;
const MAX_REDIRECTS: usize = 5;

/// What a search gave.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Search {
    /// As [`Engine::name`] gives it.
    pub engine: String,
    /// Each query as sent, with the number of its results.
    pub queries: Vec<(String, usize)>,
    pub urls: Vec<Url>,
    pub warnings: Vec<String>,
}

/// Up to `wanted` URLs, taken from the queries in turn. `named` are the user's own start URLs.
pub async fn search(
    client: &Client,
    engine: &Engine,
    queries: &[Vec<String>],
    wanted: usize,
    named: &[Url],
) -> Result<Search> {
    let is_local = |url: &Url| Zone::of_url(url) == Zone::Loopback;
    if named.iter().any(is_local) && !is_local(&engine.url) {
        return Err(Error::input(
            "a crawl that starts on loopback stays there, so it cannot ask this search engine; leave out one or the other",
        ));
    }
    let mut asker = Asker { visit: client.visit(&engine.url), engine, failed: BTreeSet::new() };
    let mut search =
        Search { engine: engine.name(), queries: vec![], urls: vec![], warnings: vec![] };
    let mut lists: Vec<Vec<Url>> = Vec::new();
    for (asked, words) in queries.iter().enumerate() {
        // What earlier queries fell short by is asked of the later ones.
        let share = wanted.saturating_sub(in_turn(&lists).len()).div_ceil(queries.len() - asked);
        let share = share.max(wanted.div_ceil(queries.len()));
        match asker.loosening(words, share, &mut search.queries).await {
            Ok(mut urls) => {
                urls.truncate(share);
                lists.push(urls);
            }
            Err(problem) => {
                let problem = format!("the search engine {} {problem}", search.engine);
                if lists.iter().all(Vec::is_empty) {
                    return Err(Error::Failed(problem));
                }
                search.warnings.push(format!("only the first queries were answered: {problem}"));
                break;
            }
        }
    }
    let all = in_turn(&lists);
    search.urls = trust::admitted(&engine.url, named, &all);
    if search.urls.len() < all.len() {
        search.warnings.push(format!(
            "left out {} at addresses that this crawl may not reach; if such a site is yours, give a start URL on it",
            counted(all.len() - search.urls.len(), "search result")
        ));
    }
    search.urls.truncate(wanted);
    if search.urls.is_empty() {
        let asked = search.queries.iter().map(|(query, _)| format!("\"{query}\""));
        let mut nothing = format!("found nothing for {}", Vec::from_iter(asked).join(", "));
        if !asker.failed.is_empty() {
            let failed = Vec::from_iter(asker.failed).join(", ");
            nothing += &format!(", and some of its own engines failed ({failed})");
        }
        let problem = search.warnings.pop().unwrap_or(nothing);
        if named.is_empty() {
            let remedy = "give start URLs, other examples or another engine";
            return Err(Error::Failed(format!("{}: {problem}; {remedy}", search.engine)));
        }
        search.warnings.push(format!("{}: {problem}", search.engine));
    }
    Ok(search)
}

/// Every list's first URL, then every list's second, without repeats.
fn in_turn(lists: &[Vec<Url>]) -> Vec<Url> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let all = (0..longest).flat_map(|rank| lists.iter().filter_map(move |list| list.get(rank)));
    let mut seen = rustc_hash::FxHashSet::default();
    all.filter(|url| seen.insert(*url)).cloned().collect()
}

/// Its errors complete a sentence that starts with the engine's name.
struct Asker<'a> {
    visit: Visit,
    engine: &'a Engine,
    failed: BTreeSet<String>,
}

impl Asker<'_> {
    /// Drops the query's last word until it finds something.
    async fn loosening(
        &mut self,
        words: &[String],
        wanted: usize,
        log: &mut Vec<(String, usize)>,
    ) -> Result<Vec<Url>, String> {
        for query in (1..=words.len()).rev().map(|length| words[..length].join(" ")) {
            if log.iter().any(|(earlier, _)| *earlier == query) {
                break;
            }
            let outcome = self.results(&query, wanted).await;
            let results = outcome.as_ref().ok().map(Vec::len);
            info!(
                engine = self.engine.name(),
                query,
                results,
                failed = outcome.is_err(),
                "searched"
            );
            let urls = outcome?;
            log.push((query, urls.len()));
            if !urls.is_empty() {
                return Ok(urls);
            }
        }
        Ok(Vec::new())
    }

    async fn results(&mut self, query: &str, wanted: usize) -> Result<Vec<Url>, String> {
        let (mut urls, mut paging) = (Vec::new(), Paging::new());
        for _ in 0..MAX_PAGES_A_QUERY {
            let Answer { found, next, failed } = match self.page(query, wanted, &paging).await {
                Ok(answer) => answer,
                // Engines often refuse deep pages. What they gave before is still good.
                Err(_) if !urls.is_empty() => break,
                Err(problem) => return Err(problem),
            };
            self.failed.extend(failed);
            let before = urls.len();
            urls = in_turn(&[[urls, found].concat()]);
            match next {
                Some(next) if urls.len() > before && urls.len() < wanted => paging = next,
                _ => break,
            }
        }
        Ok(urls)
    }

    async fn page(&self, query: &str, wanted: usize, paging: &Paging) -> Result<Answer, String> {
        let response = self.get(self.engine.request(query, wanted, paging)).await?;
        let json: Option<Value> = serde_json::from_slice(&response.body).ok();
        self.engine.read(response.status, json.as_ref().unwrap_or(&Value::Null), paging)
    }

    async fn get(&self, mut url: Url) -> Result<Response, String> {
        let mut redirects = 0;
        loop {
            let answer = patiently(|| self.visit.call(&url)).await;
            let response = answer.map_err(|failure| {
                format!("does not answer: {failure}; check that it is up, or give start URLs")
            })?;
            match response.redirect(&url) {
                None => return Ok(response),
                Some(next) if redirects < MAX_REDIRECTS && site_of(&next) == site_of(&url) => {
                    (url, redirects) = (next, redirects + 1);
                }
                Some(mut next) => {
                    next.set_query(None);
                    return Err(format!("redirects to {next}; if that is the engine, name it"));
                }
            }
        }
    }
}
