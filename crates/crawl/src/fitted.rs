//! The fitted part of the site model: logistic weights for named signals, and the crawl's patience.
//!
//! [`fitting`](crate::fitting) makes `fitted.json`, which names the sites that it saw.

use std::sync::{Arc, LazyLock};

pub use garimpo_base::signals::{Signal, Weights, flag};
use serde::{Deserialize, Serialize};

/// Whether a page is an entity page: first by itself and its template, then among its peers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stages {
    pub alone: Weights,
    pub among_peers: Weights,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fitted {
    pub sites: Vec<String>,
    /// Fruitless requests in a row after which one kind of link is left.
    pub patience: u32,
    /// Each that was tried, with the mean share of the entities requested, and the requests in all.
    #[serde(default)]
    pub patiences_tried: Vec<(u32, f64, usize)>,
    pub same_entity: Weights,
    pub by_model: Stages,
    pub by_example: Stages,
}

pub static BUNDLED: LazyLock<Arc<Fitted>> =
    LazyLock::new(|| serde_json::from_str(include_str!("fitted.json")).expect("a fit wrote it"));
