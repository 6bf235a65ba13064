//! A line of `changes.jsonl`.

use garimpo_base::named_enum;
use serde_json::{Map, Value};
use url::Url;

use crate::memory::Time;

pub const CHANGES: &str = "changes.jsonl";

named_enum! {
    /// What a refresh found of an entity.
    pub enum ChangeKind("change") {
        /// The last visit did not have it.
        New = "new",
        /// A field has another value.
        Changed = "changed",
        /// The site no longer has it.
        Gone = "gone",
    }
}

#[derive(Debug, Clone)]
pub struct Change {
    pub kind: ChangeKind,
    pub site: String,
    pub id: String,
    pub url: Url,
    pub title: Option<String>,
    pub price: Option<f64>,
    pub currency: Option<String>,
    pub at: Time,
    /// By name, `old` and `new`.
    pub fields: Map<String, Value>,
    /// Why it is gone.
    pub reason: Option<&'static str>,
}
