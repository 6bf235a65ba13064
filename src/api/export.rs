use std::path::Path;

use super::Job;

/// What [`export`] wrote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// One for each entity.
    pub rows: usize,
    /// Rows that were new to an SQLite table. Other formats are replaced whole.
    pub added: Option<usize>,
    /// Rows of an SQLite table that were marked as gone.
    pub gone: Option<usize>,
}

/// Writes a crawl's entities to a `.csv` or `.parquet` file, or updates a `.sqlite` file by id.
///
/// Once it has started it is not cancelled, and it writes all or nothing.
pub fn export(crawl: impl AsRef<Path>, out: impl AsRef<Path>) -> Job<Exported> {
    let (crawl, out) = (crawl.as_ref().to_owned(), out.as_ref().to_owned());
    Job::new("export", move |progress| {
        progress.step("exporting", 0, 1)?;
        let written = garimpo_report::export::export(&crawl, &out)?;
        let (added, gone) = written.update.map(|update| (update.added, update.gone)).unzip();
        Ok(Exported { rows: written.rows, added, gone })
    })
}
