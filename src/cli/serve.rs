use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use garimpo_base::{Error, Result};
use garimpo_sandbox::{Server, Site};

use super::terminal;

const LOG_INTERVAL: Duration = Duration::from_millis(200);

/// Replay a saved or generated site on loopback
///
/// Prints each start URL on a line, then serves until it is stopped. Requests are logged to stderr.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolkit serve sites/site-001 --port 8000")]
pub struct Args {
    /// A folder with site.json, or a folder of HTML files; each gets its own port
    #[arg(value_name = "SITE_DIR", required = true)]
    site_dirs: Vec<PathBuf>,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
}

pub fn run(args: Args) -> Result<()> {
    if args.port != 0 && args.site_dirs.len() > 1 {
        return Err(Error::input("each site needs a port of its own; leave out --port"));
    }
    let sites =
        args.site_dirs.iter().map(|folder| Site::open(folder)).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = sites.iter().map(Site::name).collect();
    let servers =
        sites.into_iter().map(|site| Server::start(site, args.port)).collect::<Result<Vec<_>>>()?;
    servers
        .iter()
        .try_for_each(|server| terminal::print(format_args!("{}\n", server.start_url())))?;
    terminal::note(format_args!("Serving {}. Stop with Ctrl-C.", names.join(", ")));
    loop {
        thread::sleep(LOG_INTERVAL);
        for request in servers.iter().flat_map(Server::take_requests) {
            terminal::note(format!("{} {} {}", request.status, request.method, request.target));
        }
    }
}
