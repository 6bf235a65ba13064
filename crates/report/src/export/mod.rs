//! A crawl's entities as a table.

mod columns;
mod flat;
mod prices;
mod rows;
mod sqlite;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use garimpo_base::{Error, Result, files};

const ENTITIES: &str = "entities.jsonl";

pub struct Written {
    pub rows: usize,
    /// What changed in a database; other formats are replaced whole.
    pub update: Option<sqlite::Update>,
}

fn source_of(crawl: &Path) -> Result<PathBuf> {
    let source = if crawl.is_dir() { crawl.join(ENTITIES) } else { crawl.to_owned() };
    let problem = format!("has no {ENTITIES}; give the folder that `toolkit crawl --out` wrote");
    source.exists().then_some(source).ok_or_else(|| Error::in_file(crawl, problem))
}

/// Writes the entities of `crawl` in the format that the name of `out` asks for.
pub fn export(crawl: &Path, out: &Path, wanted: &[String]) -> Result<Written> {
    let source = source_of(crawl)?;
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_database = matches!(&*extension, "sqlite" | "sqlite3" | "db");
    if !is_database && !matches!(&*extension, "csv" | "parquet") {
        return Err(Error::in_file(
            out,
            "has no known format; end it in .csv, .parquet or .sqlite",
        ));
    }
    // A database is updated by `id`, and tells what is gone by `site`.
    let needed =
        columns::basic().map(|column| column.name).filter(|_| is_database && !wanted.is_empty());
    let columns = columns::choose(
        &source,
        &Vec::from_iter(needed.chain(wanted.iter().cloned())),
        extension == "csv",
    )?;
    let mut count = 0;
    let mut rows = rows::read(&source, &columns)?.inspect(|_| count += 1);
    let update = match &*extension {
        "csv" => {
            files::write_with(out, |file| flat::write_csv(file, &columns, &mut rows)).map(|()| None)
        }
        "parquet" => flat::write_parquet(out, &columns, &mut rows).map(|()| None),
        _ => sqlite::update(out, &columns, &mut rows, source.parent().unwrap_or(Path::new("")))
            .map(Some),
    }?;
    drop(rows);
    tracing::info!(out = %out.display(), rows = count, "entities exported");
    Ok(Written { rows: count, update })
}

/// Writes CSV to a stream, until its reader closes it. Gives the number of rows.
pub fn export_csv(crawl: &Path, out: &mut dyn Write, wanted: &[String]) -> Result<usize> {
    let (source, mut count) = (source_of(crawl)?, 0);
    let columns = columns::choose(&source, wanted, true)?;
    let written =
        flat::write_csv(out, &columns, &mut rows::read(&source, &columns)?.inspect(|_| count += 1));
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error.downcast().unwrap_or_else(|error| {
                Error::Failed(format!(
                    "the table cannot be written ({error}); check the free space"
                ))
            }))
        }
        _ => Ok(count),
    }
}
