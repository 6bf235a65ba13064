//! Downloads the pages of a list, politely. A page that is on disk already is not asked for again.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use garimpo_base::{Error, Result, files, hex};
use garimpo_fetch::{Client, Failure, Response, Visit};
use garimpo_learn::corpus::Entry;
use garimpo_learn::corpus::sheet::key;
use garimpo_page::site_of;
use sha2::{Digest, Sha256};
use url::Url;

use super::Importer;

const ATTEMPTS: usize = 3;
const MAX_REDIRECTS: usize = 10;
const SITES_AT_ONCE: usize = 32;
const DIGEST_COLUMN: &str = "sha256";

/// Each with the SHA-256 that its list gives it.
type Pages<'a> = BTreeMap<&'a Url, Option<&'a str>>;

impl Importer<'_> {
    /// Gives the number of downloads that failed.
    pub(super) fn download(&mut self) -> Result<usize> {
        let wanted = std::mem::take(&mut self.wanted);
        let mut by_site = BTreeMap::<_, Pages>::new();
        for (entry, source) in &wanted {
            let digest = entry.notes.iter().find(|(name, _)| key(name) == DIGEST_COLUMN);
            let digest = digest.map(|(_, digest)| &**digest);
            if !std::fs::read(self.download_path(source))
                .is_ok_and(|own| check(own, digest).is_ok())
            {
                by_site.entry(site_of(source)).or_default().insert(source, digest);
            }
        }
        let failures = if by_site.is_empty() { HashMap::new() } else { self.fetch_all(&by_site)? };
        let mut entries = Vec::new();
        for (entry, source) in &wanted {
            match failures.get(source) {
                Some(reason) => self.skip(source, reason),
                None => {
                    let (path, path_as_given) =
                        (Some(self.download_path(source)), source.to_string());
                    entries.push(Entry { path, path_as_given, ..entry.clone() });
                }
            }
        }
        self.store_and_keep(entries)?;
        Ok(failures.len())
    }

    fn download_path(&self, source: &Url) -> std::path::PathBuf {
        self.page_path(source.as_str().as_bytes())
    }

    /// Sites go side by side, and each site's pages one after another. Gives why each failed that did.
    fn fetch_all(&self, by_site: &BTreeMap<String, Pages>) -> Result<HashMap<Url, String>> {
        let runtime = garimpo_fetch::runtime()?;
        let _context = runtime.enter();
        let client = Client::new(&self.settings.fetch)?;
        let (done, all) = (AtomicUsize::new(0), by_site.values().map(Pages::len).sum());
        let fetch_site = async |urls: &Pages| {
            let (mut visit, mut failures) = (None, Vec::new());
            for (&url, &digest) in urls {
                let body = fetch(visit.get_or_insert_with(|| client.visit(url)), url).await;
                match body.and_then(|body| check(body, digest)) {
                    Ok(body) => files::write(&self.download_path(url), body)?,
                    Err(reason) => failures.push((url.clone(), reason)),
                }
                self.progress.step("downloading", done.fetch_add(1, Ordering::Relaxed) + 1, all)?;
            }
            Ok::<_, Error>(failures)
        };
        let sites = stream::iter(by_site.values()).map(&fetch_site);
        let failures = runtime.block_on(sites.buffer_unordered(SITES_AT_ONCE).try_concat())?;
        Ok(failures.into_iter().collect())
    }
}

fn check(body: Vec<u8>, digest: Option<&str>) -> Result<Vec<u8>, String> {
    let Some(wanted) = digest else { return Ok(body) };
    let own = hex(&Sha256::digest(&body));
    if own.eq_ignore_ascii_case(wanted) {
        return Ok(body);
    }
    Err(format!("is not the listed page: its SHA-256 is {own}, and the list says {wanted}"))
}

/// The page at the end of the redirects from `start`, or why there is none.
async fn fetch(visit: &Visit, start: &Url) -> Result<Vec<u8>, String> {
    let is_home = |url: &Url| url.path() == "/" && url.query().is_none();
    let mut url = start.clone();
    for _ in 0..=MAX_REDIRECTS {
        let response = with_retries(visit, &url).await.map_err(|failure| failure.to_string())?;
        if let Some(next) = response.redirect(&url) {
            url = next;
            continue;
        }
        // Hosts of raw files, which a `source` often is, serve HTML as plain text.
        let is_text = response.header("content-type").is_some_and(|t| t.starts_with("text/plain"));
        let is_markup = response.is_html() || is_text && response.body.contains(&b'<');
        return match response.status {
            // That is what a withdrawn advert does, and its label is not the home page's.
            200..300
                if is_home(&url) && !is_home(start) && !start.path().starts_with("/index.") =>
            {
                Err("now redirects to a home page".into())
            }
            200..300 if response.body.is_empty() || !is_markup => Err("is not HTML".into()),
            200..300 => Ok(response.body),
            status => Err(format!("answered with status {status}")),
        };
    }
    Err(format!("redirects more than {MAX_REDIRECTS} times"))
}

/// The visit itself waits between attempts, for as long as the server asks.
async fn with_retries(visit: &Visit, url: &Url) -> Result<Response, Failure> {
    for _ in 1..ATTEMPTS {
        let outcome = visit.get(url).await;
        if !outcome.as_ref().map_or_else(Failure::is_transient, Response::is_transient) {
            return outcome;
        }
    }
    visit.get(url).await
}
