use std::path::PathBuf;

use garimpo_base::counted;

use super::meter::watch;
use super::terminal;
use crate::{ExportOptions, Result, export_csv, export_with};

/// Write a crawl's entities as a CSV, Parquet or SQLite table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit export crawl --out listings.csv
  toolkit export crawl --out listings.parquet
  toolkit export crawl --out - --columns url,title,price
  toolkit export crawl --out listings.sqlite")]
pub struct Args {
    /// The folder of a crawl, or its entities.jsonl
    #[arg(value_name = "DIR")]
    crawl: PathBuf,
    /// A .csv or .parquet file, which is replaced, or a .sqlite file, which is updated by `id`; `-` prints CSV
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The columns in order, or `all` [default: in CSV, the basic and the taught ones; otherwise all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    columns: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let options = ExportOptions { columns: args.columns };
    if args.out.as_os_str() == "-" {
        return export_csv(&args.crawl, std::io::stdout(), options).run().map(drop);
    }
    let written = watch(export_with(&args.crawl, &args.out, options))?;
    let update = written.added.zip(written.gone).map_or_else(String::new, |(added, gone)| {
        format!(" ({added} added, {gone} marked as gone)")
    });
    let rows = counted(written.rows, "row");
    terminal::note(format_args!("wrote {rows} to {}{update}", args.out.display()));
    Ok(())
}
