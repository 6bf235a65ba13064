//! Reading users' files and writing ours.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use serde::Serialize;

use crate::{Error, Result};

/// Reads a file of at most `limit` bytes; a larger one is refused without reading it all.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| {
        Error::in_file(path, format!("cannot be read ({error}); check the path"))
    };
    let file = fs::File::open(path).map_err(unreadable)?;
    let too_large = || Error::in_file(path, format!("is over the limit of {} MB", limit >> 20));
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    // A pipe or a device has no size to go by.
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| {
        Error::in_file(path, format!("cannot be made a folder ({error}); choose another path"))
    })
}

/// Writes `path` whole or not at all, making its folder if need be. An [`Error`] that `fill` wraps is given as it is.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    create_folder(folder)?;
    let attempt = || -> io::Result<()> {
        // Made with `File::create_new`, so that it gets the user's usual permissions.
        let draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
        let mut writer = BufWriter::new(draft.as_file());
        fill(&mut writer)?;
        writer.into_inner()?.sync_data()?;
        draft.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error| {
        error.downcast().unwrap_or_else(|error| {
            Error::in_file(
                path,
                format!("cannot be written ({error}); check the path and the free space"),
            )
        })
    })
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(bytes.as_ref()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_with(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        file.write_all(b"\n")
    })
}
