//! One site's crawl, as its servers see it. Every request passes through here, the browser's too.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use garimpo_base::lock;
use garimpo_page::site_of;
use reqwest::header::{ACCEPT_LANGUAGE, AUTHORIZATION, COOKIE, HeaderValue};
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::sync::OnceCell;
use tracing::debug;
use url::{Position, Url};

use super::address::{Zone, fixed_address};
use super::body::Wanted;
use super::cookies::Cookies;
use super::pace::Pace;
use super::replay::Attempts;
use super::request::Request;
use super::robots::Robots;
use super::shared::{Route, Shared};
use super::{Failure, Response, Validators};

const ROBOTS_ATTEMPTS: usize = 4;
const ROBOTS_REDIRECTS: usize = 10;
const ROBOTS_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a robots.txt that could not be read is left alone.
const ROBOTS_FAILURE_LIFE: Duration = Duration::from_secs(60);

pub struct Visit {
    pub(super) shared: Arc<Shared>,
    start: Url,
    site: String,
    /// Whether the user named this site, and not a link.
    is_named: bool,
    zone: OnceCell<Zone>,
    cookies: Cookies,
    origins: Mutex<FxHashMap<String, Arc<Origin>>>,
    robots_exchanges: Mutex<Vec<(Url, Response)>>,
    timed_out: Mutex<FxHashSet<Url>>,
    replayed: Attempts,
}

struct Origin {
    is_own_site: bool,
    pace: Arc<Pace>,
    /// Locked while it is being read, so that it is read once.
    robots: tokio::sync::Mutex<Option<Reading>>,
}

struct Reading {
    robots: Result<Arc<Robots>, Failure>,
    expires: Instant,
}

impl Visit {
    pub(super) fn new(shared: Arc<Shared>, start: &Url, linked_from: Option<Zone>) -> Self {
        Self {
            shared,
            start: start.clone(),
            site: site_of(start),
            is_named: linked_from.is_none(),
            zone: OnceCell::new_with(linked_from),
            cookies: Cookies::default(),
            origins: Mutex::default(),
            robots_exchanges: Mutex::default(),
            timed_out: Mutex::default(),
            replayed: Attempts::default(),
        }
    }

    /// Whether robots.txt and the address policy let this URL be requested.
    pub async fn allows(&self, url: &Url) -> Result<(), Failure> {
        if self.robots(url).await?.allows(url) { Ok(()) } else { Err(Failure::Disallowed) }
    }

    /// One hop and one attempt, when its turn comes. Dropping the future gives the turn up.
    pub async fn get(&self, url: &Url) -> Result<Response, Failure> {
        self.get_if_changed(url, Validators::default()).await
    }

    /// As `get`, but the server may answer 304.
    pub async fn get_if_changed(&self, url: &Url, since: Validators) -> Result<Response, Failure> {
        self.allows(url).await?;
        self.send(Request { headers: since.0, ..Request::get(url, Wanted::Page) }).await
    }

    /// As `get_if_changed`, with the limits of a sitemap.
    pub async fn get_sitemap(&self, url: &Url, since: Validators) -> Result<Response, Failure> {
        self.allows(url).await?;
        self.send(Request { headers: since.0, ..Request::get(url, Wanted::Sitemap) }).await
    }

    /// As `get`, for a file of any kind.
    pub async fn get_file(&self, url: &Url) -> Result<Response, Failure> {
        self.allows(url).await?;
        self.send(Request::get(url, Wanted::Anything)).await
    }

    /// Asks an API that the user named, at the site's pace. robots.txt is for crawlers: SearXNG's and
    /// Wikipedia's keep them out of the very API that they offer to programs.
    pub async fn call(&self, url: &Url) -> Result<Response, Failure> {
        let mut request = Request { has_secret_query: true, ..Request::get(url, Wanted::Anything) };
        // SearXNG's limiter refuses a request without it. English is what it assumes otherwise.
        if !self.shared.extra_headers.contains_key(ACCEPT_LANGUAGE) {
            request.headers.insert(ACCEPT_LANGUAGE, HeaderValue::from_static("en"));
        }
        self.send(request).await
    }

    /// Those that robots.txt names; `None` if it cannot be read.
    pub async fn sitemaps(&self, start: &Url) -> Option<Vec<Url>> {
        self.robots(start).await.ok().map(|robots| robots.sitemaps.clone())
    }

    /// The responses to requests for robots.txt since the last call, which a replay needs too.
    pub fn take_robots_exchanges(&self) -> Vec<(Url, Response)> {
        std::mem::take(&mut lock(&self.robots_exchanges))
    }

    /// Always fails, as this build has no browser.
    #[cfg(not(feature = "browser"))]
    pub async fn render(
        &self,
        _url: &Url,
        _response: &Response,
        _max_steps: usize,
        _in_scope: &(dyn Fn(&Url) -> bool + Sync),
    ) -> Result<Vec<String>, Failure> {
        Err(Failure::Browser("this build lacks the Cargo feature `browser`".into()))
    }

    pub(super) fn is_own_site(&self, url: &Url) -> bool {
        self.origin(url).is_own_site
    }

    /// Applies everything but robots.txt.
    pub(super) async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        let url = request.url.clone();
        if let Some(recording) = &self.shared.recording {
            return recording.answer(&url, &self.replayed);
        }
        let (route, origin) = (self.route(&url).await?, self.origin(&url));
        if self.is_named && origin.is_own_site {
            let is_downgrade = self.start.scheme() == "https" && url.scheme() == "http";
            for (name, value) in &self.shared.extra_headers {
                if !(is_downgrade && [AUTHORIZATION, COOKIE].contains(name)) {
                    request.headers.append(name, value.clone());
                }
            }
        }
        // Boxed, so that the futures of a thousand waiting sites stay small.
        match Box::pin(self.shared.send(request, &route, &origin.pace, &self.cookies)).await {
            Err(Failure::TimedOut { .. }) => {
                Err(Failure::TimedOut { again: !lock(&self.timed_out).insert(url) })
            }
            outcome => outcome,
        }
    }

    fn origin(&self, url: &Url) -> Arc<Origin> {
        let (scheme, host) = (url.scheme(), &url[Position::BeforeHost..Position::AfterPort]);
        let new = || {
            let site = site_of(url);
            let pace = self.shared.pace_of(&site);
            Arc::new(Origin { is_own_site: site == self.site, pace, robots: Default::default() })
        };
        lock(&self.origins).entry(format!("{scheme}:{host}")).or_insert_with(new).clone()
    }

    /// The address policy. Nothing but a look-up is sent, and from loopback not even that.
    async fn route(&self, url: &Url) -> Result<Route, Failure> {
        let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"));
        let host = host.ok_or(Failure::BadUrl)?;
        let zone = *self.zone.get_or_try_init(|| self.start_zone()).await?;
        let is_proxied = self.shared.uses_proxy(url);
        // The start's own site may have names for loopback, as in a hosts file.
        if is_proxied || (zone == Zone::Loopback && !(self.is_named && self.is_own_site(url))) {
            zone.admits(Zone::of_url(url))?;
        }
        if is_proxied {
            return Ok(Route::Proxy(host.to_owned()));
        }
        let address = self.address(url).await?;
        zone.admits(Zone::of_address(address))?;
        Ok(Route::Direct(address))
    }

    /// A public name is held to be public whatever DNS says, since its owner writes the answer.
    async fn start_zone(&self) -> Result<Zone, Failure> {
        let claimed = Zone::of_url(&self.start);
        let is_trusted = claimed != Zone::Public || self.shared.settings.allow_private;
        if !is_trusted || self.shared.uses_proxy(&self.start) {
            return Ok(claimed);
        }
        self.address(&self.start).await.map(Zone::of_address)
    }

    async fn address(&self, url: &Url) -> Result<IpAddr, Failure> {
        if let Some(address) = fixed_address(url) {
            return Ok(address);
        }
        let look_up = self.shared.names.look_up(url.host_str().unwrap_or_default());
        let answer = tokio::time::timeout(self.shared.settings.timeout, look_up).await;
        answer.unwrap_or_else(|_| Err(Failure::UnknownHost("DNS did not answer".into())))
    }

    async fn robots(&self, url: &Url) -> Result<Arc<Robots>, Failure> {
        let origin = self.origin(url);
        let mut reading = origin.robots.lock().await;
        if let Some(reading) = reading.as_ref().filter(|reading| reading.expires > Instant::now()) {
            return reading.robots.clone();
        }
        let fresh = Box::pin(self.read_robots(url)).await.map(Arc::new);
        debug!(
            origin = %url.origin().ascii_serialization(),
            sitemaps = fresh.as_ref().ok().map(|robots| robots.sitemaps.len()),
            failure = fresh.as_ref().err().map(Failure::reason),
            "read robots.txt"
        );
        let life = if fresh.is_ok() { ROBOTS_LIFE } else { ROBOTS_FAILURE_LIFE };
        // An old copy serves while the file is unreachable (RFC 9309, 2.4).
        let old = reading.take().and_then(|reading| reading.robots.ok());
        let robots = fresh.or_else(|failure| old.ok_or(failure));
        if let Ok(robots) = &robots {
            origin.pace.slow_to(robots.crawl_delay);
        }
        *reading = Some(Reading { robots: robots.clone(), expires: Instant::now() + life });
        robots
    }

    /// RFC 9309, 2.3.1: a file that is not there allows all; one that cannot be reached, nothing.
    async fn read_robots(&self, page: &Url) -> Result<Robots, Failure> {
        let mut url = page.join("/robots.txt").map_err(|_| Failure::BadUrl)?;
        let (mut attempts, mut redirects) = (1, 0);
        loop {
            let outcome = self.send(Request::get(&url, Wanted::Start)).await;
            if let Ok(response) = &outcome {
                lock(&self.robots_exchanges).push((url.clone(), response.clone()));
            }
            let is_transient =
                outcome.as_ref().map_or_else(Failure::is_transient, Response::is_transient);
            if is_transient && attempts < ROBOTS_ATTEMPTS {
                attempts += 1;
                continue;
            }
            let response = match outcome {
                Ok(response) => response,
                Err(Failure::NotRecorded) => return Ok(Robots::default()),
                Err(refusal) if redirects == 0 && !refusal.was_requested() => return Err(refusal),
                Err(failure) => return Err(Failure::RobotsUnavailable(failure.to_string())),
            };
            match (response.status, response.redirect(&url)) {
                (_, Some(next)) if redirects < ROBOTS_REDIRECTS => {
                    (url, redirects) = (next, redirects + 1);
                }
                (200..300, _) => {
                    let user_agent = &self.shared.settings.user_agent;
                    return Ok(Robots::parse(&response.body, &url, user_agent));
                }
                // A proxy's 407 says nothing of the file.
                (status @ (407 | 408 | 429 | 500..), _) => {
                    return Err(Failure::RobotsUnavailable(format!("status {status}")));
                }
                _ => return Ok(Robots::default()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Client;
    use crate::Settings;

    /// Only decides: no case here needs a look-up, and `route` opens no connection.
    async fn refusal(proxy: Option<&str>, start: &str, target: &str) -> Option<Failure> {
        let settings = Settings { proxy: proxy.map(String::from), ..Settings::default() };
        let visit = Client::new(&settings).unwrap().visit(&Url::parse(start).unwrap());
        visit.route(&Url::parse(target).unwrap()).await.err()
    }

    #[tokio::test]
    async fn the_policy_holds_with_and_without_a_proxy() {
        let (public, local) = ("https://example.com/", "http://localhost:1/");
        for proxy in [None, Some("127.0.0.1:1")] {
            for (start, target, expected) in [
                (public, "http://10.0.0.1/", Some(Failure::PrivateAddress)),
                (public, "http://[::ffff:127.0.0.1]/", Some(Failure::PrivateAddress)),
                (public, "http://a.localhost/", Some(Failure::PrivateAddress)),
                (public, "ftp://example.com/", Some(Failure::BadUrl)),
                (local, "http://example.com/", Some(Failure::LeavesLoopback)),
                (local, "http://10.0.0.1/", Some(Failure::LeavesLoopback)),
                (local, "http://127.0.0.1:2/", None),
            ] {
                assert_eq!(refusal(proxy, start, target).await, expected, "{start} to {target}");
            }
        }
    }
}
