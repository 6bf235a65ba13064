//! Remembers what was worked out from a text, since a site's pages repeat their links and classes.

use std::cell::RefCell;
use std::collections::HashMap;

/// It forgets everything on reaching this size.
const MAX_BYTES: usize = 1 << 20;
const BYTES_PER_ENTRY: usize = 64;

type Values<V> = HashMap<Box<str>, V, rustc_hash::FxBuildHasher>;

/// For use in `thread_local!`. What it remembers must depend on the key alone.
pub struct Memo<V>(RefCell<(Values<V>, usize)>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<V: Clone> Memo<V> {
    #[inline]
    pub fn get(&self, key: &str, make: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().0.get(key) {
            return known.clone();
        }
        let value = make();
        let (values, bytes) = &mut *self.0.borrow_mut();
        if *bytes > MAX_BYTES {
            values.clear();
            *bytes = 0;
        }
        if key.len() <= MAX_BYTES / 4 {
            *bytes += key.len() + BYTES_PER_ENTRY;
            values.insert(key.into(), value.clone());
        }
        value
    }
}
