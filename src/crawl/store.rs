//! A crawl's SQLite file: one transaction for each response. See `schema.sql`.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::SiteSummary;
use super::outcome::{Kind, Outcome, Recording, Request};
use crate::error::{Error, Result};
use crate::fetch::Response;
use crate::files;

const FILE: &str = "crawl.sqlite";
const VERSION: i32 = 1;
/// "Gari", in the file's header.
const APPLICATION: i32 = 0x4761_7269;
const COMPRESSION_LEVEL: i32 = 1;

pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
    /// The system lets go of it when the process ends, however it ends.
    _lock: File,
}

/// A page that shows an entity.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub step: i64,
    pub entity: String,
    pub probability: f64,
    pub is_main: bool,
}

/// One request of one run.
#[derive(Debug, Clone)]
pub struct Step {
    pub id: i64,
    pub response: i64,
    pub request: Request,
    pub status: Option<u16>,
    pub title: Option<String>,
    /// Set if, and only if, the response was read as a page.
    pub probability: Option<f64>,
    pub problem: Option<String>,
    pub verdict: Option<Verdict>,
}

impl Store {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).is_file()
    }

    /// Opens the crawl in `folder`, or starts one there, for this process alone.
    pub fn open(folder: &Path) -> Result<Self> {
        let taken = ["entities.jsonl", "pages.jsonl", "summary.json", "report.html"];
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
                TryLockError::WouldBlock => Error::in_file(
                    folder,
                    "is in use by another process; let it finish, or choose another --out",
                ),
                TryLockError::Error(error) => Error::in_file(
                    folder,
                    format!("cannot be locked ({error}); choose another --out"),
                ),
            })?;
        let connection =
            Connection::open(folder.join(FILE)).map_err(|error| failed(folder, error))?;
        let store =
            Self { folder: folder.to_owned(), connection: Mutex::new(connection), _lock: lock };
        store.prepare()?;
        Ok(store)
    }

    fn prepare(&self) -> Result<()> {
        let number =
            |name| self.with(|db| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0)));
        let is_empty = number("schema_version")? == 0;
        let refuse = |problem: String| Err(Error::in_file(&self.folder.join(FILE), problem));
        if !is_empty && number("application_id")? != APPLICATION {
            return refuse("is not a crawl of this toolkit; choose another --out".to_owned());
        }
        let version = number("user_version")?;
        if version > VERSION {
            return refuse(format!(
                "is in format {version}, newer than this toolkit's {VERSION}; upgrade the toolkit"
            ));
        }
        // In WAL mode, NORMAL survives any end of the process; a power cut may cost the last few responses.
        self.with(|db| {
            db.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON",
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

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|error| failed(&self.folder, error))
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
        let fields = stored.as_object().into_iter().flatten();
        let differing: Vec<_> = fields
            .filter(|(key, value)| settings[key] != **value)
            .map(|(key, _)| key.replace('_', " "))
            .collect();
        if differing.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "holds a different crawl (it differs in: {}); repeat its command to resume it, or choose another --out",
            differing.join(", ")
        );
        Err(Error::in_file(&self.folder, problem))
    }

    pub fn find_response(&self, site: &str, request: &Request) -> Result<Option<i64>> {
        let sql =
            "SELECT id FROM responses WHERE site = ? AND kind = ? AND url = ? AND attempt = ?";
        let key = params![site, request.kind.name(), request.url.as_str(), request.attempt];
        self.with(|db| db.prepare_cached(sql)?.query_row(key, |row| row.get(0)).optional())
    }

    pub fn recording(&self, response: i64) -> Result<Recording> {
        let sql =
            "SELECT at, status, failure, headers, snapshots, body FROM responses WHERE id = ?";
        let (at, answer, snapshots): (i64, _, Option<Vec<u8>>) = self.with(|db| {
            db.prepare_cached(sql)?.query_row([response], |row| {
                let answer = match row.get(1)? {
                    Some(status) => {
                        Ok(Response { status, headers: json_at(row, 3)?, body: row.get(5)? })
                    }
                    None => Err(json_at(row, 2)?),
                };
                Ok((row.get(0)?, answer, row.get(4)?))
            })
        })?;
        let unpack = || -> std::io::Result<Recording> {
            let mut recording = Recording {
                at: UNIX_EPOCH + Duration::from_millis(at.unsigned_abs()),
                answer,
                snapshots: Vec::new(),
            };
            if let Ok(response) = &mut recording.answer {
                response.body = zstd::decode_all(&*response.body)?;
            }
            if let Some(packed) = snapshots {
                recording.snapshots = serde_json::from_slice(&zstd::decode_all(&*packed)?)?;
            }
            Ok(recording)
        };
        unpack().map_err(|error| failed(&self.folder, error))
    }

    /// Stores a new response and, in the same transaction, whatever `then` adds for its row.
    fn add_response<T>(
        &self,
        site: &str,
        request: &Request,
        recording: &Recording,
        then: impl FnOnce(&Connection, i64) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let pack = |bytes: &[u8]| {
            zstd::bulk::compress(bytes, COMPRESSION_LEVEL)
                .map_err(|error| failed(&self.folder, error))
        };
        let response = recording.answer.as_ref().ok();
        let body = response.map(|response| pack(&response.body)).transpose()?;
        let snapshots = (!recording.snapshots.is_empty())
            .then(|| pack(to_json(&recording.snapshots).as_bytes()))
            .transpose()?;
        let values = params![
            site,
            request.kind.name(),
            request.url.as_str(),
            request.attempt,
            recording.at.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64,
            response.map(|response| response.status),
            recording.answer.as_ref().err().map(to_json),
            response.map(|response| to_json(&response.headers)),
            snapshots,
            body,
        ];
        self.with(|db| {
            let transaction = db.transaction()?;
            let sql =
                "INSERT OR REPLACE INTO responses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
            let response = transaction.prepare_cached(sql)?.insert(values)?;
            let added = then(&transaction, response)?;
            transaction.commit().map(|()| added)
        })
    }

    /// Keeps the latest robots.txt, so that a WARC of the crawl holds it.
    pub fn add_robots(&self, site: &str, url: Url, response: Response) -> Result<()> {
        let request =
            Request { kind: Kind::Robots, url, attempt: 0, depth: 0, anchor: String::new() };
        self.add_response(site, &request, &Recording::now(Ok(response)), |_, _| Ok(()))
    }

    /// Stores a step of `run`, and gives its row and its response's.
    pub fn add_step(
        &self,
        run: &super::Run,
        site: &str,
        request: &Request,
        source: Source,
        outcome: &Outcome,
    ) -> Result<(i64, i64)> {
        let (title, probability, problem) = match outcome {
            Outcome::Page { reading, .. } => (
                Some(&reading.title),
                Some(run.page_score(&request.url, reading.probability)),
                None,
            ),
            Outcome::Failed { reason, .. } => (None, None, Some(reason)),
            _ => (None, None, None),
        };
        let insert = |db: &Connection, response: i64| {
            let values = params![
                run.name,
                site,
                response,
                request.depth,
                request.anchor,
                title,
                probability,
                problem
            ];
            Ok((
                db.prepare_cached("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")?
                    .insert(values)?,
                response,
            ))
        };
        match source {
            Source::Stored(response) => self.with(|db| insert(db, response)),
            Source::New(recording) => self.add_response(site, request, recording, insert),
        }
    }

    /// A run's requests to a site, in order, with those for sitemaps.
    pub fn steps(&self, run: &str, site: &str) -> Result<Vec<Step>> {
        let sql = "SELECT s.id, response, kind, url, attempt, depth, anchor, status, title, s.probability, problem,
                          entity, v.probability, is_main
                   FROM steps s JOIN responses r ON r.id = response LEFT JOIN verdicts v ON v.step = s.id
                   WHERE run = ? AND s.site = ? ORDER BY s.id";
        let step = |row: &Row| {
            let id = row.get(0)?;
            let verdict = match row.get(11)? {
                Some(entity) => Some(Verdict {
                    step: id,
                    entity,
                    probability: row.get(12)?,
                    is_main: row.get(13)?,
                }),
                None => None,
            };
            let (kind, url) = (parsed_at(row, 2)?, parsed_at(row, 3)?);
            Ok(Step {
                id,
                response: row.get(1)?,
                request: Request {
                    kind,
                    url,
                    attempt: row.get(4)?,
                    depth: row.get(5)?,
                    anchor: row.get(6)?,
                },
                status: row.get(7)?,
                title: row.get(8)?,
                probability: row.get(9)?,
                problem: row.get(10)?,
                verdict,
            })
        };
        self.with(|db| db.prepare_cached(sql)?.query_map([run, site], step)?.collect())
    }

    /// A run's page requests to a site, in order.
    pub fn page_steps(&self, run: &str, site: &str) -> Result<Vec<Step>> {
        let mut steps = self.steps(run, site)?;
        steps.retain(|step| step.request.kind == Kind::Page);
        Ok(steps)
    }

    /// The row and URL of every response, in the order that they came.
    pub fn responses(&self) -> Result<Vec<(i64, Url)>> {
        let sql = "SELECT id, url FROM responses ORDER BY id";
        self.with(|db| {
            db.prepare(sql)?.query_map([], |row| Ok((row.get(0)?, parsed_at(row, 1)?)))?.collect()
        })
    }

    /// On each site that was down, forgets what came after its last page, so that it is tried again.
    pub fn forget_outages(&self) -> Result<()> {
        self.with(|db| {
            db.execute_batch(
                "BEGIN;
                 CREATE TEMP TABLE down AS
                     SELECT site, (SELECT coalesce(max(response), 0) FROM steps
                                   WHERE site = summaries.site AND probability IS NOT NULL) AS last_page
                     FROM summaries WHERE summary ->> 'problem' IS NOT NULL;
                 DELETE FROM responses WHERE id IN (SELECT id FROM down JOIN responses USING (site) WHERE id > last_page);
                 DELETE FROM summaries WHERE site IN (SELECT site FROM down);
                 DROP TABLE down;
                 COMMIT",
            )
        })
    }

    /// A run's page requests over all sites.
    pub fn requests_of(&self, run: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM steps JOIN responses r ON r.id = response WHERE run = ? AND kind = 'page'";
        self.with(|db| db.query_row(sql, [run], |row| row.get::<_, u32>(0)))
            .map(|count| count as usize)
    }

    pub fn summary(&self, run: &str, site: &str) -> Result<Option<SiteSummary>> {
        let sql = "SELECT summary FROM summaries WHERE run = ? AND site = ?";
        self.with(|db| {
            db.prepare_cached(sql)?.query_row([run, site], |row| json_at(row, 0)).optional()
        })
    }

    /// The name of the crawl's own run, and its sites in order of name.
    pub fn main_run(&self) -> Result<(String, Vec<String>)> {
        self.with(|db| {
            let sql = "SELECT value ->> 'strategy' FROM settings WHERE name = 'crawl'";
            let run: String = db.query_row(sql, [], |row| row.get(0))?;
            let mut sites =
                db.prepare("SELECT DISTINCT site FROM steps WHERE run = ? ORDER BY site")?;
            let sites =
                sites.query_map([&run], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            Ok((run, sites))
        })
    }

    /// Replaces a run's results on a site.
    pub fn finish(&self, summary: &SiteSummary, verdicts: &[Verdict]) -> Result<()> {
        self.with(|db| {
            let transaction = db.transaction()?;
            let sql = "DELETE FROM verdicts WHERE step IN (SELECT id FROM steps WHERE run = ? AND site = ?)";
            transaction.execute(sql, [&summary.run, &summary.site])?;
            for Verdict { step, entity, probability, is_main } in verdicts {
                let mut insert = transaction.prepare_cached("INSERT INTO verdicts VALUES (?, ?, ?, ?)")?;
                insert.execute(params![step, entity, probability, is_main])?;
            }
            let values = params![summary.run, summary.site, to_json(summary)];
            transaction.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", values)?;
            transaction.commit()
        })
    }
}

/// Where a step's response is.
pub enum Source<'a> {
    Stored(i64),
    New(&'a Recording),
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
