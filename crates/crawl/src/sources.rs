use std::collections::BTreeMap;

use garimpo_base::Result;
use serde::{Deserialize, Serialize};

use crate::{Store, Truth};

/// What a crawl's report needs besides the crawl itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sources {
    pub model: String,
    pub truth: Option<Truth>,
    /// What to call saved sites, which are crawled at whatever port was free.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub site_names: BTreeMap<String, String>,
}

impl Sources {
    pub fn of(store: &Store) -> Result<Self> {
        Ok(store.get("sources")?.unwrap_or_default())
    }

    pub fn keep_in(&self, store: &Store) -> Result<()> {
        store.set("sources", self)
    }
}
