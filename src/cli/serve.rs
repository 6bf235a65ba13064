use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use super::terminal;
use crate::error::Result;
use crate::sandbox::{Server, Site};

const LOG_INTERVAL: Duration = Duration::from_millis(200);

/// Replay a saved or generated site on loopback
///
/// Prints the start URL, then serves until it is stopped. Requests are logged to stderr.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toolkit serve sites/site-001 --port 8000")]
pub struct Args {
    /// A folder with site.json, or a folder of HTML files
    site_dir: PathBuf,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
}

pub fn run(args: Args) -> Result<()> {
    let site = Site::open(&args.site_dir)?;
    let name = site.name();
    let server = Server::start(site, args.port)?;
    terminal::print(format_args!("{}\n", server.start_url()))?;
    terminal::note(format_args!("Serving {name}. Stop with Ctrl-C."));
    loop {
        thread::sleep(LOG_INTERVAL);
        for request in server.take_requests() {
            terminal::note(format!("{} {} {}", request.status, request.method, request.target));
        }
    }
}
