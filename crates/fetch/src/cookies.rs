use std::sync::Mutex;

use garimpo_base::lock;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{COOKIE, HeaderMap, HeaderValue, SET_COOKIE};
use url::Url;

/// Common servers refuse a header of 8 KB.
const MAX_HEADER_BYTES: usize = 7_000;

/// One site's cookies.
#[derive(Default)]
pub struct Cookies(Mutex<Jar>);

impl Cookies {
    pub fn keep(&self, url: &Url, response: &HeaderMap) {
        let all = response.get_all(SET_COOKIE).iter();
        lock(&self.0).set_cookies(&mut all.filter(|cookie| !is_preference(url, cookie)), url);
    }

    /// A cookie that the request already has, from the user or the browser, keeps its value.
    pub fn add(&self, url: &Url, request: &mut HeaderMap) {
        let mut jar = lock(&self.0);
        let mut kept = jar.cookies(url);
        if kept.take_if(|kept| kept.len() > MAX_HEADER_BYTES).is_some() {
            // A site that sets a cookie on every page would soon refuse us: be a new visitor.
            *jar = Jar::default();
        }
        let mut pairs: Vec<&[u8]> = request.get_all(COOKIE).iter().flat_map(split).collect();
        let given = pairs.len();
        for pair in kept.iter().flat_map(split) {
            if pairs[..given].iter().all(|other| name(other) != name(pair)) {
                pairs.push(pair);
            }
        }
        if !pairs.is_empty()
            && let Ok(joined) = HeaderValue::from_bytes(&pairs.join(&b"; "[..]))
        {
            request.insert(COOKIE, joined);
        }
    }
}

/// Whether a cookie keeps a choice that its URL made, such as a language or a sort order. Later
/// pages must not depend on which links came before them.
fn is_preference(url: &Url, cookie: &HeaderValue) -> bool {
    let pair =
        String::from_utf8_lossy(split(cookie).next().unwrap_or_default()).to_ascii_lowercase();
    let (name, value) = pair.split_once('=').unwrap_or_default();
    let is_about = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_echo = url.query_pairs().any(|(_, given)| given.eq_ignore_ascii_case(value))
        || url.path().split('/').any(|segment| segment.eq_ignore_ascii_case(value));
    // An id of the visit is longer, and a mere flag shorter.
    (2..=16).contains(&value.len()) && is_echo && !is_about(&["sess", "sid", "token"])
        || is_about(&["currency", "sort", "per_page", "perpage", "filter"])
            && url[url::Position::BeforePath..] != *"/"
}

fn split(header: &HeaderValue) -> impl Iterator<Item = &[u8]> {
    header.as_bytes().split(|&byte| byte == b';').map(<[u8]>::trim_ascii)
}

fn name(pair: &[u8]) -> Option<&[u8]> {
    pair.split(|&byte| byte == b'=').next()
}
