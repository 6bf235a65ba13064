use std::path::PathBuf;

use garimpo_base::counted;

use super::meter::watch;
use super::terminal;
use crate::{Result, export};

/// Write a crawl's entities as a CSV, Parquet or SQLite table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit export crawl --out listings.csv
  toolkit export crawl --out listings.parquet
  toolkit export crawl --out listings.sqlite")]
pub struct Args {
    /// The folder of a crawl, or its entities.jsonl
    #[arg(value_name = "DIR")]
    crawl: PathBuf,
    /// A .csv or .parquet file, which is replaced, or a .sqlite file, which is updated by `id`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let written = watch(export(&args.crawl, &args.out))?;
    let update = written.added.zip(written.gone).map_or_else(String::new, |(added, gone)| {
        format!(" ({added} added, {gone} marked as gone)")
    });
    let rows = counted(written.rows, "row");
    terminal::note(format_args!("wrote {rows} to {}{update}", args.out.display()));
    Ok(())
}
