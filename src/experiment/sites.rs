//! Crawls saved or generated sites over loopback, with the sites' own truth.

use std::path::{Path, PathBuf};
use std::time::Duration;

use garimpo_base::{Error, Progress, Result};
use garimpo_crawl::measures::Comparison;
use garimpo_crawl::{Crawl, Limits, Plan, Run, Sources};
use garimpo_fetch as fetch;
use garimpo_learn::corpus;
use garimpo_page::site_of;
use garimpo_sandbox::{Server, Site};

use crate::api::{Crawler, Model};

/// `out` must hold no earlier crawl: the sites get new ports each time. In the comparison and in
/// reports, each site has its folder's name.
pub fn crawl_sites(
    folders: &[PathBuf],
    runs: Vec<Run>,
    limits: Limits,
    model: &Model,
    out: &Path,
    progress: &Progress,
) -> Result<(Crawl, Comparison)> {
    let mut sources = Sources { model: model.name.clone(), ..Sources::default() };
    let mut servers = Vec::new();
    for folder in folders {
        let site = Site::open(folder)?;
        let (name, server) = (site.name(), Server::start(site, 0)?);
        let truth = corpus::read_truth(&folder.join("entities.tsv"))?;
        sources.truth.get_or_insert_default().add(truth, Some(server.start_url()));
        sources.site_names.insert(site_of(server.start_url()), name);
        servers.push(server);
    }
    let plan = Plan {
        starts: servers.iter().map(|server| server.start_url().clone()).collect(),
        runs,
        // Recall is measured against all that can be reached.
        limits: Limits { is_exhaustive: true, ..limits },
        fetch: fetch::Settings { delay: Duration::ZERO, ..fetch::Settings::default() },
        ..Plan::default()
    };
    let crawl = Crawler::new(model).visit(&plan, &sources, out, false, progress)?;
    if crawl.was_interrupted() {
        return Err(Error::Interrupted);
    }
    let comparison = Comparison::of(&crawl, &sources)?;
    Ok((crawl, comparison))
}
