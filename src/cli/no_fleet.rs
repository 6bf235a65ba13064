use crate::{Error, Result};

/// Not in this build: it needs the Cargo feature `fleet`
#[derive(clap::Args)]
pub struct Args {
    #[arg(hide = true, allow_hyphen_values = true)]
    ignored: Vec<String>,
}

pub fn run(_: Args) -> Result<()> {
    Err(Error::MissingFeature { feature: "fleet" })
}
