//! Reading users' files and writing ours.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use same_file::Handle;
use serde::Serialize;

use crate::{Error, Result};

/// Reads a file of at most `limit` bytes; a larger one is refused without reading it all.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| {
        Error::in_file(path, format!("cannot be read ({error}); check the path"))
    };
    let file = File::open(path).map_err(unreadable)?;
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
    if path.as_os_str() == "-" {
        return Err(Error::input(
            "this writes a folder, so `-` cannot stand for standard output; give a folder's name",
        ));
    }
    fs::create_dir_all(path).map_err(|error| {
        Error::in_file(path, format!("cannot be made a folder ({error}); choose another path"))
    })
}

/// Writes `path` whole or not at all, making its folder if need be. An [`Error`] that `fill` wraps is given as it is.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    create_folder(folder)?;
    let unwritable = |error: io::Error| {
        let problem = format!("cannot be written ({error}); check the path and the free space");
        error.downcast().unwrap_or_else(|_| Error::in_file(path, problem))
    };
    // Always the same name, so that the next write takes over the draft that a kill left.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let draft_path = folder.join(format!(".{}.tmp", &name[..name.floor_char_boundary(240)]));
    let mut draft = Draft::take(&draft_path).map_err(unwritable)?;
    let mut writer = BufWriter::new(&mut draft);
    let filled = fill(&mut writer).and_then(|()| writer.flush());
    drop(writer);
    let filled = draft.failure.take().map_or(filled, Err);
    let done = filled.and_then(|()| draft.file.sync_data());
    done.and_then(|()| fs::rename(&draft_path, path)).map_err(|error| {
        let _ = fs::remove_file(&draft_path);
        unwritable(error)
    })
}

struct Draft {
    /// Locked until it is dropped.
    file: File,
    /// The system's own word, which an encoder may replace with its own.
    failure: Option<io::Error>,
}

impl Draft {
    /// Waits for any other writer of the same file.
    fn take(path: &Path) -> io::Result<Self> {
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(path)?;
            // Some file systems have no locks.
            let _ = file.lock();
            let own = Handle::from_file(file.try_clone()?)?;
            // That writer may have renamed it by now.
            match Handle::from_path(path) {
                Ok(named) if named == own => {
                    return file.set_len(0).map(|()| Self { file, failure: None });
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect_err(|error| {
            if error.kind() != io::ErrorKind::Interrupted {
                self.failure = Some(io::Error::new(error.kind(), error.to_string()));
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_of_one_file_take_turns_and_leave_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("table.csv");
        fs::write(folder.path().join(".table.csv.tmp"), [9; 90_000]).unwrap();
        std::thread::scope(|scope| {
            for byte in 0..8 {
                scope.spawn(move || (0..5).for_each(|_| write(path, [byte; 50_000]).unwrap()));
            }
        });
        let bytes = fs::read(path).unwrap();
        assert_eq!(bytes, [bytes[0]; 50_000]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
