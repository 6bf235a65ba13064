use reqwest::header::HeaderMap;
use url::{Position, Url};

use super::body::Wanted;

#[derive(Clone)]
pub struct Request {
    pub method: reqwest::Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    pub wanted: Wanted,
    /// Its query may hold an API's key, which no log may show.
    pub has_secret_query: bool,
}

impl Request {
    pub fn get(url: &Url, wanted: Wanted) -> Self {
        let (method, headers) = (reqwest::Method::GET, HeaderMap::new());
        Self { method, url: url.clone(), headers, body: None, wanted, has_secret_query: false }
    }

    pub fn url_for_log(&self) -> String {
        let mut url = self.url.clone();
        if self.has_secret_query {
            url.set_query(None);
        }
        without_credentials(&url)
    }
}

/// The URL as a log may show it: without `user:password`.
pub fn without_credentials(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logged_url_has_no_user_password_or_key() {
        let url = Url::parse("https://ana:secret@a.test:8080/x?k=2").unwrap();
        let page = Request::get(&url, Wanted::Anything);
        assert_eq!(page.url_for_log(), "https://a.test:8080/x?k=2");
        let call = Request { has_secret_query: true, ..page };
        assert_eq!(call.url_for_log(), "https://a.test:8080/x");
    }
}
