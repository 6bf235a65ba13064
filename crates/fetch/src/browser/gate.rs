//! Every request of a page is stopped here, and then refused or made by the [`Visit`].

use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::stream::{FuturesUnordered, StreamExt};
use garimpo_base::lock;
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use url::Url;

use super::assets::Assets;
use super::contact::is_contact;
use super::pipe::Events;
use super::tab::Tab;
use crate::actions::is_action;
use crate::body::{Wanted, describes_transit};
use crate::request::Request;
use crate::response::link;
use crate::{Failure, Response, Visit};

const MAX_REQUESTS_TO_LOAD: usize = 150;
const MAX_REQUESTS_A_STEP: usize = 30;
/// Of one URL in one step; more is a script that polls.
const MAX_REPEATS: usize = 5;
const ATTEMPTS: usize = 3;

pub struct Gate<'a> {
    visit: &'a Visit,
    assets: &'a Assets,
    url: &'a Url,
    in_scope: &'a (dyn Fn(&Url) -> bool + Sync),
    state: Mutex<State<'a>>,
}

#[derive(Default)]
struct State<'a> {
    /// The page itself, until the browser has asked for it.
    page: Option<&'a Response>,
    is_stepping: bool,
    /// Requests by URL since the load or the step began.
    asked: FxHashMap<Url, usize>,
    in_flight: usize,
    has_answered: bool,
    links: Vec<Url>,
}

enum Decision {
    Refuse,
    Answer(Response),
    Send { request: Box<Request>, is_asset: bool },
}

impl<'a> Gate<'a> {
    pub fn new(
        visit: &'a Visit,
        assets: &'a Assets,
        url: &'a Url,
        page: &'a Response,
        in_scope: &'a (dyn Fn(&Url) -> bool + Sync),
    ) -> Self {
        let state = Mutex::new(State { page: Some(page), ..State::default() });
        Self { visit, assets, url, in_scope, state }
    }

    pub fn begin_step(&self) {
        let mut state = lock(&self.state);
        state.is_stepping = true;
        state.asked.clear();
    }

    pub fn is_stepping(&self) -> bool {
        lock(&self.state).is_stepping
    }

    pub fn is_idle(&self) -> bool {
        let state = lock(&self.state);
        state.in_flight == 0 && !state.has_answered
    }

    /// Whether a request has been in flight at any time since this was last asked.
    pub fn was_busy(&self) -> bool {
        let mut state = lock(&self.state);
        std::mem::take(&mut state.has_answered) || state.in_flight > 0
    }

    pub fn has_links(&self) -> bool {
        !lock(&self.state).links.is_empty()
    }

    /// Where scripts tried to take the browser.
    pub fn take_links(&self) -> Vec<Url> {
        std::mem::take(&mut lock(&self.state).links)
    }

    /// Answers the tab until it dies.
    pub async fn serve(&self, tab: &Tab, mut events: Events) -> Failure {
        let mut answers = FuturesUnordered::new();
        loop {
            let mut event = tokio::select! {
                Some(()) = answers.next() => continue,
                event = events.recv() => event.unwrap_or_default(),
            };
            match event["method"].as_str() {
                Some("Fetch.requestPaused") => {
                    answers.push(self.answer(tab, event["params"].take()))
                }
                Some("Page.javascriptDialogOpening") => {
                    drop(tab.call("Page.handleJavaScriptDialog", json!({"accept": false})));
                }
                Some("Inspector.targetCrashed") => {
                    return Failure::Browser("the page crashed".into());
                }
                Some(_) => {}
                None => return Failure::Browser("Chromium stopped".into()),
            }
        }
    }

    async fn answer(&self, tab: &Tab, paused: Value) {
        let response = match self.decide(&paused, &tab.main_frame).unwrap_or(Decision::Refuse) {
            Decision::Refuse => None,
            Decision::Answer(response) => Some(response),
            Decision::Send { request, is_asset } => {
                lock(&self.state).in_flight += 1;
                let response = self.fetch(*request, is_asset).await.ok();
                let mut state = lock(&self.state);
                (state.in_flight, state.has_answered) = (state.in_flight - 1, true);
                response
            }
        };
        let id = &paused["requestId"];
        let Some(Response { status, headers, body }) = response else {
            // Unlike any other failure, an aborted navigation leaves the page as it is.
            let aborted = json!({"requestId": id, "errorReason": "Aborted"});
            return drop(tab.call("Fetch.failRequest", aborted));
        };
        let headers: Vec<_> =
            headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        let reply = json!({
            "requestId": id, "responseCode": status, "responsePhrase": "-",
            "responseHeaders": headers, "body": BASE64_STANDARD.encode(body),
        });
        drop(tab.call("Fetch.fulfillRequest", reply));
    }

    /// `None` also refuses.
    fn decide(&self, paused: &Value, main_frame: &Value) -> Option<Decision> {
        let request = read_request(self.url, &paused["request"])?;
        let (url, method) = (&request.url, &request.method);
        let mut state = lock(&self.state);
        let kind = paused["resourceType"].as_str()?;
        let is_navigation = kind == "Document" && paused["frameId"] == *main_frame;
        if is_navigation && let Some(page) = state.page.take() {
            return Some(Decision::Answer(page.clone()));
        }
        let is_asset = matches!(kind, "Script" | "Stylesheet");
        let is_data = matches!(kind, "XHR" | "Fetch" | "Preflight")
            // A prefetch is reported as a fetch, and only this header tells it apart.
            && !request.headers.contains_key("sec-purpose");
        let may_use_method = match *method {
            Method::GET | Method::HEAD | Method::OPTIONS => true,
            // Searches and pagination post; a form that posts itself unasked is neither.
            Method::POST => self.visit.is_own_site(url) && (is_data || state.is_stepping),
            _ => false,
        };
        let most = if state.is_stepping { MAX_REQUESTS_A_STEP } else { MAX_REQUESTS_TO_LOAD };
        let is_refused = !(is_asset || is_data || (is_navigation && (self.in_scope)(url)))
            || !may_use_method
            || (!is_asset && is_action(url))
            || (!is_asset && is_contact(&request, state.is_stepping))
            || state.asked.values().sum::<usize>() >= most
            || state.asked.get(url).is_some_and(|&count| count >= MAX_REPEATS);
        if is_refused {
            return Some(Decision::Refuse);
        }
        *state.asked.entry(url.clone()).or_default() += 1;
        let is_redirect = paused["redirectedRequestId"].is_string();
        if is_navigation
            && method == Method::GET
            && !is_redirect
            && url[..url::Position::AfterQuery] != self.url[..url::Position::AfterQuery]
        {
            state.links.push(request.url);
            return Some(Decision::Refuse);
        }
        Some(Decision::Send { request: Box::new(request), is_asset })
    }

    async fn fetch(&self, request: Request, is_asset: bool) -> Result<Response, Failure> {
        // First, so that the cache gives a site nothing that it could not request.
        self.visit.allows(&request.url).await?;
        if is_asset && let Some(response) = self.assets.get(&request.url) {
            return Ok(response);
        }
        let mut outcome = self.visit.send(request.clone()).await;
        for _ in 1..ATTEMPTS {
            if outcome.as_ref().map_or_else(Failure::is_transient, Response::is_transient) {
                outcome = self.visit.send(request.clone()).await;
            }
        }
        outcome.inspect(|response| {
            if is_asset && !response.is_transient() {
                self.assets.keep(&request.url, response.clone());
            }
        })
    }
}

fn read_request(page: &Url, request: &Value) -> Option<Request> {
    let mut headers = HeaderMap::new();
    for (name, value) in request["headers"].as_object()? {
        let name = HeaderName::try_from(name).ok()?;
        let is_ours = matches!(name.as_str(), "user-agent" | "accept-encoding" | "host");
        if !is_ours && !describes_transit(name.as_str()) && !name.as_str().starts_with("sec-ch-") {
            headers.append(name, HeaderValue::from_str(value.as_str()?).ok()?);
        }
    }
    let method: Method = request["method"].as_str()?.parse().ok()?;
    let mut body = Vec::new();
    for part in request["postDataEntries"].as_array().into_iter().flatten() {
        BASE64_STANDARD.decode_vec(part["bytes"].as_str()?, &mut body).ok()?;
    }
    let (url, body) =
        (link(page, request["url"].as_str()?)?, (method == Method::POST).then_some(body));
    Some(Request { method, url, headers, body, wanted: Wanted::Anything, has_secret_query: false })
}
