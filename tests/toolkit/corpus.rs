//! `toolkit corpus`, and manifests as every command reads them.

mod download;
mod import;
mod manifests;
mod stats;

use crate::support::Folder;

/// For each row of a CSV file, its cells in `columns`, joined by spaces. A missing cell is `-`.
pub fn rows(folder: &Folder, name: &str, columns: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(folder.path(name)).unwrap();
    let header = reader.headers().unwrap().clone();
    let row = |record: csv::StringRecord| {
        let cell = |column| record.get(header.iter().position(|name| name == column)?);
        let cells = columns.split(' ').map(|c| cell(c).filter(|c| !c.is_empty()).unwrap_or("-"));
        cells.collect::<Vec<_>>().join(" ")
    };
    reader.records().map(|record| row(record.unwrap())).collect()
}
