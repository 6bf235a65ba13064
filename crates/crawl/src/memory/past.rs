//! All that is kept of a site from one visit to the next, besides bodies to revalidate.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use garimpo_fields::Lessons;
use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use url::Url;

use super::Gist;

/// Milliseconds since 1970, shown as RFC 3339 in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let moment = OffsetDateTime::from_unix_timestamp(self.0.div_euclid(1000));
        let moment = moment.unwrap_or(OffsetDateTime::UNIX_EPOCH);
        let ((hour, minute, second), milli) = (moment.to_hms(), self.0.rem_euclid(1000));
        write!(formatter, "{}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z", moment.date())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Listed,
    Gone,
    /// Still on the site, but left out by a model, a person or the scope.
    Dropped,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entity {
    pub id: String,
    pub url: Url,
    pub copies: Vec<Url>,
    pub depth: u32,
    pub probability: f64,
    pub gist: Gist,
    pub first_seen: Time,
    pub last_seen: Time,
    pub standing: Standing,
    /// A label gave it that standing, against the detector.
    pub is_by_label: bool,
    /// The latest visit that confirmed or altered its standing.
    pub visit: u32,
    /// A visit did not find it, and held that back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_missing: bool,
}

impl Entity {
    pub fn is_listed(&self) -> bool {
        self.standing == Standing::Listed
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Read {
    /// The latest that read the page.
    pub visit: u32,
    /// A hash of what it showed, if a finished visit found it no entity.
    pub rejected_as: Option<u64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Past {
    /// In the order that they were found. Those no longer listed stay, in case they come back.
    pub entities: Vec<Entity>,
    /// The listing pages, each with its depth, in the order that they were read.
    pub indexes: Vec<(Url, u32)>,
    /// Each page read lately, by its [`entity_id`](crate::entity_id).
    pub pages: BTreeMap<String, Read>,
    /// Stands for [`Entity::was_missing`] on all, in a store that has no such marks.
    pub was_emptied: bool,
    /// What example rows have taught, and the digest of those rows.
    pub lessons: Lessons,
    pub teaching: u64,
    /// Each column that has ever been taught.
    pub taught_columns: BTreeSet<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_shown_in_full() {
        assert_eq!(Time(1_578_272_523_040).to_string(), "2020-01-06T01:02:03.040Z");
    }
}
