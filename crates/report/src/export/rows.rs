//! The table's columns, and its rows from `entities.jsonl`.

use std::path::Path;

use garimpo_base::{Error, Result, files};
use garimpo_fields::Fields;
use garimpo_page::text;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use time::format_description::well_known::Rfc3339;
use time::{OffsetDateTime, UtcOffset};

/// Over a million entities. They are all held in memory.
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    Real,
    Integer,
    Time,
    Json,
}

pub enum Cell {
    Empty,
    Text(String),
    Real(f64),
    Integer(i64),
    /// In UTC.
    Time(OffsetDateTime),
}

/// A cell for each of the [`columns`].
pub type Row = Vec<Cell>;

/// Each column's name, which is its key in `entities.jsonl`. The first is `id`.
pub fn columns() -> impl Iterator<Item = (&'static str, Kind)> {
    let names = ["id", "url", "site", "probability"].into_iter().chain(Fields::NAMES);
    names.chain(["sources", "first_seen", "last_seen"]).map(|name| {
        let kind = match name {
            "probability" | "price" | "area" => Kind::Real,
            "bedrooms" => Kind::Integer,
            "first_seen" | "last_seen" => Kind::Time,
            "sources" => Kind::Json,
            _ => Kind::Text,
        };
        (name, kind)
    })
}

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

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let (mut rows, mut lines_by_id) = (Vec::new(), FxHashMap::default());
    each_object(path, |line, mut object| {
        let cells = columns().map(|(name, kind)| {
            Cell::of(object.swap_remove(name), kind)
                .map_err(|problem| format!("`{name}` {problem}"))
        });
        let row = cells.collect::<Result<Row, _>>()?;
        let id = row[0].text().filter(|id| !id.is_empty());
        let id = id.ok_or("has no `id`; give the entities.jsonl that `toolkit crawl` wrote")?;
        if let Some(first) = lines_by_id.insert(id, line) {
            return Err(format!("repeats the `id` of line {first}; remove one of the two"));
        }
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

/// The entities that any refresh has reported as gone, from the crawl's folder of changes.
pub fn gone_ids(folder: &Path) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "jsonl") {
            each_object(&entry.path(), |_, change| {
                let text = |name| change.get(name).and_then(Value::as_str);
                ids.extend(
                    text("id").filter(|_| text("change") == Some("gone")).map(str::to_owned),
                );
                Ok(())
            })?;
        }
    }
    Ok(ids)
}

fn each_object(
    path: &Path,
    mut take: impl FnMut(usize, Map<String, Value>) -> Result<(), String>,
) -> Result<()> {
    let bytes = files::read(path, MAX_BYTES)?;
    let text = text::decode(&bytes);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let object = serde_json::from_str(line).map_err(|error| {
            format!(
                "is not one JSON object (see column {}); run the crawl again to rewrite the file",
                error.column()
            )
        });
        let taken = object.and_then(|object| take(number, object));
        taken.map_err(|problem| Error::at_line(path, number, problem))?;
    }
    Ok(())
}
