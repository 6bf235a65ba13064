//! `crawl --like`.

use super::Args;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Topic")]
pub struct TopicArgs {
    /// Crawl for pages like this document, folder of documents or URL
    #[arg(long, value_name = "DOCUMENT")]
    pub like: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    args.plan.topic_plan()?;
    Err(Error::input("not built yet"))
}
