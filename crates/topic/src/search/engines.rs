//! What SearXNG and MediaWiki are asked, and what their answers mean.

use serde_json::Value;
use url::{Position, Url};

/// The most that MediaWiki gives at once to a client without bot rights.
const MEDIAWIKI_LIMIT: usize = 500;
const MAX_QUOTED_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Searxng,
    Mediawiki,
}

#[derive(Debug, Clone)]
pub struct Engine {
    kind: Kind,
    /// The endpoint, with any parameters that the user wrote.
    pub(super) url: Url,
}

/// The parameters that ask for a later page of results; none for the first.
pub type Paging = Vec<(String, String)>;

pub struct Answer {
    pub found: Vec<Url>,
    pub next: Option<Paging>,
    /// The engines behind this one that did not answer, each with the reason.
    pub failed: Vec<String>,
}

impl Engine {
    /// `url` is the API's endpoint, or the folder that it is usually found under.
    pub fn new(kind: Kind, mut url: Url) -> Self {
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&match kind {
            Kind::Searxng if !path.ends_with("/search") => format!("{path}/search"),
            Kind::Mediawiki if path.is_empty() => "/w/api.php".to_owned(),
            Kind::Mediawiki if !path.ends_with(".php") => format!("{path}/api.php"),
            _ => path,
        });
        url.set_fragment(None);
        Self { kind, url }
    }

    /// The endpoint without a password or parameters, which may hold a key.
    pub fn name(&self) -> String {
        format!("{}://{}", self.url.scheme(), &self.url[Position::BeforeHost..Position::AfterPath])
    }

    pub(super) fn request(&self, query: &str, wanted: usize, paging: &Paging) -> Url {
        let limit = wanted.min(MEDIAWIKI_LIMIT).to_string();
        let mut pairs = match self.kind {
            Kind::Searxng => vec![("q", query), ("format", "json")],
            // As a generator, the search gives each page's URL, which no title tells.
            Kind::Mediawiki => vec![
                ("action", "query"),
                ("generator", "search"),
                ("gsrsearch", query),
                ("gsrwhat", "text"),
                ("gsrlimit", &limit),
                ("prop", "info"),
                ("inprop", "url"),
                ("format", "json"),
                ("formatversion", "2"),
            ],
        };
        pairs.extend(paging.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let own = self.url.query_pairs().filter(|(name, _)| pairs.iter().all(|p| p.0 != name));
        let mut url = self.url.clone();
        url.query_pairs_mut().clear().extend_pairs(&pairs).extend_pairs(own);
        url
    }

    /// `json` is null if the body was not JSON.
    pub(super) fn read(&self, status: u16, json: &Value, asked: &Paging) -> Result<Answer, String> {
        // SearXNG's error is a text. MediaWiki's is an object, and comes with status 200.
        let error = &json["error"];
        if let Some(said) = error.as_str().or(error["info"].as_str()).or(error["code"].as_str()) {
            return Err(format!("refused the query: {}", quoted(said)));
        }
        let answer = match (self.kind, status) {
            (Kind::Searxng, 200) => self.searxng(json, asked),
            (Kind::Mediawiki, 200) => self.mediawiki(json),
            (Kind::Searxng, 403) => {
                return Err("refuses JSON (status 403); add `json` to `search.formats` in its settings.yml, or use another instance".into());
            }
            (_, 429) => {
                return Err(
                    "limits requests (status 429); try later, or with a longer --delay".into()
                );
            }
            (_, 404) => None,
            _ => {
                return Err(format!("answers with status {status}; try later, or give start URLs"));
            }
        };
        answer.ok_or_else(|| match self.kind {
            Kind::Searxng => "does not answer as SearXNG does; give the URL of its home page".into(),
            Kind::Mediawiki => "does not answer as MediaWiki's API does; give the URL of its api.php, which the wiki's page Special:Version shows".into(),
        })
    }

    fn searxng(&self, json: &Value, asked: &Paging) -> Option<Answer> {
        let results = json["results"].as_array()?;
        // With all its engines down it still answers 200, and lists each with the reason.
        let failed = json["unresponsive_engines"].as_array().into_iter().flatten();
        let reason = |each: &Value| Some(format!("{}: {}", each[0].as_str()?, each[1].as_str()?));
        let failed = failed.filter_map(reason).map(|reason| quoted(&reason)).collect();
        // It never says that a page is the last: the next is then empty, or the same again.
        let page: usize = asked.first().and_then(|(_, page)| page.parse().ok()).unwrap_or(1);
        let next = Some(vec![("pageno".to_owned(), (page + 1).to_string())]);
        Some(Answer { found: self.urls(results.iter().map(|result| &result["url"])), next, failed })
    }

    fn mediawiki(&self, json: &Value) -> Option<Answer> {
        let mut pages: Vec<&Value> = match &json["query"]["pages"] {
            Value::Array(pages) => pages.iter().collect(),
            // Wikis before 1.25 know no `formatversion`.
            Value::Object(by_id) => by_id.values().collect(),
            // A generator that finds nothing leaves `query` out.
            _ if json.get("batchcomplete").is_some() || json.is_array() => Vec::new(),
            _ => return None,
        };
        pages.sort_by_key(|page| page["index"].as_u64());
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let next = json["continue"].as_object();
        Some(Answer {
            failed: Vec::new(),
            found: self.urls(pages.iter().map(|page| &page["fullurl"])),
            next: next.map(|next| next.iter().map(|(name, v)| (name.clone(), text(v))).collect()),
        })
    }

    fn urls<'a>(&self, written: impl Iterator<Item = &'a Value>) -> Vec<Url> {
        let parse = |written: &Value| {
            let mut url = self.url.join(written.as_str().filter(|text| !text.is_empty())?).ok()?;
            url.set_fragment(None);
            matches!(url.scheme(), "http" | "https").then_some(url)
        };
        written.filter_map(parse).collect()
    }
}

/// An engine's own words, fit for a terminal.
fn quoted(said: &str) -> String {
    said.chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARACTERS).collect()
}
