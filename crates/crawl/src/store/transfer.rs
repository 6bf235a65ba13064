//! Copies of a store that is in use, and many stores merged into one, for the fleet.

use std::path::{Path, PathBuf};

use garimpo_base::Result;
use rusqlite::{Connection, params};

use super::{FILE, Store, failed};

/// The tables that only grow while a run lasts, and that a run is resumed from.
const GROWING: [&str; 2] = ["responses", "steps"];

/// The last rows of a store.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark {
    response: i64,
    pub step: i64,
}

impl Store {
    pub fn file_in(folder: &Path) -> PathBuf {
        folder.join(FILE)
    }

    pub fn mark(&self) -> Result<Mark> {
        self.with(|db| mark_of(db, "main", Mark::default()))
    }

    /// Writes a whole copy, which opens as a store, or else the rows after `since`. Gives the mark
    /// that the piece reaches.
    pub fn write_piece(&self, since: Option<Mark>, path: &Path) -> Result<Mark> {
        std::fs::write(path, []).map_err(|error| failed(&self.folder, error))?;
        let write = || {
            // A connection of its own sees one moment, and does not hold the crawl up.
            let mut db = Connection::open(Self::file_in(&self.folder))?;
            db.execute_batch("PRAGMA synchronous = OFF")?;
            if since.is_none() {
                db.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
            }
            with_attached(&mut db, path, |db| {
                let Some(since) = since else { return mark_of(db, "other", Mark::default()) };
                for (table, last) in GROWING.into_iter().zip([since.response, since.step]) {
                    let rows = format!("SELECT * FROM main.{table} WHERE id > {last}");
                    db.execute_batch(&format!("CREATE TABLE other.{table} AS {rows}"))?;
                }
                mark_of(db, "other", since)
            })
        };
        write().map_err(|error| failed(&self.folder, error))
    }

    /// Adds the rows that [`Self::write_piece`] wrote after this store's mark.
    pub fn add_piece(&self, path: &Path) -> Result<()> {
        let add =
            |table| format!("INSERT OR REPLACE INTO main.{table} SELECT * FROM other.{table};");
        let sql = GROWING.map(add).concat();
        self.with(|db| with_attached(db, path, |db| db.execute_batch(&sql)))
    }

    /// Deletes these sites, and takes all the sites of `other`, in one transaction.
    pub fn merge(&self, other: &Store, outdated: &[String]) -> Result<()> {
        let merge = |db: &Connection| {
            let tables = site_tables(db)?;
            for Table { name, .. } in tables.iter().filter(|table| table.has_site) {
                for site in outdated {
                    db.execute(&format!("DELETE FROM main.{name} WHERE site = ?"), [site])?;
                }
            }
            let inserts = tables.iter().map(|table| table.insert(db));
            db.execute_batch(&inserts.collect::<rusqlite::Result<String>>()?)
        };
        self.with(|db| with_attached(db, &Self::file_in(&other.folder), merge))
    }

    /// The count of a site's responses and the time of the last, which any crawling changes.
    pub fn footprint(&self, site: &str) -> Result<(i64, i64)> {
        let sql = "SELECT count(*), coalesce(max(at), 0) FROM responses WHERE site = ?";
        self.with(|db| db.query_row(sql, [site], |row| Ok((row.get(0)?, row.get(1)?))))
    }

    /// Lets the next claim name other start URLs.
    pub fn release_claim(&self) -> Result<()> {
        self.with(|db| db.execute("DELETE FROM settings WHERE name = 'crawl'", []).map(drop))
    }
}

/// Does `work` in a transaction, with the file at `path` as the schema `other`.
fn with_attached<T>(
    db: &mut Connection,
    path: &Path,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    db.execute("ATTACH ? AS other", [path.to_string_lossy()])?;
    let done = db.execute_batch("PRAGMA other.synchronous = OFF").and_then(|()| {
        let transaction = db.transaction()?;
        let done = work(&transaction)?;
        transaction.commit().map(|()| done)
    });
    let detached = db.execute_batch("DETACH other");
    done.and_then(|done| detached.map(|()| done))
}

fn last_id(db: &Connection, table: &str) -> rusqlite::Result<i64> {
    db.query_row(&format!("SELECT coalesce(max(id), 0) FROM {table}"), [], |row| row.get(0))
}

fn mark_of(db: &Connection, schema: &str, least: Mark) -> rusqlite::Result<Mark> {
    Ok(Mark {
        response: last_id(db, &format!("{schema}.responses"))?.max(least.response),
        step: last_id(db, &format!("{schema}.steps"))?.max(least.step),
    })
}

/// A table whose rows belong to a site: it has that column, or refers to a table that does.
struct Table {
    name: String,
    has_site: bool,
    /// Each with the table whose row ids it holds, if any.
    columns: Vec<(String, Option<String>)>,
}

/// Read from the schema, so that a new table needs no change here. Parents come first.
fn site_tables(db: &Connection) -> rusqlite::Result<Vec<Table>> {
    let mut names = db.prepare_cached(
        "SELECT name FROM main.sqlite_schema WHERE type = 'table' ORDER BY rowid",
    )?;
    let mut columns = db.prepare_cached(
        r#"SELECT name, coalesce(key."table", iif(pk AND name = 'id', ?1, NULL))
           FROM pragma_table_info(?1, 'main')
           LEFT JOIN pragma_foreign_key_list(?1, 'main') key ON key."from" = name"#,
    )?;
    let mut tables = Vec::new();
    for name in names.query_map([], |row| row.get::<_, String>(0))? {
        let name = name?;
        let columns = columns.query_map(params![name], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let columns: Vec<(String, Option<String>)> = columns.collect::<rusqlite::Result<_>>()?;
        let has_site = columns.iter().any(|(column, _)| column == "site");
        if has_site
            || columns.iter().any(|(_, ids_of)| ids_of.as_ref().is_some_and(|of| *of != name))
        {
            tables.push(Table { name, has_site, columns });
        }
    }
    Ok(tables)
}

impl Table {
    /// The SQL that copies the other store's rows, with their ids moved past this store's.
    fn insert(&self, db: &Connection) -> rusqlite::Result<String> {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (column, ids_of) in &self.columns {
            names.push(format!("\"{column}\""));
            values.push(match ids_of {
                Some(table) => format!("\"{column}\" + {}", last_id(db, &format!("main.{table}"))?),
                None => format!("\"{column}\""),
            });
        }
        let (name, names, values) = (&self.name, names.join(", "), values.join(", "));
        Ok(format!(
            "INSERT OR REPLACE INTO main.{name} ({names}) SELECT {values} FROM other.{name};"
        ))
    }
}
