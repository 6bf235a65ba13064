//! What all sites share: connections, caps and each site's pace.

use std::mem::take;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use garimpo_base::{Error, Result, lock};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, HeaderMap, HeaderValue};
use rustc_hash::FxHashMap;
use tokio::sync::Semaphore;
use tokio::time::timeout_at;
use tracing::debug;
use url::Url;

use super::address::{Names, Zone};
use super::body::{self, Wanted};
use super::cookies::Cookies;
use super::pace::Pace;
use super::replay::Recording;
use super::request::Request;
use super::{Failure, Response, Settings, robots};
use crate::sitemap;

#[cfg(feature = "browser")]
use super::browser::Browser;

const ACCEPTED_TYPES: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/// Longer than most delays, and short enough that a thousand sites do not use up our descriptors.
const KEEP_IDLE: Duration = Duration::from_secs(4);

pub struct Shared {
    pub settings: Settings,
    pub extra_headers: HeaderMap,
    pub names: Arc<Names>,
    pub recording: Option<Recording>,
    #[cfg(feature = "browser")]
    pub browser: Option<Browser>,
    direct: reqwest::Client,
    proxied: Option<reqwest::Client>,
    environment: Matcher,
    in_flight: Semaphore,
    servers: Mutex<FxHashMap<Route, Arc<Semaphore>>>,
    paces: Mutex<FxHashMap<String, Arc<Pace>>>,
}

/// How a request that the address policy has admitted travels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Route {
    Direct(IpAddr),
    /// Only the proxy knows this host's address.
    Proxy(String),
}

fn builder(settings: &Settings) -> Result<reqwest::ClientBuilder> {
    let headers = [(ACCEPT, ACCEPTED_TYPES), (ACCEPT_ENCODING, body::ACCEPTED_CODINGS)];
    let headers = headers.map(|(name, value)| (name, HeaderValue::from_static(value)));
    Ok(reqwest::Client::builder()
        .user_agent(settings.user_agent_value()?)
        .default_headers(headers.into_iter().collect())
        .redirect(reqwest::redirect::Policy::none())
        .pool_idle_timeout(KEEP_IDLE)
        // `body` decompresses: reqwest's decoders refuse what browsers accept.
        .no_gzip()
        .no_brotli()
        .no_deflate()
        .no_zstd()
        .http1_title_case_headers()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true))
}

impl Shared {
    pub fn new(settings: &Settings) -> Result<Self> {
        settings.check()?;
        if settings.render && !cfg!(feature = "browser") {
            return Err(Error::MissingFeature { feature: "browser" });
        }
        let names = Arc::new(Names::default());
        let failed = |error: reqwest::Error| {
            Error::Failed(format!("HTTP cannot be set up: {}", Failure::from(error)))
        };
        let direct = builder(settings)?.no_proxy().dns_resolver(names.clone());
        let names_a_proxy = |(name, _): (std::ffi::OsString, _)| {
            ["all_proxy", "http_proxy", "https_proxy"].iter().any(|v| name.eq_ignore_ascii_case(v))
        };
        let proxied = match settings.proxy_url()? {
            Some(url) => Some(builder(settings)?.proxy(reqwest::Proxy::all(url).map_err(failed)?)),
            None if std::env::vars_os().any(names_a_proxy) => Some(builder(settings)?),
            None => None,
        };
        Ok(Self {
            settings: settings.clone(),
            extra_headers: settings.extra_headers()?,
            names,
            recording: settings.replay.as_deref().map(Recording::open).transpose()?,
            #[cfg(feature = "browser")]
            browser: settings
                .render
                .then(|| Browser::find(settings.chromium.as_deref()))
                .transpose()?,
            direct: direct.build().map_err(failed)?,
            proxied: proxied.map(reqwest::ClientBuilder::build).transpose().map_err(failed)?,
            environment: Matcher::from_env(),
            in_flight: Semaphore::new(settings.max_in_flight),
            servers: Mutex::default(),
            paces: Mutex::default(),
        })
    }

    /// One for each site, however many visits reach it.
    pub fn pace_of(&self, site: &str) -> Arc<Pace> {
        let (delay, concurrency) = self.settings.pace_on(site);
        let new = || Arc::new(Pace::new(site, delay, concurrency));
        lock(&self.paces).entry(site.to_owned()).or_insert_with(new).clone()
    }

    pub fn uses_proxy(&self, url: &Url) -> bool {
        let by_environment = || {
            let origin = url.origin().ascii_serialization().parse();
            Zone::of_url(url) != Zone::Loopback
                && origin.is_ok_and(|origin| self.environment.intercept(&origin).is_some())
        };
        self.proxied.is_some() && (self.settings.proxy.is_some() || by_environment())
    }

    /// The cap on a server that many sites may share.
    fn server_cap(&self, route: &Route) -> Option<Arc<Semaphore>> {
        if matches!(route, Route::Direct(address) if Zone::of_address(*address) == Zone::Loopback) {
            return None;
        }
        let new = || Arc::new(Semaphore::new(self.settings.max_per_address));
        Some(lock(&self.servers).entry(route.clone()).or_insert_with(new).clone())
    }

    /// Waits for the request's turn, sends it, and tells the pace how it went.
    pub async fn send(
        &self,
        mut request: Request,
        route: &Route,
        pace: &Pace,
        cookies: &Cookies,
    ) -> Result<Response, Failure> {
        let server = self.server_cap(route);
        let caps = || async {
            let at_server = match &server {
                Some(server) => server.acquire().await.ok(),
                None => None,
            };
            (at_server, self.in_flight.acquire().await)
        };
        let (turn, _permits) = pace.turn(caps).await;
        let Request { ref method, ref url, wanted, .. } = request;
        let (mut headers, body) = (take(&mut request.headers), request.body.take());
        cookies.add(url, &mut headers);
        let client = match (route, &self.proxied) {
            (Route::Proxy(_), Some(proxied)) => proxied,
            _ => &self.direct,
        };
        let mut outgoing = client.request(method.clone(), url.clone()).headers(headers);
        if let Some(body) = body {
            outgoing = outgoing.body(body);
        }
        let deadline = turn.started + self.settings.timeout;
        let outcome = match timeout_at(deadline, outgoing.send()).await {
            Err(_) => Err(Failure::TimedOut { again: false }),
            Ok(Err(error)) => Err(error.into()),
            Ok(Ok(incoming)) => {
                cookies.keep(url, incoming.headers());
                let limit = if wanted == Wanted::Start {
                    robots::MAX_BYTES
                } else {
                    // robots.txt is a static file, whose speed says nothing of the pages'.
                    turn.note_latency();
                    self.settings.max_body.max(if wanted == Wanted::Sitemap {
                        sitemap::MAX_BYTES
                    } else {
                        0
                    })
                };
                // A sitemap may be many times the size of a page.
                let more_time = if wanted == Wanted::Sitemap {
                    self.settings.timeout * 5
                } else {
                    Duration::ZERO
                };
                body::download(incoming, wanted, limit, deadline + more_time).await
            }
        };
        log(&request, &outcome, turn.started.elapsed());
        turn.finish(&outcome);
        outcome
    }
}

fn log(request: &Request, outcome: &Result<Response, Failure>, took: Duration) {
    debug!(
        method = %request.method,
        url = %request.url_for_log(),
        status = outcome.as_ref().ok().map(|response| response.status),
        // Not its text, which comes from other libraries and may name the proxy.
        failure = outcome.as_ref().err().map(Failure::reason),
        ms = took.as_millis(),
        bytes = outcome.as_ref().ok().map(|response| response.body.len()),
        "request ended"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_at_one_address_share_a_cap_but_loopback_has_none() {
        let shared = Shared::new(&Settings { max_per_address: 1, ..Settings::default() }).unwrap();
        let cap = |address: &str| shared.server_cap(&Route::Direct(address.parse().unwrap()));
        let _taken = cap("192.0.2.1").unwrap().try_acquire_owned().unwrap();
        assert_eq!(cap("192.0.2.1").unwrap().available_permits(), 0);
        assert_eq!(cap("192.0.2.2").unwrap().available_permits(), 1);
        assert!(cap("127.0.0.1").is_none());
    }
}
