//! Gathers the example documents from files, folders and URLs.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_fetch::{Client, Response};
use garimpo_learn::corpus::{parse_url, saved};
use garimpo_page::Layout;
use garimpo_page::text::{Analyser, Language};
use tracing::info;
use url::{Position, Url};

use super::Example;
use super::documents::{self, Document};
use super::retry::patiently;

const MAX_EXAMPLES: usize = 10_000;
const MAX_REDIRECTS: usize = 10;
/// A longer text is taken to have other words than the stop words of its own language.
const SHORT_BYTES: usize = 5_000;
const ONLY_STOP_WORDS: &str = "has only stop words and numbers, which say nothing of a topic";

/// The examples so far. Those that the user named one by one must be good; a folder's need not.
#[derive(Default)]
pub struct Gathered {
    /// Each with whether it was named itself.
    found: Vec<(Example, bool)>,
    warnings: Vec<String>,
}

pub struct Checked {
    pub examples: Vec<Example>,
    pub language: Language,
    pub warnings: Vec<String>,
}

/// The URL that `--like` means, unless it means a path.
pub fn as_url(like: &str) -> Option<Url> {
    // `notes.md` would be a domain of Moldova.
    let has_url_shape = like.contains("://") || like.starts_with("www.");
    parse_url(like).filter(|_| has_url_shape && !Path::new(like).exists())
}

/// The URL without a user's name and password, which do not belong in a report.
pub fn name_of(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery])
}

impl Gathered {
    pub fn add(&mut self, example: Example) {
        self.found.push((example, true));
    }

    /// Reads a file or a folder, but for the crawl's own files under `out`.
    pub fn read(&mut self, path: &Path, out: &Path) -> Result<()> {
        let (found, out) = (documents::read(path)?, saved::absolute(out));
        let is_input = |file: &Path| file == path || !saved::absolute(file).starts_with(&out);
        if path.is_dir() && !is_input(&path.join("any")) {
            return Err(Error::in_file(path, "is inside --out; keep the examples apart from it"));
        }
        let skipped = found.skipped.iter().filter(|(file, _)| is_input(file));
        self.warnings.extend(skipped.map(|(file, why)| left_out(&file.to_string_lossy(), why)));
        for (file, document) in found.documents.into_iter().filter(|(file, _)| is_input(file)) {
            let name = file.display().to_string();
            let example = Example { name, text: document.text };
            self.found.push((example, file == path));
        }
        if self.found.len() > MAX_EXAMPLES {
            let problem = format!("makes over {MAX_EXAMPLES} examples; a few good ones are enough");
            return Err(Error::in_file(path, problem));
        }
        Ok(())
    }

    /// Settles the language, and leaves out what has no words in it.
    pub fn check(self, named: Option<Language>) -> Result<Checked> {
        let Self { found, mut warnings } = self;
        let detected = || Language::detect(found.iter().map(|(example, _)| example.text.as_str()));
        let language = named.unwrap_or_else(detected);
        let analyser = Analyser::new(language);
        let is_wordless = |text: &str| {
            let in_its_own = || Analyser::new(Language::detect([text])).bag(text).is_empty();
            analyser.bag(text).is_empty()
                || named.is_none() && text.len() < SHORT_BYTES && in_its_own()
        };
        let (mut examples, count) = (Vec::new(), found.len());
        for (at, (example, is_named)) in found.into_iter().enumerate() {
            let place = example.name.clone();
            if !is_wordless(&example.text) {
                if let Some(own) = Language::recognise(&example.text).filter(|l| *l != language) {
                    warnings.push(format!(
                        "{place} seems to be in {own}, but is read as {language}; see `--language`"
                    ));
                }
                examples.push(example);
            } else if is_named || examples.is_empty() && at + 1 == count {
                let remedy = "give a document with more text";
                return Err(Error::input(format!("{place}: {ONLY_STOP_WORDS}; {remedy}")));
            } else {
                warnings.push(left_out(&place, ONLY_STOP_WORDS));
            }
        }
        if examples.is_empty() {
            return Err(Error::input("there is no example document; give one with --like"));
        }
        info!(examples = examples.len(), %language, "read the examples");
        Ok(Checked { examples, language, warnings })
    }
}

fn left_out(place: &str, why: &str) -> String {
    format!("left out the example {place}: {why}")
}

/// Fetches an example as a crawl would a page: by robots.txt, and at its site's pace.
pub async fn fetch(client: &Client, start: &Url) -> Result<Example> {
    let refuse = |why: String| Error::input(format!("the example {} {why}", name_of(start)));
    let unfetched = |why: String| {
        refuse(format!("cannot be fetched: {why}; check the URL, or save it and give the file"))
    };
    let (visit, mut url) = (client.visit(start), start.clone());
    url.set_fragment(None);
    let mut redirects = 0;
    loop {
        let answer = patiently(|| visit.get_file(&url)).await;
        let response = answer.map_err(|failure| unfetched(failure.to_string()))?;
        match (response.status, response.redirect(&url)) {
            (_, Some(next)) if redirects < MAX_REDIRECTS => {
                (url, redirects) = (next, redirects + 1)
            }
            (_, Some(_)) => return Err(unfetched("it redirects too often".into())),
            (200..300, _) => {
                let text = document(&response, &url).map_err(refuse)?.text;
                return Ok(Example { name: name_of(start), text });
            }
            (status, _) => return Err(unfetched(format!("HTTP status {status}"))),
        }
    }
}

fn document(response: &Response, url: &Url) -> Result<Document, String> {
    if response.is_html() {
        let page = response.page(url).map_err(|why| format!("{why}; give another"))?;
        return Ok(Document::of(&page, &Layout::of(&page)));
    }
    // Servers call most files plain text or bytes, and their names then say more.
    let is_vague = |kind: &&str| kind.contains("text/plain") || kind.contains("octet-stream");
    let declared = response.header("content-type").filter(|kind| !is_vague(kind));
    Document::parse(&response.body, declared.unwrap_or(&saved::extension(Path::new(url.path()))))
}
