//! Parquet tables.

use std::io;
use std::path::Path;

use garimpo_base::{Error, Result, files, lock};
use garimpo_learn::corpus::Entry;
use garimpo_learn::features::Matrix;
use polars::prelude::{Column, DataFrame, ParquetWriter, StatisticsOptions};

/// The table is dense in memory, here and in whatever reads it.
const MAX_CELLS: usize = 100_000_000;

/// Writes a row for each entry: `path`, `url`, `site`, `group`, `label`, then each feature.
pub fn write(path: &Path, entries: &[&Entry], names: &[String], x: &Matrix) -> Result<()> {
    if x.row_count() * x.column_count() > MAX_CELLS {
        let problem = format!(
            "would hold over {} million cells; use --top-features, or write .libsvm or .arff",
            MAX_CELLS / 1_000_000
        );
        return Err(Error::in_file(path, problem));
    }
    let text = |name: &str, cell: fn(&Entry) -> Option<&str>| {
        Column::new(name.into(), entries.iter().map(|entry| cell(entry)).collect::<Vec<_>>())
    };
    let labels: Vec<_> = entries.iter().map(|entry| entry.label.map(i32::from)).collect();
    let mut columns = vec![
        text("path", |entry| entry.path.as_ref().and(Some(&entry.path_as_given))),
        text("url", |entry| entry.url.as_ref().map(|url| url.as_str())),
        text("site", |entry| Some(&entry.site)),
        text("group", |entry| Some(&entry.group)),
        Column::new("label".into(), labels),
    ];
    if entries.iter().any(|entry| entry.class.is_some()) {
        columns.push(text("class", |entry| entry.class.as_deref()));
    }
    for (name, cells) in names.iter().zip(x.transpose().rows()) {
        let mut values = vec![0.0; x.row_count()];
        cells.iter().for_each(|&(row, value)| values[row as usize] = value);
        columns.push(Column::new(name.into(), values));
    }
    write_groups(path, columns, [].into_iter())
}

/// Writes the rows of `first`, which may have none, then those of each further group of columns.
pub fn write_groups(
    path: &Path,
    first: Vec<Column>,
    rest: impl Iterator<Item = Result<Vec<Column>>>,
) -> Result<()> {
    let frame = |columns| DataFrame::new_infer_height(columns).map_err(io::Error::other);
    files::write_with(path, |file| {
        let first = frame(first)?;
        let writer = ParquetWriter::new(file).with_statistics(StatisticsOptions::empty());
        let mut writer = writer.batched(first.schema()).map_err(io::Error::other)?;
        for group in
            [Ok(first)].into_iter().chain(rest.map(|group| frame(group.map_err(io::Error::other)?)))
        {
            writer.write_batch(&group?).map_err(io::Error::other)?;
        }
        // With no Arrow schema in the footer, text is read as plain strings, not as string views.
        lock(writer.get_writer()).end(Some(Vec::new())).map(drop).map_err(io::Error::other)
    })
}
