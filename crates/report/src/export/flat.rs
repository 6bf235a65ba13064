//! The formats that are written whole each time.

use std::io;
use std::path::Path;

use garimpo_base::{Result, files};
use polars::prelude::Column;

use super::rows::{Cell, Kind, Row, Rows, columns};
use crate::{Table, parquet};

const ROW_GROUP: usize = 20_000;

/// A line for each row, in which no text starts like a formula.
pub fn write_csv(path: &Path, rows: Rows) -> Result<()> {
    let shown = |cell: &Cell| match cell {
        Cell::Text(text) => Table::spreadsheet_cell(text),
        other => other.text().unwrap_or_default(),
    };
    files::write_with(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(columns().map(|(name, _)| name))?;
        for row in rows {
            writer.write_record(row.map_err(io::Error::other)?.iter().map(shown))?;
        }
        writer.flush()
    })
}

pub fn write_parquet(path: &Path, rows: Rows) -> Result<()> {
    let groups = std::iter::from_fn(|| {
        let group = (&mut *rows).take(ROW_GROUP).collect::<Result<Vec<_>>>();
        group.map(|group| (!group.is_empty()).then(|| by_column(&group))).transpose()
    });
    parquet::write_groups(path, by_column(&[]), groups)
}

fn by_column(rows: &[Row]) -> Vec<Column> {
    let column = |(at, (name, kind)): (usize, (&str, Kind))| {
        let cells = rows.iter().map(|row| &row[at]);
        let whole =
            |cell: &Cell| if let Cell::Integer(number) = cell { Some(*number) } else { None };
        let real = |cell: &Cell| if let Cell::Real(number) = cell { Some(*number) } else { None };
        match kind {
            Kind::Text | Kind::Json | Kind::Time => {
                Column::new(name.into(), Vec::from_iter(cells.map(Cell::text)))
            }
            Kind::Real => Column::new(name.into(), Vec::from_iter(cells.map(real))),
            Kind::Integer => Column::new(name.into(), Vec::from_iter(cells.map(whole))),
        }
    };
    columns().enumerate().map(column).collect()
}
