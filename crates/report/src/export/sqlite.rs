//! A table in the user's own database, updated by `id`. Whatever else is there is left alone.

use std::path::Path;
use std::time::Duration;

use garimpo_base::{Error, Result, files};
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior, params_from_iter};
use time::OffsetDateTime;

use super::rows::{Cell, Kind, Rows, columns};

/// Kept in a table, because `user_version` belongs to whoever owns the database.
const VERSION: i64 = 1;
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Update {
    pub added: usize,
    pub gone: usize,
}

/// Upserts `rows` and marks those that are gone, in one transaction.
pub fn update(path: &Path, rows: Rows, reported_gone: &[String]) -> Result<Update> {
    let is_new = !path.exists();
    write(path, rows, reported_gone).inspect_err(|_| {
        is_new.then(|| std::fs::remove_file(path));
    })
}

fn write(path: &Path, rows: Rows, reported_gone: &[String]) -> Result<Update> {
    let failed = |error: rusqlite::Error| {
        let remedy = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => "close the program that is using it, and try again",
            _ => "mend it, or choose another --out",
        };
        Error::in_file(path, format!("cannot be updated ({error}); {remedy}"))
    };
    // SQLite would read a relative name that starts with `file:` as a URI.
    let file = Path::new(".").join(path);
    file.parent().map_or(Ok(()), files::create_folder)?;
    let mut connection = Connection::open(file).map_err(failed)?;
    connection.busy_timeout(PATIENCE).map_err(failed)?;
    let db =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
    prepare(&db, path).map_err(failed)??;
    let added = upsert(&db, rows).map_err(failed)??;
    let gone = mark_gone(&db, reported_gone).map_err(failed)?;
    db.commit().map_err(failed)?;
    Ok(Update { added, gone })
}

/// Makes the tables if need be. The inner error says that the database is not one to write in.
fn prepare(db: &Transaction, path: &Path) -> rusqlite::Result<Result<()>> {
    if db.table_exists(None, "garimpo_export")? {
        let version: Option<i64> =
            db.query_row("SELECT max(version) FROM garimpo_export", [], |row| row.get(0))?;
        if let Some(version) = version.filter(|version| *version > VERSION) {
            return Ok(Err(Error::NewerFormat {
                path: path.to_owned(),
                version,
                supported: VERSION,
            }));
        }
    } else if db.table_exists(None, "entities")? {
        let problem = "has a table `entities` that the toolkit did not make; rename it, or choose another --out";
        return Ok(Err(Error::in_file(path, problem)));
    } else {
        db.execute_batch(&format!(
            "CREATE TABLE garimpo_export (version INTEGER NOT NULL);
             INSERT INTO garimpo_export VALUES ({VERSION})"
        ))?;
    }
    let definition = |(name, kind)| match kind {
        Kind::Real => format!("{name} REAL"),
        Kind::Integer => format!("{name} INTEGER"),
        Kind::Text | Kind::Time | Kind::Json => format!("{name} TEXT"),
    };
    let definitions: Vec<_> = columns().skip(1).map(definition).collect();
    db.execute_batch(&format!(
        "CREATE TABLE IF NOT EXISTS entities (id TEXT PRIMARY KEY NOT NULL, {}, gone_at TEXT);
         CREATE TEMP TABLE exported (id TEXT PRIMARY KEY);
         CREATE TEMP TABLE reported (id TEXT PRIMARY KEY)",
        definitions.join(", ")
    ))?;
    Ok(Ok(()))
}

/// Gives how many rows were added. The inner error is a bad row.
fn upsert(db: &Transaction, rows: Rows) -> rusqlite::Result<Result<usize>> {
    let count = || db.query_row("SELECT count(*) FROM entities", [], |row| row.get::<_, u32>(0));
    let before = count()?;
    let names: Vec<_> = columns().map(|(name, _)| name).collect();
    let assignment = |name: &&str| {
        match *name {
        // A crawl that starts again in a new folder has forgotten when it first saw an entity.
        "first_seen" => "first_seen = coalesce(min(first_seen, excluded.first_seen), first_seen, excluded.first_seen)".to_owned(),
        name => format!("{name} = excluded.{name}"),
    }
    };
    let mut upsert = db.prepare(&format!(
        "INSERT INTO entities ({}) VALUES ({}) ON CONFLICT (id) DO UPDATE SET {}, gone_at = NULL",
        names.join(", "),
        vec!["?"; names.len()].join(", "),
        names[1..].iter().map(assignment).collect::<Vec<_>>().join(", ")
    ))?;
    let mut note = db.prepare("INSERT INTO temp.exported VALUES (?)")?;
    let value = |cell: &Cell| match cell {
        Cell::Real(number) => Value::Real(*number),
        Cell::Integer(number) => Value::Integer(*number),
        other => other.text().map_or(Value::Null, Value::Text),
    };
    for row in rows {
        let row = match row {
            Ok(row) => row,
            Err(error) => return Ok(Err(error)),
        };
        upsert.execute(params_from_iter(row.iter().map(value)))?;
        note.execute([value(&row[0])])?;
    }
    Ok(Ok(count()?.saturating_sub(before) as usize))
}

/// A missing row is gone if its site still has others, or if a refresh said so. The rows of other
/// crawls, and of a site that gave nothing, stay as they are.
fn mark_gone(db: &Transaction, reported: &[String]) -> rusqlite::Result<usize> {
    let mut note = db.prepare("INSERT OR IGNORE INTO temp.reported VALUES (?)")?;
    reported.iter().try_for_each(|id| note.execute([id]).map(drop))?;
    db.execute(
        "UPDATE entities SET gone_at = ?
         WHERE gone_at IS NULL AND id NOT IN temp.exported AND (
             id IN temp.reported OR coalesce(site, '') IN
                 (SELECT coalesce(site, '') FROM entities WHERE id IN temp.exported))",
        [Cell::Time(OffsetDateTime::now_utc()).text()],
    )
}
