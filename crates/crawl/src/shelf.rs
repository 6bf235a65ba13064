//! A list that keeps its older items in a temporary file, for what a large crawl seldom reads again.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use garimpo_base::lock;
use serde::Serialize;
use serde::de::DeserializeOwned;

const CACHE_SLOTS: usize = 1_021;

/// Items go to the file in batches of `BATCH`, when there are twice as many in memory.
#[derive(Debug)]
pub struct Shelf<T, const BATCH: usize = 2_048> {
    latest: Vec<T>,
    /// Where each item in the file ends.
    ends: Vec<u64>,
    older: Option<Mutex<Older<T>>>,
}

#[derive(Debug)]
struct Older<T> {
    file: File,
    /// What was last read, with its position, since the same few are asked for again and again.
    cached: Vec<Option<(usize, T)>>,
}

impl<T, const BATCH: usize> Default for Shelf<T, BATCH> {
    fn default() -> Self {
        Self { latest: Vec::new(), ends: Vec::new(), older: None }
    }
}

impl<T: Clone + Serialize + DeserializeOwned, const BATCH: usize> Shelf<T, BATCH> {
    pub fn push(&mut self, item: T) {
        self.latest.push(item);
        if self.latest.len().is_multiple_of(2 * BATCH)
            && let Err(error) = self.put_away()
        {
            tracing::warn!(%error, "no temporary file can be written, so the crawl takes more memory");
        }
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.latest.last_mut()
    }

    fn put_away(&mut self) -> io::Result<()> {
        let (start, mut bytes, mut ends) = (self.start_of(self.ends.len()), Vec::new(), Vec::new());
        for item in &self.latest[..BATCH] {
            bytes = postcard::to_extend(item, bytes).map_err(io::Error::other)?;
            ends.push(start + bytes.len() as u64);
        }
        let mut older = lock(match &mut self.older {
            Some(older) => older,
            none => {
                let (file, cached) = (tempfile::tempfile()?, vec![None; CACHE_SLOTS]);
                none.insert(Older { file, cached }.into())
            }
        });
        older.file.seek(SeekFrom::Start(start))?;
        older.file.write_all(&bytes)?;
        self.ends.extend(ends);
        self.latest.drain(..BATCH);
        Ok(())
    }

    pub fn get(&self, at: usize) -> Cow<'_, T> {
        let Some((end, older)) = self.ends.get(at).zip(self.older.as_ref()) else {
            return Cow::Borrowed(&self.latest[at - self.ends.len()]);
        };
        let Older { file, cached } = &mut *lock(older);
        let slot = &mut cached[at % CACHE_SLOTS];
        slot.take_if(|(position, _)| *position != at);
        let (_, item) = slot.get_or_insert_with(|| {
            let start = self.start_of(at);
            let mut bytes = vec![0; (end - start) as usize];
            let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
            let item = read.ok().and_then(|()| postcard::from_bytes(&bytes).ok());
            (at, item.expect("a private file gives back what was written to it"))
        });
        Cow::Owned(item.clone())
    }

    fn start_of(&self, at: usize) -> u64 {
        at.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_comes_back_while_few_are_in_memory() {
        const BATCH: usize = CACHE_SLOTS;
        let (mut shelf, item) =
            (Shelf::<_, BATCH>::default(), |at: usize| format!("{at}{}", "é".repeat(at % 7)));
        for at in 0..5 * BATCH {
            shelf.push(item(at));
            assert_eq!(*shelf.get(at / 3), item(at / 3));
        }
        assert!(shelf.latest.len() < 2 * BATCH);
        assert!((0..5 * BATCH).all(|at| *shelf.get(at) == item(at)));
    }
}
