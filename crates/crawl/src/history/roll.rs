//! Counts of a site's entities, taken as they pass, so that none need be held.

use std::collections::BTreeMap;

use garimpo_fields::{Fields, Gaps};

use crate::memory::{Entity, Time};

/// For each of [`Fields::NAMES`], how many entities have it.
pub type Filled = [usize; Fields::NAMES.len()];

/// How many of some entities have each column.
#[derive(Default)]
pub struct Columns {
    pub entities: usize,
    pub filled: Filled,
    taught: BTreeMap<String, usize>,
}

impl Columns {
    /// Only columns that this `teaching` has given count as taught.
    pub fn add(&mut self, Entity { gist, .. }: &Entity, teaching: u64) {
        self.entities += 1;
        for (count, name) in self.filled.iter_mut().zip(Fields::NAMES) {
            *count += usize::from(gist.fields.sources.contains_key(name));
        }
        for name in gist.fields.custom.keys().filter(|_| gist.teaching == teaching) {
            *self.taught.entry(name.clone()).or_default() += 1;
        }
    }

    /// Each column, with the share of the entities that have it.
    pub fn shares(&self) -> impl Iterator<Item = (&str, f64)> {
        let taught = self.taught.iter().map(|(name, count)| (&**name, *count));
        let counts = Fields::NAMES.into_iter().zip(self.filled).chain(taught);
        counts.map(|(name, count)| (name, count as f64 / self.entities as f64))
    }
}

#[derive(Default)]
pub struct Roll {
    pub listed: Columns,
    /// Those of them that the visit saw.
    pub seen: Columns,
    pub gaps: Gaps,
    pub last_seen: Option<Time>,
}

impl Roll {
    pub fn add(&mut self, entity: &Entity, visit: u32, teaching: u64) {
        self.last_seen = self.last_seen.max(Some(entity.last_seen));
        if entity.is_listed() {
            self.listed.add(entity, teaching);
            self.gaps.add(&entity.gist.fields);
            if entity.visit == visit {
                self.seen.add(entity, teaching);
            }
        }
    }
}
