//! A process's folder for the stores of the sites in hand.

use std::fs::{self, File};

use garimpo_base::Result;
use tempfile::TempDir;

use super::objects::no_room;

const PREFIX: &str = "garimpo-fleet-";
const LOCK: &str = "lock";

pub struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    /// Also deletes what killed workers left: the system has let go of their locks.
    pub fn new() -> Result<Self> {
        for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
            {
                // It may be another user's.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let make = || {
            let folder = TempDir::with_prefix(PREFIX)?;
            // Locked before it has its name, so that nobody takes it for abandoned.
            let lock = tempfile::NamedTempFile::new_in(&folder)?;
            lock.as_file().lock()?;
            Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
        };
        make().map_err(no_room)
    }

    pub fn folder(&self) -> Result<TempDir> {
        TempDir::new_in(&self.folder).map_err(no_room)
    }
}
