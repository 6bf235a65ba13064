//! What came back for a request, and what that means to the crawl.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::SystemTime;

use garimpo_fetch as fetch;
use garimpo_fetch::Wall;
use garimpo_fetch::sitemap::{self, Sitemap};
use garimpo_fetch::{Failure, Response};
use garimpo_page::addresses_in;
use garimpo_page::{Page, Refusal, Syntax};
use url::Url;

use super::reading::Reading;
use crate::graph::Fault;
use crate::request::{Kind, Request};
use crate::sighting::{Sighting, merged};

const MAX_LINKS: usize = 50_000;

/// What the store keeps of one request.
#[derive(Debug)]
pub struct Recording {
    pub at: SystemTime,
    pub answer: Result<Response, Failure>,
    /// The page as the browser had it after each step; empty if it was not rendered.
    pub snapshots: Vec<String>,
    /// The server answered 304, and `answer` is what it gave an earlier visit.
    pub is_revalidated: bool,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    Page {
        reading: Arc<Reading>,
        script_steps: usize,
        needs_scripts: bool,
    },
    Sitemap(Arc<Sitemap>),
    /// The addresses in JSON or in a script.
    Data(Arc<[Sighting]>),
    Redirect {
        to: Url,
        sets_cookie: bool,
    },
    Failed {
        reason: String,
        message: String,
        is_transient: bool,
        is_outage: bool,
        fault: Fault,
        wall: Option<Wall>,
    },
    /// Refused before anything was sent, as by robots.txt.
    Unsent(Failure),
}

/// Scores a page, and takes from it what the engine needs.
pub type Reader<'a> = &'a dyn Fn(&Page) -> Reading;

impl Outcome {
    pub fn of(request: &Request, recording: &Recording, read: Reader) -> Self {
        let response = match &recording.answer {
            Ok(response) => response,
            Err(failure) if !failure.was_requested() => return Self::Unsent(failure.clone()),
            Err(failure) => {
                let (reason, message) = (failure.reason().to_owned(), failure.to_string());
                let is_transient = failure.is_transient();
                return Self::Failed {
                    reason,
                    message,
                    is_transient,
                    is_outage: is_transient,
                    fault: Fault::Broken,
                    wall: None,
                };
            }
        };
        if let Some(to) = response.redirect(&request.url) {
            Self::Redirect { to, sets_cookie: response.header("set-cookie").is_some() }
        } else if !(200..300).contains(&response.status) {
            Self::Failed {
                reason: format!("http_{}", response.status),
                message: format!("HTTP status {}", response.status),
                is_transient: response.is_transient(),
                // A 500 is one broken page; these speak of the whole server.
                is_outage: matches!(response.status, 429 | 502..=504),
                fault: match response.status {
                    401..=403 | 406 | 418 | 429 | 451 => Fault::Refused,
                    408 | 500.. => Fault::Broken,
                    _ => Fault::Missing,
                },
                wall: wall_in(response, &request.url),
            }
        } else if request.kind == Kind::Sitemap {
            Self::Sitemap(Arc::new(sitemap::parse(&response.body, &request.url)))
        } else if let Some(sightings) = data_in(response, &request.url) {
            Self::Data(sightings)
        } else if !response.is_html() {
            Self::refused("not_html", "the response is not HTML".to_owned())
        } else {
            // One page that trips the parser must not end a night's crawl, and every resumption of it.
            let read =
                AssertUnwindSafe(|| Self::read(&request.url, response, &recording.snapshots, read));
            catch_unwind(read).unwrap_or_else(|_| {
                Self::refused("unreadable", "the page cannot be read".to_owned())
            })
        }
    }

    fn read(url: &Url, response: &Response, snapshots: &[String], read: Reader) -> Self {
        let mut rendered = snapshots.iter().map(|html| {
            // In the page's own encoding, which its links and forms use for their queries.
            let (bytes, encoding, _) = response.encoding().encode(html);
            let mut page = Page::parse_as(&bytes, encoding, Syntax::Html, Some(url))?;
            page.links.append(&mut page.routes);
            Ok(page)
        });
        let page = match rendered.next().unwrap_or_else(|| response.page(url)) {
            Ok(page) if page.links.len() > MAX_LINKS => {
                return Self::refused(
                    "too_many_links",
                    format!("the page has over {MAX_LINKS} links"),
                );
            }
            Ok(page) => page,
            Err(refusal) => {
                let reason = match refusal {
                    Refusal::Binary => "not_html",
                    _ => "too_large",
                };
                return Self::refused(reason, format!("the page {refusal}"));
            }
        };
        let mut reading = read(&page);
        rendered.flatten().for_each(|later| reading.extend(read(&later)));
        Self::Page {
            reading: Arc::new(reading),
            script_steps: snapshots.len().saturating_sub(1),
            needs_scripts: snapshots.is_empty() && fetch::needs_scripts(&page),
        }
    }

    fn refused(reason: &str, message: String) -> Self {
        let fault = if reason == "not_html" { Fault::NoPage } else { Fault::Broken };
        Self::Failed {
            reason: reason.to_owned(),
            message,
            is_transient: false,
            is_outage: false,
            fault,
            wall: None,
        }
    }
}

fn wall_in(refusal: &Response, url: &Url) -> Option<Wall> {
    let is_declared =
        refusal.header("cf-mitigated").is_some() || refusal.header("x-amzn-waf-action").is_some();
    let is_plain = matches!(refusal.status, 404 | 410);
    is_declared
        .then_some(Wall::Challenge)
        .or_else(|| Wall::of(&(!is_plain).then(|| refusal.page(url))?.ok()?))
}

/// None unless the response is JSON or a script that holds addresses.
fn data_in(response: &Response, url: &Url) -> Option<Arc<[Sighting]>> {
    let kind = response.header("content-type").unwrap_or_default();
    let is_script = kind.contains("script") || url.path().ends_with(".js");
    let is_json = matches!(response.body.trim_ascii_start(), [b'{' | b'[', ..])
        && serde_json::from_slice::<serde::de::IgnoredAny>(&response.body).is_ok();
    let found =
        (is_json || is_script).then(|| addresses_in(&String::from_utf8_lossy(&response.body)))?;
    // A script's addresses start from its page, which is not known here, and not from its own folder.
    let base = if is_json { url.clone() } else { url.join("/").ok()? };
    let resolve = |(written, holder): (String, _)| {
        let mut url = base.join(&written).ok().filter(|url| url.scheme().starts_with("http"))?;
        url.set_fragment(None);
        Some(Sighting::unseen(url, Some(holder)))
    };
    Some(merged(found.into_iter().filter_map(resolve)))
        .filter(|found| !found.is_empty())
        .map(Arc::from)
}

impl Recording {
    /// As the browser first had it, if it was rendered.
    pub fn html(&self) -> &[u8] {
        let body = self.answer.as_ref().map_or(&[][..], |response| &response.body);
        self.snapshots.first().map_or(body, String::as_bytes)
    }

    pub fn now(answer: Result<Response, Failure>) -> Self {
        Self { at: SystemTime::now(), answer, snapshots: Vec::new(), is_revalidated: false }
    }
}
