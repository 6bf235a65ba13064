//! The formats that are written whole each time.

use std::path::Path;

use polars::prelude::{Column, Int64Chunked, IntoColumn, NewChunkedArray, TimeUnit, TimeZone};

use super::rows::{Cell, Kind, Row, columns};
use crate::error::Result;
use crate::files;
use crate::report::{escape, parquet};

/// A line for each row, in which no text starts like a formula.
pub fn write_csv(path: &Path, rows: &[Row]) -> Result<()> {
    let shown = |cell: &Cell| match cell {
        Cell::Text(text) => escape::spreadsheet(&escape::one_line(text)),
        other => other.text().unwrap_or_default(),
    };
    files::write_with(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(columns().map(|(name, _)| name))?;
        rows.iter().try_for_each(|row| writer.write_record(row.iter().map(shown)))?;
        writer.flush()
    })
}

pub fn write_parquet(path: &Path, rows: &[Row]) -> Result<()> {
    let column = |(at, (name, kind)): (usize, (&str, Kind))| {
        let cells = rows.iter().map(|row| &row[at]);
        let whole = |cell: &Cell| match cell {
            Cell::Integer(number) => Some(*number),
            Cell::Time(time) => Some((time.unix_timestamp_nanos() / 1_000_000) as i64),
            _ => None,
        };
        let real = |cell: &Cell| if let Cell::Real(number) = cell { Some(*number) } else { None };
        match kind {
            Kind::Text | Kind::Json => {
                Column::new(name.into(), Vec::from_iter(cells.map(Cell::text)))
            }
            Kind::Real => Column::new(name.into(), Vec::from_iter(cells.map(real))),
            Kind::Integer => Column::new(name.into(), Vec::from_iter(cells.map(whole))),
            Kind::Time => Int64Chunked::from_iter_options(name.into(), cells.map(whole))
                .into_datetime(TimeUnit::Milliseconds, Some(TimeZone::UTC))
                .into_column(),
        }
    };
    parquet::write_columns(path, columns().enumerate().map(column).collect())
}
