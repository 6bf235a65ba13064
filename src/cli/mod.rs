//! The command line. Each subcommand parses, calls the library and prints.

pub mod bindings;
mod cluster;
mod completions;
mod corpus;
mod crawl;
mod demo;
mod eval;
mod export;
mod features;
mod fields;
mod flags;
#[cfg_attr(not(feature = "fleet"), path = "no_fleet.rs")]
mod fleet;
mod generate;
mod logging;
mod meter;
mod predict;
mod rank;
mod review;
mod serve;
mod signals;
mod split;
mod terminal;
mod train;
mod why;

use clap::{ArgAction, CommandFactory, Parser};

use crate::Result;

/// Learn what an entity page looks like, measure it on unseen sites, and crawl to those pages in
/// few requests.
#[derive(Parser)]
#[command(name = "toolkit", version, max_term_width = 100)]
#[command(after_help = "Examples:
  toolkit demo
  toolkit crawl https://agency.example --out found
  toolkit export found --out listings.csv
  toolkit help crawl")]
struct Toolkit {
    #[command(subcommand)]
    command: Command,
    /// Log to stderr: -v for stages and sites, -vv for requests too. RUST_LOG overrides it
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Logs")]
    verbose: u8,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Args),
    Crawl(Box<crawl::Args>),
    Export(export::Args),
    Why(why::Args),
    Review(review::Args),
    Cluster(cluster::Args),
    Fleet(Box<fleet::Args>),
    Corpus(corpus::Args),
    Split(split::Args),
    Features(features::Args),
    Rank(rank::Args),
    Train(train::Args),
    Predict(predict::Args),
    Fields(fields::Args),
    Eval(Box<eval::Args>),
    Serve(serve::Args),
    Generate(generate::Args),
    Completions(completions::Args),
}

/// Runs the subcommand that the process was started with.
pub fn run() -> Result<()> {
    run_with(std::env::args_os())
}

fn run_with(words: impl IntoIterator<Item = std::ffi::OsString>) -> Result<()> {
    let Toolkit { command, verbose } = Toolkit::parse_from(words);
    logging::start(verbose);
    match command {
        Command::Demo(args) => demo::run(args),
        Command::Crawl(args) => crawl::run(*args),
        Command::Export(args) => export::run(args),
        Command::Why(args) => why::run(args),
        Command::Review(args) => review::run(args),
        Command::Cluster(args) => cluster::run(args),
        Command::Fleet(args) => fleet::run(*args),
        Command::Corpus(args) => corpus::run(args),
        Command::Split(args) => split::run(args),
        Command::Features(args) => features::run(args),
        Command::Rank(args) => rank::run(args),
        Command::Train(args) => train::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Fields(args) => fields::run(args),
        Command::Eval(args) => eval::run(*args),
        Command::Serve(args) => serve::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Completions(args) => completions::run(args, Toolkit::command()),
    }
}
