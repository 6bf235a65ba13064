use std::path::PathBuf;

use clap::builder::RangedI64ValueParser;
use garimpo_base::{Error, Result};
use garimpo_sandbox as sandbox;
use garimpo_sandbox::{CorpusRecipe, MAX_CHANGING_LISTINGS, MAX_LISTINGS, MAX_SITES, MAX_WEEK};

use super::{meter, terminal};

/// Make up real-estate sites, as a labelled corpus or as sites to crawl
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit generate corpus --out corpus --sites 40 --pages 20
  toolkit generate sites --out sites --sites 4 --listings 200
  toolkit generate sites --out sites --week 2")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Write labelled pages and their manifest.csv
    #[command(after_help = "Examples:
  toolkit generate corpus --out corpus --sites 40 --pages 20")]
    Corpus {
        #[command(flatten)]
        common: Common,
        /// How many sites
        #[arg(long, value_name = "N", default_value_t = 40, value_parser = up_to(MAX_SITES))]
        sites: u32,
        /// Pages of each site; half are adverts
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = up_to(MAX_LISTINGS))]
        pages: u32,
    },
    /// Write site folders for `toolkit serve`, and print their paths
    #[command(after_help = "Examples:
  toolkit generate sites --out sites --sites 4 --listings 200
  toolkit generate sites --out sites --week 2")]
    Sites {
        #[command(flatten)]
        common: Common,
        /// How many sites
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = up_to(MAX_SITES))]
        sites: u32,
        /// Listings of each site
        #[arg(long, value_name = "N", default_value_t = 100, value_parser = up_to(MAX_LISTINGS))]
        listings: u32,
        /// Make sites that change, as they are in this week; a running `serve` follows
        #[arg(long, value_name = "N", value_parser = up_to(MAX_WEEK))]
        week: Option<u32>,
    },
}

#[derive(clap::Args)]
struct Common {
    /// The folder to write: new, empty, or generated before
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

fn up_to(most: u32) -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=i64::from(most))
}

pub fn run(args: Args) -> Result<()> {
    match args.what {
        What::Corpus { common: Common { out, seed }, sites, pages } => {
            let recipe = CorpusRecipe { seed, sites, pages };
            let adverts = sandbox::write_corpus(&out, &recipe, &meter::progress())?;
            terminal::note(format_args!(
                "Wrote a generated corpus to {} (sites: {sites}, pages: {}, adverts: {adverts}).",
                out.display(),
                u64::from(sites) * u64::from(pages),
            ));
            Ok(())
        }
        What::Sites { common: Common { out, seed }, sites, listings, week } => {
            let folders = match week {
                None => sandbox::write_sites(&out, seed, sites, listings)?,
                Some(_) if listings > MAX_CHANGING_LISTINGS => {
                    let problem =
                        format!("with --week, give up to {MAX_CHANGING_LISTINGS} --listings");
                    return Err(Error::input(problem));
                }
                Some(week) => sandbox::write_week(&out, seed, sites, listings, week)?,
            };
            terminal::note("Wrote these generated sites; `toolkit serve FOLDER` serves one.");
            folders.iter().try_for_each(|site| terminal::print(format!("{}\n", site.display())))
        }
    }
}
