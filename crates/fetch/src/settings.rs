use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use garimpo_base::{Error, Result};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use url::Url;

/// Longer times and larger counts are mistakes, and would overflow a clock or a semaphore.
const MAX_TIME: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_COUNT: usize = 100_000;

#[derive(Clone, Debug, Serialize, Deserialize, PartialEq)]
#[serde(default)]
pub struct Settings {
    /// The pause between requests to one site.
    pub delay: Duration,
    /// Requests in flight to one site.
    pub concurrency: usize,
    /// By registrable domain: a delay and a concurrency in place of those two.
    #[serde(skip)]
    pub paces: BTreeMap<String, (Duration, usize)>,
    pub user_agent: String,
    /// Sent to the site of the start URL only.
    pub headers: Vec<(String, String)>,
    /// Takes the place of the proxies that the environment names.
    pub proxy: Option<String>,
    /// For a whole request, from connecting to the last byte.
    pub timeout: Duration,
    /// Bytes, before and after decompression.
    pub max_body: usize,
    pub max_in_flight: usize,
    /// Requests in flight to one server address, loopback excepted.
    pub max_per_address: usize,
    /// Lets a start URL with a public domain name be at a private or loopback address.
    pub allow_private: bool,
    pub render: bool,
    /// The browser's program, if it is not to be sought on `PATH`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chromium: Option<PathBuf>,
    /// A WARC file that answers in place of the network.
    pub replay: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            delay: Duration::from_secs(1),
            concurrency: 1,
            paces: BTreeMap::new(),
            user_agent: concat!("garimpo/", env!("CARGO_PKG_VERSION"), " (focused crawler)").into(),
            headers: Vec::new(),
            proxy: None,
            timeout: Duration::from_secs(10),
            max_body: garimpo_page::MAX_BYTES,
            max_in_flight: 64,
            max_per_address: 2,
            allow_private: false,
            render: false,
            chromium: None,
            replay: None,
        }
    }
}

impl Settings {
    pub fn pace_on(&self, site: &str) -> (Duration, usize) {
        self.paces.get(site).copied().unwrap_or((self.delay, self.concurrency))
    }

    pub fn check(&self) -> Result<()> {
        let mut paces = self.paces.values().copied().chain([(self.delay, self.concurrency)]);
        let caps =
            [("--max-in-flight", self.max_in_flight), ("--max-per-address", self.max_per_address)];
        for (flag, count) in paces.clone().map(|(_, width)| ("--concurrency", width)).chain(caps) {
            if !(1..=MAX_COUNT).contains(&count) {
                return Err(Error::input(format!("{flag} must be from 1 to {MAX_COUNT}")));
            }
        }
        if self.timeout.is_zero() || self.timeout > MAX_TIME {
            return Err(Error::input("--timeout must be more than 0 and at most a day"));
        }
        if paces.any(|(delay, _)| delay > MAX_TIME) {
            return Err(Error::input("--delay must be at most a day"));
        }
        if self.max_body == 0 {
            return Err(Error::input("--max-body must be more than 0"));
        }
        self.user_agent_value()?;
        self.extra_headers()?;
        self.proxy_url().map(drop)
    }

    pub(super) fn user_agent_value(&self) -> Result<HeaderValue> {
        let value = HeaderValue::from_str(self.user_agent.trim()).ok();
        value.filter(|value| !value.is_empty()).ok_or_else(|| {
            Error::input("--user-agent must be one line of text, such as \"mybot/1.0 (contact)\"")
        })
    }

    pub(super) fn extra_headers(&self) -> Result<HeaderMap> {
        self.headers.iter().map(|(name, value)| checked_header(name, value)).collect()
    }

    /// No message repeats the proxy's URL, which may hold a password.
    pub(super) fn proxy_url(&self) -> Result<Option<Url>> {
        let Some(proxy) = self.proxy.as_deref().map(str::trim) else { return Ok(None) };
        let scheme = if proxy.contains("://") { "" } else { "http://" };
        match Url::parse(&format!("{scheme}{proxy}")) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
            Ok(url) => Err(Error::input(format!(
                "--proxy: {} proxies are not supported; give an http:// or https:// one",
                url.scheme()
            ))),
            Err(error) => Err(Error::input(format!(
                "--proxy is not a URL ({error}); write it as http://host:port"
            ))),
        }
    }
}

/// Reads `Name: value`.
pub fn parse_header(line: &str) -> Result<(String, String)> {
    let (name, value) = line
        .split_once(':')
        .ok_or_else(|| Error::input("--header needs a colon; write it as \"Name: value\""))?;
    let (name, value) = (name.trim(), value.trim());
    checked_header(name, value)?;
    Ok((name.to_owned(), value.to_owned()))
}

fn checked_header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue)> {
    let refuse = |problem: &str| Error::input(format!("--header {name:?} {problem}"));
    let name = HeaderName::try_from(name)
        .map_err(|_| refuse("is not a header name; use letters, digits and hyphens"))?;
    let value = HeaderValue::from_str(value)
        .map_err(|_| refuse("has a line break or control character in its value; remove it"))?;
    match name.as_str() {
        "user-agent" => Err(refuse("also selects the rules of robots.txt; use --user-agent")),
        "content-length" | "transfer-encoding" | "connection" | "upgrade" => {
            Err(refuse("is set by the connection itself; leave it out"))
        }
        _ => Ok((name, value)),
    }
}
