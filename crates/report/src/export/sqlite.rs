//! A table in the user's own database, updated by `id`. Whatever else is there is left alone.

use std::path::Path;
use std::time::Duration;

use garimpo_base::{Error, Result, files};
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior, params_from_iter};
use serde_json::{Map, Value as Json};
use time::OffsetDateTime;

use super::columns::{Column, Kind, basic};
use super::prices::{self, Reported};
use super::rows::{Cell, Rows, each_change, objects};

/// Kept in a table, because `user_version` belongs to whoever owns the database.
const VERSION: i64 = 2;
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Update {
    pub added: usize,
    pub gone: usize,
    /// Columns that were not written, since the user has made one of that name.
    pub skipped: Vec<String>,
}

/// Upserts `rows` and marks those that are gone, in one transaction. `crawl` is the crawl's folder.
pub fn update(path: &Path, columns: &[Column], rows: Rows, crawl: &Path) -> Result<Update> {
    let is_new = !path.exists();
    write(path, columns, rows, crawl).inspect_err(|_| {
        is_new.then(|| std::fs::remove_file(path));
    })
}

fn write(path: &Path, columns: &[Column], rows: Rows, crawl: &Path) -> Result<Update> {
    let failed = |error: rusqlite::Error| {
        let remedy = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => "close the program that is using it, and try again",
            Some(ErrorCode::DiskFull) => "free some space, and try again",
            _ => "mend it, or choose another --out",
        };
        Error::in_file(path, format!("cannot be updated ({error}); {remedy}"))
    };
    let (mut gone, mut repriced) = (Vec::new(), Vec::new());
    let mut note_gone = |line: &Map<String, Json>| {
        gone.extend(line.get("id").and_then(Json::as_str).map(str::to_owned))
    };
    each_change(&crawl.join("changes"), |change| {
        if change.get("change").is_some_and(|kind| kind == "gone") {
            note_gone(change);
        }
        repriced.extend(Reported::in_change(change));
    })?;
    let rejected = crawl.join(garimpo_crawl::REJECTED);
    if rejected.exists() {
        objects(&rejected)?.try_for_each(|object| object.map(|(_, line)| note_gone(&line)))?;
    }
    // SQLite would read a relative name that starts with `file:` as a URI.
    let file = Path::new(".").join(path);
    file.parent().map_or(Ok(()), files::create_folder)?;
    let mut connection = Connection::open(file).map_err(failed)?;
    connection.busy_timeout(PATIENCE).map_err(failed)?;
    let db =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
    prepare(&db, path).map_err(failed)??;
    let is_ours = add_columns(&db, columns).map_err(failed)?;
    let added = upsert(&db, columns, &is_ours, rows).map_err(failed)??;
    let gone = mark_gone(&db, &gone).map_err(failed)?;
    prices::update(&db, &repriced).map_err(failed)?;
    db.commit().map_err(failed)?;
    let skipped = columns.iter().zip(is_ours).filter(|(_, is_ours)| !is_ours);
    Ok(Update { added, gone, skipped: skipped.map(|(column, _)| column.name.clone()).collect() })
}

/// Makes or upgrades the tables. The inner error says that the database is not one to write in.
fn prepare(db: &Transaction, path: &Path) -> rusqlite::Result<Result<()>> {
    let mut version = 0;
    if db.table_exists(None, "garimpo_export")? {
        version =
            db.query_row("SELECT coalesce(max(version), 1) FROM garimpo_export", [], |row| {
                row.get(0)
            })?;
    }
    if version > VERSION {
        return Ok(Err(Error::NewerFormat { path: path.to_owned(), version, supported: VERSION }));
    }
    for (table, since) in [("entities", 1), ("price_history", 2)] {
        if version < since && db.table_exists(None, table)? {
            let problem = format!(
                "has a table `{table}` that the toolkit did not make; rename it, or choose another --out"
            );
            return Ok(Err(Error::in_file(path, problem)));
        }
    }
    let definitions = Vec::from_iter(basic().skip(1).map(|column| definition(&column)));
    db.execute_batch(&format!(
        "CREATE TABLE IF NOT EXISTS garimpo_export (version INTEGER NOT NULL);
         DELETE FROM garimpo_export;
         INSERT INTO garimpo_export VALUES ({VERSION});
         CREATE TABLE IF NOT EXISTS garimpo_columns (name TEXT PRIMARY KEY COLLATE NOCASE);
         CREATE TABLE IF NOT EXISTS entities (id TEXT PRIMARY KEY NOT NULL, {}, gone_at TEXT);
         CREATE TEMP TABLE exported (id TEXT PRIMARY KEY);
         CREATE TEMP TABLE reported (id TEXT PRIMARY KEY)",
        definitions.join(", ")
    ))?;
    prices::prepare(db).map(Ok)
}

fn quoted(column: &Column) -> String {
    format!("\"{}\"", column.name.replace('"', "\"\""))
}

fn definition(column: &Column) -> String {
    let kind = match column.kind {
        Kind::Real => "REAL",
        Kind::Integer => "INTEGER",
        Kind::Text | Kind::Time | Kind::Json => "TEXT",
    };
    format!("{} {kind}", quoted(column))
}

/// Adds those that the table lacks, and tells of each whether it is ours to write.
fn add_columns(db: &Transaction, columns: &[Column]) -> rusqlite::Result<Vec<bool>> {
    let add = |column: &Column| {
        let has = |table: &str| {
            db.prepare(&format!("SELECT 1 FROM {table} WHERE name = ? COLLATE NOCASE"))?
                .exists([&column.name])
        };
        if !has("pragma_table_xinfo('entities')")? {
            db.execute(&format!("ALTER TABLE entities ADD COLUMN {}", definition(column)), [])?;
            db.execute("INSERT OR IGNORE INTO garimpo_columns VALUES (?)", [&column.name])?;
        }
        Ok(basic().any(|own| own.name == column.name) || has("garimpo_columns")?)
    };
    columns.iter().map(add).collect()
}

/// Gives how many rows were added. The inner error is a bad row.
fn upsert(
    db: &Transaction,
    columns: &[Column],
    is_ours: &[bool],
    rows: Rows,
) -> rusqlite::Result<Result<usize>> {
    let count = || db.query_row("SELECT count(*) FROM entities", [], |row| row.get::<_, u32>(0));
    let before = count()?;
    let names = Vec::from_iter(
        columns
            .iter()
            .zip(is_ours)
            .filter(|(_, is_ours)| **is_ours)
            .map(|(column, _)| quoted(column)),
    );
    let assignment = |name: &String| match &**name {
        // A crawl that starts again in a new folder has forgotten when it first saw an entity.
        "\"first_seen\"" => {
            format!("{name} = coalesce(min({name}, excluded.{name}), {name}, excluded.{name})")
        }
        _ => format!("{name} = excluded.{name}"),
    };
    let mut upsert = db.prepare(&format!(
        "INSERT INTO entities ({}) VALUES ({}) ON CONFLICT (id) DO UPDATE SET {}, gone_at = NULL",
        names.join(", "),
        vec!["?"; names.len()].join(", "),
        Vec::from_iter(names[1..].iter().map(assignment)).join(", ")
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
        upsert.execute(params_from_iter(
            row.iter().zip(is_ours).filter(|(_, is_ours)| **is_ours).map(|(cell, _)| value(cell)),
        ))?;
        note.execute([value(&row[0])])?;
    }
    Ok(Ok(count()?.saturating_sub(before) as usize))
}

/// A missing row is gone if its site still has others, or if a refresh or a reviewer said so. The rows of other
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
