//! The formats that are written whole each time.

use std::io::{self, Write};
use std::path::Path;

use garimpo_base::Result;
use polars::prelude as frame;

use super::columns::{Column, Kind};
use super::rows::{Cell, Row, Rows};
use crate::{Table, parquet};

const ROW_GROUP: usize = 20_000;

/// A line for each row, in which no text starts like a formula.
pub fn write_csv(out: &mut dyn Write, columns: &[Column], rows: Rows) -> io::Result<()> {
    let shown = |cell: &Cell| match cell {
        Cell::Text(text) => Table::spreadsheet_cell(text),
        other => other.text().unwrap_or_default(),
    };
    let plain = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer
        .write_record(columns.iter().map(|column| Table::spreadsheet_cell(&column.name)))
        .map_err(plain)?;
    for row in rows {
        writer.write_record(row.map_err(io::Error::other)?.iter().map(shown)).map_err(plain)?;
    }
    writer.flush()
}

pub fn write_parquet(path: &Path, columns: &[Column], rows: Rows) -> Result<()> {
    let groups = std::iter::from_fn(|| {
        let group = (&mut *rows).take(ROW_GROUP).collect::<Result<Vec<_>>>();
        group.map(|group| (!group.is_empty()).then(|| by_column(columns, &group))).transpose()
    });
    parquet::write_groups(path, by_column(columns, &[]), groups)
}

fn by_column(columns: &[Column], rows: &[Row]) -> Vec<frame::Column> {
    let column = |(at, Column { name, kind, .. }): (usize, &Column)| {
        let cells = rows.iter().map(|row| &row[at]);
        let whole =
            |cell: &Cell| if let Cell::Integer(number) = cell { Some(*number) } else { None };
        let real = |cell: &Cell| if let Cell::Real(number) = cell { Some(*number) } else { None };
        match kind {
            Kind::Text | Kind::Json | Kind::Time => {
                frame::Column::new(name.into(), Vec::from_iter(cells.map(Cell::text)))
            }
            Kind::Real => frame::Column::new(name.into(), Vec::from_iter(cells.map(real))),
            Kind::Integer => frame::Column::new(name.into(), Vec::from_iter(cells.map(whole))),
        }
    };
    columns.iter().enumerate().map(column).collect()
}
