//! What to crawl, and how.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use garimpo_fetch as fetch;
use garimpo_learn::model::Model;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{Detector, Part, Scope, StrategyName};
use crate::penalties::Penalties;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    pub starts: Vec<Url>,
    /// The first is the crawl proper. The others are compared with it, on the same responses.
    pub runs: Vec<Run>,
    pub scope: Scope,
    pub limits: Limits,
    pub fetch: fetch::Settings,
    #[serde(default)]
    pub wanted: Wanted,
    /// None keeps what the crawl was taught before.
    #[serde(default)]
    pub taught: Option<Vec<Taught>>,
    /// By the name of the site.
    #[serde(skip)]
    pub by_site: BTreeMap<String, SitePlan>,
    /// The caller's own settings, which the store takes as the visit begins. None is an object.
    #[serde(skip)]
    pub kept: Map<String, Value>,
}

/// Where one site differs from the rest. Its scope and its pace are with theirs.
#[derive(Debug, Clone, Default)]
pub struct SitePlan {
    pub model: Option<Arc<Model>>,
    pub language: Option<String>,
    pub render: Option<bool>,
    pub max_pages: Option<usize>,
}

impl Plan {
    pub(crate) fn language_on(&self, site: &str) -> Option<&str> {
        let own = self.by_site.get(site).and_then(|own| own.language.as_deref());
        own.or(self.wanted.language.as_deref())
    }

    pub(crate) fn max_pages_on(&self, site: &str) -> Option<usize> {
        self.by_site.get(site).and_then(|own| own.max_pages).or(self.limits.max_pages)
    }

    pub(crate) fn renders_on(&self, site: &str) -> bool {
        self.by_site.get(site).and_then(|own| own.render).unwrap_or(self.fetch.render)
    }
}

/// What the user says of the entities.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    /// On a site that has one, pages like it are the entities, whatever the model says.
    pub examples: Vec<Example>,
    /// The language of the rows; by default the start page's.
    pub language: Option<String>,
}

/// An entity page: one to request, or one that was saved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// With none, it is of the crawl's only site.
    pub url: Option<Url>,
    pub html: Option<String>,
}

/// An entity's row as it should be.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Taught {
    pub site: String,
    pub page: Example,
    /// By column.
    pub values: Vec<(String, String)>,
    /// Where it was typed, for messages.
    pub origin: String,
}

/// One way to crawl each site.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Unique in its plan. A compared run writes its files in a folder of this name.
    pub name: String,
    pub strategy: StrategyName,
    pub seed: u64,
    pub detector: Detector,
    pub changing_focus: bool,
    /// Keep out of traps and copies.
    pub guards: bool,
    pub sitemaps: bool,
    pub penalties: Penalties,
    /// Parts of the method that are left out, to measure what they earn.
    pub without: Vec<Part>,
}

impl Run {
    /// A strategy with its own defaults: `andaluz` comes with the thesis's detector and focus.
    pub fn new(strategy: StrategyName) -> Self {
        let is_thesis = strategy == StrategyName::Andaluz;
        Self {
            name: strategy.to_string(),
            strategy,
            seed: 0,
            detector: if is_thesis { Detector::Andaluz } else { Detector::Templates },
            changing_focus: is_thesis,
            guards: true,
            sitemaps: true,
            penalties: Penalties::default(),
            without: Vec::new(),
        }
    }

    /// A topic crawl has no verdicts to revise, and reads no sitemaps: they say nothing of a topic.
    pub fn for_topic(strategy: StrategyName) -> Self {
        Self { detector: Detector::Page, sitemaps: false, ..Self::new(strategy) }
    }

    /// Another strategy with this run's detector, guards and seed, to compare with it.
    pub fn rival(&self, name: &str, strategy: StrategyName) -> Self {
        let changing_focus = Self::new(strategy).changing_focus;
        Self { name: name.to_owned(), strategy, changing_focus, ..self.clone() }
    }

    /// The score of a page by itself, from the model's probability.
    pub(super) fn page_score(&self, url: &Url, probability: f64) -> f64 {
        match self.detector {
            Detector::Andaluz => self.penalties.page_score(url, probability),
            Detector::Page | Detector::Templates => probability,
        }
    }
}

/// When to stop. Each run has these to itself, and a resumed crawl may change them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Page requests to each site.
    pub max_pages: Option<usize>,
    /// Page requests over all sites.
    pub max_total: Option<usize>,
    /// Time on each site, from when this process reaches it.
    pub max_time: Option<Duration>,
    /// Requests in a row without a new entity, once a site has given one.
    pub dry_after: Option<usize>,
    pub sites_at_once: usize,
    /// `adaptive` goes on when the evidence says that no entity is left.
    #[serde(default)]
    pub is_exhaustive: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_pages: None,
            max_total: None,
            max_time: None,
            dry_after: None,
            sites_at_once: 128,
            is_exhaustive: false,
        }
    }
}
