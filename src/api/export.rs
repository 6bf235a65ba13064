use std::io::Write;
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

/// How to export. Each field has the name and the default of a flag of `toolkit export`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Names of columns in order, or `all`. With none, a CSV has the basic and the taught ones, and
    /// the other formats have all.
    pub columns: Vec<String>,
}

/// Writes a crawl's entities to a `.csv` or `.parquet` file, or updates a `.sqlite` file by id.
///
/// Once it has started it is not cancelled, and it writes all or nothing.
pub fn export(crawl: impl AsRef<Path>, out: impl AsRef<Path>) -> Job<Exported> {
    export_with(crawl, out, ExportOptions::default())
}

/// As [`export`], with a choice of columns.
pub fn export_with(
    crawl: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: ExportOptions,
) -> Job<Exported> {
    let (crawl, out) = (crawl.as_ref().to_owned(), out.as_ref().to_owned());
    Job::new("export", move |progress| {
        progress.step("exporting", 0, 1)?;
        let written = garimpo_report::export::export(&crawl, &out, &options.columns)?;
        for name in written.update.iter().flat_map(|update| &update.skipped) {
            tracing::warn!(
                "{} has a column `{name}` of your own, which was left alone; rename it to get ours",
                out.display()
            );
        }
        let (added, gone) = written.update.map(|update| (update.added, update.gone)).unzip();
        Ok(Exported { rows: written.rows, added, gone })
    })
}

/// Writes a crawl's entities as CSV to a stream.
pub fn export_csv(
    crawl: impl AsRef<Path>,
    mut out: impl Write + Send + 'static,
    options: ExportOptions,
) -> Job<Exported> {
    let crawl = crawl.as_ref().to_owned();
    Job::new("export", move |_| {
        let rows = garimpo_report::export::export_csv(&crawl, &mut out, &options.columns)?;
        Ok(Exported { rows, added: None, gone: None })
    })
}
