//! A map that forgets what has not been met for long, for hints that would else grow with the crawl.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A key stays until at least this many others have been entered. It just fills a hash table.
const GENERATION: usize = 7 << 15;

pub struct Recent<K, V> {
    newer: FxHashMap<K, V>,
    older: FxHashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { newer: FxHashMap::default(), older: FxHashMap::default() }
    }
}

impl<K: Copy + Eq + Hash, V> Recent<K, V> {
    /// The key counts as met anew.
    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        if self.newer.len() >= GENERATION {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        if let Some(value) = self.older.remove(&key) {
            self.newer.insert(key, value);
        }
        self.newer.entry(key)
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.newer.get(key).or_else(|| self.older.get(key))
    }
}

impl<K: Copy + Eq + Hash> Recent<K, ()> {
    /// Tells whether the key is new.
    pub fn insert(&mut self, key: K) -> bool {
        let entry = self.entry(key);
        let is_new = matches!(entry, Entry::Vacant(_));
        entry.or_default();
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_recurs_is_kept_while_the_size_stays_bounded() {
        let mut counts = Recent::<usize, usize>::default();
        for key in 1..5 * GENERATION {
            counts.entry(key).or_insert(1);
            if key % 1_000 == 0 {
                *counts.entry(0).or_default() += 1;
            }
        }
        assert_eq!(counts.get(&0), Some(&((5 * GENERATION - 1) / 1_000)));
        assert_eq!((counts.get(&1), counts.get(&(4 * GENERATION + 1))), (None, Some(&1)));
        assert!(counts.newer.len() + counts.older.len() <= 2 * GENERATION);
    }
}
