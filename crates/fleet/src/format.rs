//! What a fleet keeps on the server, as versioned JSON.

use std::time::Duration;

use bytes::Bytes;
use garimpo_base::{Error, Result, named_enum};
use garimpo_crawl::Plan;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

const VERSION: u64 = 1;

/// What all sites of a crawl share. It is written once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    /// Tells this crawl from an earlier one of its name.
    pub id: String,
    /// The version that submitted it. Another may order requests differently, or store them so.
    pub toolkit: String,
    pub model_name: String,
    pub model_digest: String,
    /// Without start URLs, which are in the records.
    pub plan: Plan,
    pub terms: Terms,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Terms {
    /// How long the server waits to hear from a site's worker: JetStream's `AckWait`.
    pub deadline: Duration,
    /// Failures, or lost workers in a row, after which a site is set aside.
    pub tries: u32,
    pub replicas: usize,
    /// The room that the crawl's streams share on the server, if they are to have a limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<i64>,
}

impl Terms {
    /// How often a worker renews its hold.
    pub(super) fn beat(&self) -> Duration {
        self.deadline / 6
    }

    /// How long a worker may fetch after it sent a renewal that the server took.
    pub(super) fn permit(&self) -> Duration {
        self.deadline / 2
    }

    /// How long a record must stand still before another worker takes it. Beyond the permit, this
    /// leaves time for the last request to arrive.
    pub(super) fn silence(&self) -> Duration {
        self.deadline * 3 / 4
    }
}

/// A message in the work queue.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    /// The [`Order::id`].
    pub crawl: String,
    pub site: String,
}

named_enum! {
    pub enum State("state") {
        Waiting = "waiting",
        Running = "running",
        Done = "done",
        Failed = "failed",
    }
}

impl State {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }
}

/// How one site stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    /// The registrable domain, whatever the scope: that is the unit of politeness.
    pub site: String,
    /// Each with its place among all of the crawl's.
    pub starts: Vec<(usize, Url)>,
    pub state: State,
    /// Who has it, or had it last.
    pub worker: Option<String>,
    /// Drawn by that worker when it took the site.
    pub hold: Option<String>,
    pub failures: u32,
    /// Workers that fell silent on it since its last checkpoint.
    pub workers_lost: u32,
    /// What last went wrong.
    pub reason: Option<String>,
    pub requests: usize,
    pub entities: usize,
    pub saved: Option<Saved>,
}

impl Record {
    pub fn new(site: String) -> Self {
        Self {
            site,
            starts: Vec::new(),
            state: State::Waiting,
            worker: None,
            hold: None,
            failures: 0,
            workers_lost: 0,
            reason: None,
            requests: 0,
            entities: 0,
            saved: None,
        }
    }

    /// The object that `collect` takes, once there is one.
    pub fn result(&self) -> Option<String> {
        let saved = self.saved.as_ref().filter(|saved| saved.is_result && self.state.is_final())?;
        Some(saved.object(0))
    }
}

/// A site's store in the object store: a whole copy, then what each checkpoint added to it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Saved {
    /// The site's key, then a name that is never used again.
    pub series: String,
    pub pieces: usize,
    /// It is one copy, made after the crawl of the site ended.
    pub is_result: bool,
}

impl Saved {
    pub fn object(&self, piece: usize) -> String {
        format!("{}/{piece}", self.series)
    }

    pub fn objects(&self) -> impl Iterator<Item = String> {
        (0..self.pieces).map(|piece| self.object(piece))
    }
}

/// A site's name in keys, subjects and objects, which allow few signs.
pub fn key_of(site: &str) -> String {
    garimpo_base::hex(&Sha256::digest(site)[..12])
}

pub fn encode(value: &impl Serialize) -> Bytes {
    let mut json = serde_json::to_value(value).expect("plain data");
    json["version"] = VERSION.into();
    json.to_string().into()
}

/// An order may hold passwords, so serde's words, which quote values, are left out.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let foreign = || {
        Error::input(
            "the server holds data under this --name that is not a crawl's; choose another",
        )
    };
    let json: Value = serde_json::from_slice(bytes).map_err(|_| foreign())?;
    match json["version"].as_u64().ok_or_else(foreign)? {
        ..=VERSION => serde_json::from_value(json).map_err(|_| foreign()),
        version => Err(Error::input(format!(
            "the crawl on the server is in format {version}, newer than this toolkit's {VERSION}; \
             upgrade the toolkit"
        ))),
    }
}

/// A name that nobody else will draw.
pub fn unique_name() -> String {
    garimpo_base::hex(&rand::random::<[u8; 8]>())
}
