//! Conditional requests (RFC 9110, 13): asking for a page only if it has changed.

use reqwest::header::{HeaderMap, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH};

use super::Response;

/// The headers that ask whether an earlier response still holds. With none, a request is plain.
#[derive(Debug, Clone, Default)]
pub struct Validators(pub(super) HeaderMap);

const NAMES: [&str; 2] = ["etag", "last-modified"];

impl Validators {
    /// From the headers of that response.
    pub fn of(headers: &[(String, String)]) -> Self {
        let conditions = NAMES.into_iter().zip([IF_NONE_MATCH, IF_MODIFIED_SINCE]);
        let condition = |(name, condition)| {
            let (_, value) = headers.iter().find(|(key, _)| key == name)?;
            Some((condition, HeaderValue::from_str(value).ok()?))
        };
        Self(conditions.filter_map(condition).collect())
    }
}

impl Response {
    /// This response, as a later 304 vouches for it.
    pub fn freshened(mut self, not_modified: Self) -> Self {
        let is_kept = |name: &str| NAMES.contains(&name) || name == "date";
        for (name, value) in not_modified.headers.into_iter().filter(|(name, _)| is_kept(name)) {
            self.headers.retain(|(key, _)| *key != name);
            self.headers.push((name, value));
        }
        self
    }
}
