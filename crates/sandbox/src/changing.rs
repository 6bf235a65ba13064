//! Serves a generated site in whichever week its `site.json` names now, with its validators.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::http::{HeaderMap, HeaderName, header};
use garimpo_base::files;
use sha2::{Digest, Sha256};

use super::description::{Description, MAX_DESCRIPTION_BYTES};
use super::generated::GeneratedSite;

const WEEK: Duration = Duration::from_secs(7 * 86_400);
/// Monday, 6 January 2020, so that every week is in the past.
const WEEK_ZERO: Duration = Duration::from_secs(1_578_268_800);

#[derive(Debug, Clone)]
pub struct ChangingSite {
    file: PathBuf,
    latest: Arc<Mutex<Version>>,
}

#[derive(Debug)]
struct Version {
    description: Vec<u8>,
    site: Arc<GeneratedSite>,
}

pub enum Validator {
    Tag(String),
    Date(SystemTime),
}

impl ChangingSite {
    pub fn new(file: PathBuf, description: Vec<u8>, site: GeneratedSite) -> Self {
        Self { file, latest: Arc::new(Mutex::new(Version { description, site: site.into() })) }
    }

    /// While its file is missing or wrong, the site stays as it was.
    pub fn now(&self) -> Arc<GeneratedSite> {
        let mut latest = self.latest.lock().expect("generating does not panic");
        if let Ok(description) = files::read(&self.file, MAX_DESCRIPTION_BYTES)
            && description != latest.description
            && let Ok(parsed) = Description::parse(&self.file, &description)
            && let Ok(Some(site)) = parsed.generate(&self.file)
        {
            *latest = Version { description, site: site.into() };
        }
        latest.site.clone()
    }

    pub fn validator(&self, target: &str, body: &[u8]) -> Option<Validator> {
        let site = self.now();
        if site.sends_etag() {
            let digest = garimpo_base::hex(&Sha256::digest(body)[..8]);
            return Some(Validator::Tag(format!("\"{digest}\"")));
        }
        site.modified_in(target).map(|week| Validator::Date(UNIX_EPOCH + WEEK_ZERO + WEEK * week))
    }
}

impl Validator {
    pub fn header(&self) -> (HeaderName, String) {
        match self {
            Self::Tag(tag) => (header::ETAG, tag.clone()),
            Self::Date(date) => (header::LAST_MODIFIED, httpdate::fmt_http_date(*date)),
        }
    }

    /// Whether a request shows that its client has this version.
    pub fn is_known_to(&self, request: &HeaderMap) -> bool {
        let value = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or("");
        match self {
            Self::Tag(tag) => value(header::IF_NONE_MATCH).contains(tag),
            Self::Date(date) => httpdate::parse_http_date(value(header::IF_MODIFIED_SINCE))
                .is_ok_and(|since| *date <= since),
        }
    }
}
