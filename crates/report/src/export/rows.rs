//! The table's rows from `entities.jsonl`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use garimpo_base::{Error, Result};
use garimpo_page::text;
use rusqlite::Connection;
use serde_json::{Map, Value};
use time::format_description::well_known::Rfc3339;
use time::{OffsetDateTime, UtcOffset};

use super::columns::{Column, Kind};

const MAX_LINE_BYTES: u64 = 16 << 20;

pub enum Cell {
    Empty,
    Text(String),
    Real(f64),
    Integer(i64),
    /// In UTC.
    Time(OffsetDateTime),
}

/// A cell for each column.
pub type Row = Vec<Cell>;

impl Cell {
    fn of(value: Option<Value>, kind: Kind) -> Result<Self, String> {
        let Some(mut value) = value.filter(|value| !value.is_null()) else {
            return Ok(Self::Empty);
        };
        let (cell, wanted) = match kind {
            Kind::Text if value.is_number() => (Some(Self::Text(value.to_string())), "text"),
            Kind::Text => (value.as_str().map(|text| Self::Text(text.to_owned())), "text"),
            Kind::Json => {
                value.sort_all_objects();
                (Some(Self::Text(value.to_string())), "JSON")
            }
            Kind::Real => (value.as_f64().map(Self::Real), "a number"),
            Kind::Integer => {
                let whole = value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 1e15);
                (whole.map(|whole| Self::Integer(whole as i64)), "a whole number")
            }
            Kind::Time => {
                let time =
                    value.as_str().and_then(|text| OffsetDateTime::parse(text, &Rfc3339).ok());
                let time = time.and_then(|time| time.checked_to_offset(UtcOffset::UTC));
                (time.map(Self::Time), "a time such as 2026-01-31T08:00:00Z")
            }
        };
        cell.ok_or_else(|| format!("is {:.60}, but must be {wanted} or null", value.to_string()))
    }

    /// Times are all of one length, so that they sort as text.
    pub fn text(&self) -> Option<String> {
        Some(match self {
            Self::Empty => return None,
            Self::Text(text) => text.clone(),
            Self::Real(number) => number.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Time(time) => {
                let (hour, minute, second, milli) = time.to_hms_milli();
                format!("{}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z", time.date())
            }
        })
    }
}

/// The rows of a file, read as they are asked for.
pub type Rows<'a> = &'a mut dyn Iterator<Item = Result<Row>>;

pub fn read(path: &Path, columns: &[Column]) -> Result<impl Iterator<Item = Result<Row>>> {
    let failed = |error| {
        Error::in_file(path, format!("cannot be checked ({error}); free some temporary space"))
    };
    // A temporary database keeps the memory flat.
    let seen = Connection::open("").map_err(failed)?;
    seen.execute_batch("CREATE TABLE ids (id PRIMARY KEY, line) WITHOUT ROWID; BEGIN")
        .map_err(failed)?;
    Ok(objects(path)?.map(move |object| {
        let (line, object) = object?;
        let refused = |problem: String| Error::at_line(path, line, problem);
        let cells = columns.iter().map(|Column { name, kind, is_taught }| {
            let taught = || {
                object
                    .get("custom")?
                    .as_object()?
                    .iter()
                    .find(|(key, _)| key.eq_ignore_ascii_case(name))
                    .map(|(_, value)| value)
            };
            let value = if *is_taught { taught() } else { object.get(name) };
            Cell::of(value.cloned(), *kind)
                .map_err(|problem| refused(format!("`{name}` {problem}")))
        });
        let row = cells.collect::<Result<Row>>()?;
        let Some(id) = Cell::of(object.get("id").cloned(), Kind::Text)
            .ok()
            .and_then(|id| id.text())
            .filter(|id| !id.is_empty())
        else {
            return Err(refused(
                "has no `id`; give the entities.jsonl that `toolkit crawl` wrote".to_owned(),
            ));
        };
        let sql =
            "INSERT INTO ids VALUES (?, ?) ON CONFLICT DO UPDATE SET line = line RETURNING line";
        let first = seen
            .prepare_cached(sql)
            .and_then(|mut note| note.query_row((id, line as i64), |row| row.get::<_, i64>(0)));
        match first.map_err(failed)? {
            first if first == line as i64 => Ok(row),
            first => {
                Err(refused(format!("repeats the `id` of line {first}; remove one of the two")))
            }
        }
    }))
}

/// Each line of each file in a crawl's folder of changes, the oldest first.
pub fn each_change(folder: &Path, mut take: impl FnMut(&Map<String, Value>)) -> Result<()> {
    let mut paths = Vec::from_iter(
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()),
    );
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    paths.iter().try_for_each(|path| {
        objects(path)?.try_for_each(|object| object.map(|(_, change)| take(&change)))
    })
}

/// Each line's number and object.
pub fn objects(path: &Path) -> Result<impl Iterator<Item = Result<(usize, Map<String, Value>)>>> {
    let unreadable =
        |error| Error::in_file(path, format!("cannot be read ({error}); check the path"));
    let file = File::open(path).map_err(unreadable)?;
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
    let lines = std::iter::from_fn(move || {
        let mut line = Vec::new();
        let read = text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
        read.map(|length| (length > 0).then_some(line)).transpose()
    });
    let filled = (1..)
        .zip(lines)
        .filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()));
    Ok(filled.map(move |(number, line)| {
        let object = serde_json::from_str(&text::decode(&line.map_err(unreadable)?)).map_err(|error| {
            let problem = format!(
                "is not one JSON object (see column {}); run the crawl again to rewrite the file",
                error.column()
            );
            Error::at_line(path, number, problem)
        })?;
        Ok((number, object))
    }))
}
