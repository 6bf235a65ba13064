//! A crawl's SQLite file. See `schema.sql`.

mod labels;
mod responses;
mod runs;
mod transfer;
mod visits;
mod writer;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicU32;

use garimpo_base::{Error, Result, files, lock};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::memory::Visit;

pub use labels::LabelledCopies;
pub use responses::Answered;
pub use runs::Source;
pub use transfer::Mark;
pub use visits::Turnover;
pub use writer::Writer;

const FILE: &str = "crawl.sqlite";
/// Version 2 has the tables of 1, with settings that a reader of 1 would miss, such as the encoder.
const VERSION: i32 = 2;
/// "Gari", in the file's header.
const APPLICATION: i32 = 0x4761_7269;

pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
    /// The number of the latest visit.
    visit: AtomicU32,
    /// The system lets go of it when the process ends, however it ends.
    _lock: File,
}

impl Store {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).is_file()
    }

    /// Opens the crawl in `folder`, or starts one there, for this process alone.
    pub fn open(folder: &Path) -> Result<Self> {
        let taken = [
            "entities.jsonl",
            "pages.jsonl",
            "changes.jsonl",
            "sites.csv",
            "summary.json",
            "report.html",
        ];
        if let Some(name) =
            taken.iter().find(|name| !Self::is_in(folder) && folder.join(name).exists())
        {
            return Err(Error::in_file(
                folder,
                format!("has a {name} that a crawl would overwrite; choose another --out"),
            ));
        }
        files::create_folder(folder)?;
        let lock = File::create(folder.join("crawl.lock")).map_err(TryLockError::Error);
        let lock =
            lock.and_then(|file| file.try_lock().map(|()| file)).map_err(|error| match error {
                TryLockError::WouldBlock => Error::InUse { folder: folder.to_owned() },
                TryLockError::Error(error) => Error::in_file(
                    folder,
                    format!("cannot be locked ({error}); choose another --out"),
                ),
            })?;
        let connection =
            Connection::open(folder.join(FILE)).map_err(|error| failed(folder, error))?;
        let (folder, connection) = (folder.to_owned(), Mutex::new(connection));
        let mut store = Self { folder, connection, visit: AtomicU32::default(), _lock: lock };
        store.prepare()?;
        store.visit = store.latest_visit()?.number.into();
        Ok(store)
    }

    fn prepare(&self) -> Result<()> {
        let number =
            |name| self.with(|db| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0)));
        let is_empty = number("schema_version")? == 0;

        if !is_empty && number("application_id")? != APPLICATION {
            let problem = "is not a crawl of this toolkit; choose another --out";
            return Err(Error::in_file(&self.folder.join(FILE), problem));
        }
        let version = number("user_version")?;
        if version > VERSION {
            let path = self.folder.join(FILE);
            return Err(Error::NewerFormat {
                path,
                version: version.into(),
                supported: VERSION.into(),
            });
        }
        // In WAL mode, NORMAL survives any end of the process; a power cut may cost the last few responses.
        self.with(|db| {
            db.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; \
                 PRAGMA wal_autocheckpoint = 8192",
            )
        })?;
        if is_empty {
            let stamps =
                format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}");
            self.with(|db| {
                db.execute_batch(&format!("BEGIN; {} {stamps}; COMMIT", include_str!("schema.sql")))
            })?;
        }
        Ok(())
    }

    /// The same crawl on a connection of its own, whose long reads hold up no other's work.
    pub fn reader(&self) -> Result<Self> {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
        let connection = Connection::open_with_flags(self.folder.join(FILE), flags);
        Ok(Self {
            folder: self.folder.clone(),
            connection: Mutex::new(connection.map_err(|error| failed(&self.folder, error))?),
            visit: self.visit().into(),
            _lock: self._lock.try_clone().map_err(|error| failed(&self.folder, error))?,
        })
    }

    pub fn latest_visit(&self) -> Result<Visit> {
        Ok(self.get("visit")?.unwrap_or_default())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = lock(&self.connection);
        work(&mut connection).map_err(|error| failed(&self.folder, error))
    }

    pub fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO settings VALUES (?, ?)";
        self.with(|db| db.execute(sql, params![name, to_json(value)]).map(drop))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let sql = "SELECT value FROM settings WHERE name = ?";
        self.with(|db| db.query_row(sql, [name], |row| json_at(row, 0)).optional())
    }

    /// Whether a plan has claimed it.
    pub fn has_begun(&self) -> Result<bool> {
        Ok(self.get::<Value>("crawl")?.is_some())
    }

    /// Stores settings the first time, and afterwards refuses any that differ.
    pub fn claim(&self, name: &str, settings: &Value) -> Result<()> {
        let stored: Value = self.with(|db| {
            db.execute(
                "INSERT OR IGNORE INTO settings VALUES (?, ?)",
                params![name, to_json(settings)],
            )?;
            db.query_row("SELECT value FROM settings WHERE name = ?", [name], |row| json_at(row, 0))
        })?;
        let keys = [&stored, settings]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|object| object.keys());
        let differing =
            keys.filter(|key| settings[key] != stored[key]).map(|key| key.replace('_', " "));
        let differing = Vec::from_iter(std::collections::BTreeSet::from_iter(differing));
        if differing.is_empty() {
            // A crawl is about to write. A store that is only read keeps its version.
            return self.with(|db| db.pragma_update(None, "user_version", VERSION));
        }
        let difference = format!("it differs in: {}", differing.join(", "));
        Err(Error::DifferentCrawl { folder: self.folder.clone(), difference })
    }
}

fn failed(folder: &Path, error: impl std::fmt::Display) -> Error {
    let remedy = "if the disk is full, free some space and run the same command to resume; \
                  if the file is damaged, choose another --out";
    Error::in_file(&folder.join(FILE), format!("{error}; {remedy}"))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data, with text for keys")
}

fn json_at<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| damaged(column, error))
}

fn parsed_at<T: std::str::FromStr<Err: ToString>>(row: &Row, column: usize) -> rusqlite::Result<T> {
    row.get::<_, String>(column)?.parse().map_err(|error| damaged(column, error))
}

fn damaged(column: usize, error: impl ToString) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.to_string().into())
}
