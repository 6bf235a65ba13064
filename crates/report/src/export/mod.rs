//! A crawl's entities as a table.

mod flat;
mod rows;
mod sqlite;

use std::path::Path;

use garimpo_base::{Error, Result};

const ENTITIES: &str = "entities.jsonl";

pub struct Written {
    pub rows: usize,
    /// What changed in a database; other formats are replaced whole.
    pub update: Option<sqlite::Update>,
}

/// Writes the entities of `crawl` in the format that the name of `out` asks for.
pub fn export(crawl: &Path, out: &Path) -> Result<Written> {
    let source = if crawl.is_dir() { crawl.join(ENTITIES) } else { crawl.to_owned() };
    if !source.exists() {
        let problem =
            format!("has no {ENTITIES}; give the folder that `toolkit crawl --out` wrote");
        return Err(Error::in_file(crawl, problem));
    }
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let write: fn(&Path, rows::Rows, &Path) -> Result<_> = match &*extension {
        "csv" => |out, rows, _| flat::write_csv(out, rows).map(|()| None),
        "parquet" => |out, rows, _| flat::write_parquet(out, rows).map(|()| None),
        "sqlite" | "sqlite3" | "db" => |out, rows, source| {
            sqlite::update(out, rows, &rows::gone_ids(&source.with_file_name("changes"))?).map(Some)
        },
        _ => {
            return Err(Error::in_file(
                out,
                "has no known format; end it in .csv, .parquet or .sqlite",
            ));
        }
    };
    let mut rows = 0;
    let update = write(out, &mut rows::read(&source)?.inspect(|_| rows += 1), &source)?;
    tracing::info!(out = %out.display(), rows, "entities exported");
    Ok(Written { rows, update })
}
