//! Options read from the flags of `toolkit`, for bindings to other languages. These then have the
//! command line's names, defaults and messages.
//!
//! Each function takes the words that would follow its subcommand.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Command};

pub use super::crawl::{CrawlRequest, EntityRequest};
use crate::{Corpus, Error, EvalOptions, FieldOptions, Model, Result, TrainOptions};

/// Runs the whole command line, as the binary does, and gives its exit code. The first word is the program's name.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Err(error) = super::run_with(words) else { return 0 };
    if error.exit_code() != 0 {
        eprintln!("error: {error}");
    }
    error.exit_code()
}

/// `model`, if given, stands for `--model`.
pub fn crawl(words: &[OsString], model: Option<Model>) -> Result<CrawlRequest> {
    parse::<super::crawl::Args>(words)?.request(model)
}

/// The sources and the options for [`evaluate`](crate::evaluate). It takes no `--out`.
pub fn eval(words: &[OsString]) -> Result<(Vec<PathBuf>, EvalOptions)> {
    Ok(parse::<super::eval::Args>(&without_out(words))?.request())
}

/// It takes no `--out`.
pub fn train(words: &[OsString]) -> Result<(Corpus, TrainOptions)> {
    let args = parse::<super::train::Args>(&without_out(words))?;
    Ok((Corpus::open(&args.corpus.corpora, &args.corpus.options())?, args.options()))
}

/// The pages and the options for [`Corpus::field_table`].
pub fn fields(words: &[OsString]) -> Result<(Corpus, FieldOptions)> {
    let args = parse::<super::fields::Args>(words)?;
    Ok((Corpus::open_unlabelled(&args.corpus.corpora, &args.corpus.options())?, args.options()))
}

fn without_out(words: &[OsString]) -> Vec<OsString> {
    [&["--out=unused".into()], words].concat()
}

fn parse<T: Args>(words: &[OsString]) -> Result<T> {
    let command =
        T::augment_args(Command::new("toolkit")).no_binary_name(true).disable_help_flag(true);
    command.try_get_matches_from(words).and_then(|found| T::from_arg_matches(&found)).map_err(
        |error| {
            let text = error.to_string();
            let cause =
                text.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
            Error::input(Vec::from_iter(cause.split_whitespace()).join(" "))
        },
    )
}
