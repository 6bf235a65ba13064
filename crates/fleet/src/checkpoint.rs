//! A site's store on its way to the server and back.

use std::path::Path;
use std::sync::Arc;

use garimpo_base::{Error, Result};
use garimpo_crawl::{Mark, Store};

use super::Board;
use super::blocking::blocking;
use super::format::{Saved, key_of, unique_name};
use super::hold::Hold;
use super::objects::Objects;

/// Makes a store in the empty `folder` from what was saved.
pub async fn restore(objects: &Objects, saved: &Saved, folder: &Path) -> Result<Arc<Store>> {
    objects.download(&saved.object(0), &Store::file_in(folder)).await?;
    let (piece, folder) = (folder.join("piece"), folder.to_owned());
    let store = Arc::new(blocking(move || Store::open(&folder)).await?);
    for name in saved.objects().skip(1) {
        objects.download(&name, &piece).await?;
        let (store, piece) = (store.clone(), piece.clone());
        blocking(move || store.add_piece(&piece)).await?;
    }
    Ok(store)
}

pub struct Checkpoints<'a> {
    objects: &'a Objects,
    hold: &'a Hold<'a>,
    store: Arc<Store>,
    /// How far the saved store goes.
    mark: Mark,
    /// Whether the store has only grown since it was last saved by us.
    can_add: bool,
}

impl<'a> Checkpoints<'a> {
    pub fn new(objects: &'a Objects, hold: &'a Hold, store: Arc<Store>) -> Result<Self> {
        Ok(Self { objects, hold, mark: store.mark()?, store, can_add: false })
    }

    /// The engine deletes rows as it starts, which only a whole copy shows.
    pub fn start_over(&mut self) {
        self.can_add = false;
    }

    pub fn has_news(&self) -> Result<bool> {
        Ok(self.store.mark()?.step != self.mark.step)
    }

    /// Uploads the store, or its new rows, and puts that in the record. Gives what it supersedes,
    /// which may be deleted once the record is written.
    pub async fn save(&mut self, is_result: bool) -> Result<Option<Saved>> {
        let record = self.hold.record();
        let earlier = record.saved.filter(|_| self.can_add && !is_result);
        let since = earlier.is_some().then_some(self.mark);
        let mut saved = earlier.unwrap_or_else(|| {
            let series = format!("{}/{}", key_of(&record.site), unique_name());
            Saved { series, pieces: 0, is_result }
        });
        // A failed upload may yet arrive, so its name is not used again.
        self.can_add = false;
        let (store, piece) = (self.store.clone(), self.store.folder().join("piece"));
        let path = piece.clone();
        let mark = blocking(move || store.write_piece(since, &path)).await?;
        self.objects.upload(&saved.object(saved.pieces), &piece).await?;
        saved.pieces += 1;
        tracing::debug!(site = %record.site, pieces = saved.pieces, is_result, "checkpoint uploaded");
        (self.mark, self.can_add) = (mark, true);
        let replaced = self.hold.change(|record| {
            record.workers_lost = 0;
            record.saved.replace(saved)
        });
        Ok(replaced.filter(|_| since.is_none()))
    }
}

/// Lets a transfer outlast an absence of the server, but not a full disk at either end.
pub struct Retries<'a> {
    board: &'a Board,
    left: usize,
}

impl<'a> Retries<'a> {
    pub fn on(board: &'a Board) -> Self {
        Self { board, left: 3 }
    }

    /// Whether to try again, once the time has come.
    pub async fn allow<T>(&mut self, outcome: &Result<T>) -> bool {
        if self.left == 0 || !matches!(outcome, Err(Error::Failed(_))) {
            return false;
        }
        self.left -= 1;
        loop {
            tokio::time::sleep(self.board.order.terms.beat()).await;
            if self.board.server.is_connected() {
                return true;
            }
        }
    }
}
