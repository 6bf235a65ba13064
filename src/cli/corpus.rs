mod import;
mod stats;

use crate::Result;

pub use stats::parts_table;

/// Make a corpus from saved pages, URL lists, WARC files or a crawl, and check it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit corpus import saved-pages --out corpus
  toolkit corpus stats corpus")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Import(Box<import::Args>),
    Stats(Box<stats::Args>),
}

pub fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Import(args) => import::run(*args),
        Command::Stats(args) => stats::run(*args),
    }
}
