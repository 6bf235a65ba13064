//! For each key, the first page that had it and the latest few. Most keys have one, in nine bytes.

use rustc_hash::FxHashMap;

use crate::graph::PageId;

/// Keys are cut to 32 bits, so a few pages are given that never had the key.
#[derive(Default)]
pub struct PageIndex<const LATEST: usize> {
    first: FxHashMap<u32, u32>,
    latest: FxHashMap<u32, Vec<u32>>,
}

impl<const LATEST: usize> PageIndex<LATEST> {
    pub fn add(&mut self, key: u64, page: PageId) {
        if *self.first.entry(key as u32).or_insert(page as u32) != page as u32 {
            let latest = self.latest.entry(key as u32).or_default();
            if latest.len() >= LATEST {
                latest.remove(0);
            }
            latest.push(page as u32);
        }
    }

    pub fn get(&self, key: u64) -> impl Iterator<Item = PageId> + use<'_, LATEST> {
        let latest = self.latest.get(&(key as u32)).into_iter().flatten();
        self.first.get(&(key as u32)).into_iter().chain(latest).map(|&page| page as PageId)
    }
}
