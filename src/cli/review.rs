use std::num::NonZeroUsize;
use std::path::PathBuf;

use garimpo_base::counted;

use super::flags::ColumnArgs;
use super::{signals, terminal};
use crate::review::{Counts, Review, Server, Settings};
use crate::{Model, Result, Task};

/// Label and audit pages in the browser
///
/// Prints the page's address, then serves it until it is stopped. Each label is saved at once in
/// DIR/review, which is a corpus for `toolkit train` and holds a truth.tsv for --truth.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit review found
  toolkit review first-look --ignore-scores --port 8100
  toolkit review saved-pages --model products --out labels")]
pub struct Args {
    /// A crawl, a corpus with or without labels, or a folder of saved pages
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Start a new kind of entity: hide the crawl's scores or the corpus's labels, and take no hint
    /// from them
    #[arg(long)]
    ignore_scores: bool,
    /// A model file, real-estate or products, whose scores and reasons are shown [default: the
    /// crawl's]
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// The folder for a corpus's labels [default: DIR/review]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// An audit draws this many of the pages called entities, and as many of the rejected
    #[arg(long, value_name = "N", default_value = "100")]
    sample: NonZeroUsize,
    /// The seed of an audit's samples and of the order of questions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: Args) -> Result<()> {
    let detector = |name: &str| Model::open(name)?.inner.require(Task::Page).cloned();
    let settings = Settings {
        source: args.source,
        options: args.columns.options().labelled(),
        out: args.out,
        model: args.model.as_deref().map(detector).transpose()?,
        ignore_scores: args.ignore_scores,
        sample_size: args.sample.get(),
        seed: args.seed,
    };
    let server = Server::bind(args.port)?;
    let (review, warnings) = Review::open(settings)?;
    warnings.iter().for_each(terminal::warn);
    let folder = review.folder();
    terminal::print(format_args!("http://{}/\n", server.address))?;
    terminal::note(format_args!(
        "Open that address to review {}. Labels are saved at once in {}. Stop with Ctrl-C.",
        counted(review.page_count(), "page"),
        folder.display()
    ));
    server.run(&review, signals::stop_request())?;
    let Counts { entities, others, .. } = review.counts();
    terminal::note(format_args!("labelled: {entities} entity, {others} other"));
    if entities > 0 && others > 0 {
        terminal::note(format_args!("next: toolkit train {} --out my.model", folder.display()));
    }
    Ok(())
}
