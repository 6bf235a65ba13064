use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Visit {
    /// From 1.
    pub number: u32,
    /// It has begun, and its files are yet to be written in full.
    pub is_open: bool,
    /// It has a `changes.jsonl`.
    pub is_refresh: bool,
    /// The first visit with today's model and detector.
    pub judged_since: u32,
}

impl Default for Visit {
    fn default() -> Self {
        Self { number: 1, is_open: false, is_refresh: false, judged_since: 1 }
    }
}
