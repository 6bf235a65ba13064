use std::num::NonZeroUsize;
use std::sync::Arc;

use garimpo_base::{Error, Result};
use garimpo_fetch as fetch;
use garimpo_fleet as fleet;
use garimpo_fleet::Duty;
use tokio::sync::watch;

use super::target::Target;
use crate::cli::{signals, terminal};

/// Take sites from the queue and crawl them. Ctrl-C or SIGTERM hands them back.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit fleet work --server nats://queue.example:4222
  toolkit fleet work --name shops --until-empty --sites-at-once 32
  toolkit fleet work --server tls://queue.example:4222 --creds worker.creds --tlsca ca.pem")]
pub struct Args {
    /// Exit when every site is done or set aside, those of other workers too
    #[arg(long)]
    until_empty: bool,
    /// Sites crawled side by side [default: as submitted]
    #[arg(long, value_name = "N")]
    sites_at_once: Option<NonZeroUsize>,
    /// A header for this worker to send besides those submitted, as 'Name: value'
    #[arg(long, value_name = "HEADER")]
    header: Vec<String>,
    /// This worker's HTTP proxy [default: as submitted, else from HTTP_PROXY and HTTPS_PROXY]
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    #[command(flatten)]
    target: Target,
}

pub async fn run(args: Args) -> Result<()> {
    let headers = args.header.iter().map(|line| fetch::parse_header(line));
    let duty = Duty {
        crawl: args.target.name.clone(),
        worker: format!("{}:{}", host_name(), std::process::id()),
        until_empty: args.until_empty,
        sites_at_once: args.sites_at_once.map(NonZeroUsize::get),
        proxy: args.proxy,
        headers: headers.collect::<Result<_>>()?,
    };
    let server = args.target.connect().await?;
    let stop = watch::Sender::new(false);
    tokio::select! {
        biased;
        // The second signal does not wait: the server hands the sites on by itself.
        relayed = relay_signals(&stop) => relayed.and(Err(Error::Interrupted)),
        worked = fleet::work(&server, &duty, stop.clone(), Arc::new(terminal::note)) => worked,
    }
}

/// Sets `stop` at the first Ctrl-C or SIGTERM, and returns at the second.
async fn relay_signals(stop: &watch::Sender<bool>) -> Result<()> {
    loop {
        signals::stop_request().await?;
        if stop.send_replace(true) {
            return Ok(());
        }
        terminal::note("stopping, and handing the sites back; Ctrl-C again does not wait");
    }
}

fn host_name() -> String {
    let name = std::fs::read_to_string("/proc/sys/kernel/hostname").ok();
    let named = || ["HOSTNAME", "COMPUTERNAME"].iter().find_map(|name| std::env::var(name).ok());
    name.or_else(named).map_or("worker".to_owned(), |name| name.trim().to_owned())
}
