mod status;
mod submit;
mod target;
mod work;

use std::path::PathBuf;

use garimpo_base::counted;
use garimpo_fleet::{self as fleet, Board};

use self::target::Target;
use super::{meter, terminal};
use crate::{Found, Result, models};

/// Crawl on many machines, through a NATS server with JetStream
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit fleet submit --seeds agencies.txt --server nats://queue.example:4222
  toolkit fleet work --until-empty --server nats://queue.example:4222
  toolkit fleet status --server nats://queue.example:4222
  toolkit fleet collect --out found --server nats://queue.example:4222")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    Submit(Box<submit::Args>),
    Work(work::Args),
    Status(status::Args),
    Collect(Collect),
    Remove(Remove),
}

/// Write the finished sites as a crawl's folder. The same command again adds those finished since.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit fleet collect --out found --server nats://queue.example:4222
  toolkit fleet collect --name shops --out shops --warc")]
struct Collect {
    /// The folder for the crawl's files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write every response to DIR/crawl.warc.gz
    #[arg(long)]
    warc: bool,
    #[command(flatten)]
    target: Target,
}

/// Delete a crawl from the server, with its queue and all results that were not collected
#[derive(clap::Args)]
#[command(
    mut_arg("name", |name| name.required(true).default_value(None)),
    after_help = "Examples:
  toolkit fleet remove --name shops --server nats://queue.example:4222"
)]
struct Remove {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Result<()> {
    garimpo_fetch::runtime()?.block_on(async {
        match args.what {
            What::Submit(args) => submit::run(*args).await,
            What::Work(args) => work::run(args).await,
            What::Status(args) => status::run(args).await,
            What::Collect(args) => collect(args).await,
            What::Remove(Remove { target }) => {
                target.connect().await?.remove(&target.name).await?;
                terminal::note(format_args!("Removed the crawl `{}`.", target.name));
                Ok(())
            }
        }
    })
}

async fn collect(Collect { out, warc, target }: Collect) -> Result<()> {
    let board = Board::open(&target.connect().await?, &target.name).await?;
    let collected = fleet::collect(&board, &out, models::is_bundled, &meter::progress()).await?;
    collected.left_out.iter().for_each(terminal::warn);
    if collected.unfinished > 0 {
        terminal::warn(format_args!(
            "the crawl is not finished, with {} waiting or running; collect again later",
            counted(collected.unfinished, "site")
        ));
    }
    if collected.failed > 0 {
        terminal::warn(format_args!(
            "{} failed; `fleet submit --retry-failed` queues them again",
            counted(collected.failed, "site")
        ));
    }
    let found = Found::finish(&collected.crawl, warc, false, &meter::progress())?;
    super::crawl::show(&found, &out)
}
