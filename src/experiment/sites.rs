//! Crawls saved or generated sites over loopback, and measures the runs by the sites' own truth.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::crawl::{self, Crawl, Goal, Limits, Plan, Run, Scope, Sink};
use crate::error::{Error, Result};
use crate::eval::crawl::{Comparison, Truth};
use crate::model::Model;
use crate::sandbox::{Server, Site};
use crate::{corpus, fetch};

/// `out` must hold no earlier crawl: the sites get new ports each time. In the comparison, each
/// site has its folder's name.
pub fn crawl_sites(
    folders: &[PathBuf],
    runs: Vec<Run>,
    limits: Limits,
    model: &Arc<Model>,
    out: &Path,
    sink: Sink,
) -> Result<(Crawl, Comparison)> {
    let (mut names, mut servers, mut truth) = (Vec::new(), Vec::new(), Truth::default());
    for folder in folders {
        let site = Site::open(folder)?;
        names.push(site.name());
        let server = Server::start(site, 0)?;
        truth.add(corpus::read_truth(&folder.join("entities.tsv"))?, Some(server.start_url()));
        servers.push(server);
    }
    let plan = Plan {
        starts: servers.iter().map(|server| server.start_url().clone()).collect(),
        runs,
        scope: Scope::default(),
        limits,
        fetch: fetch::Settings { delay: Duration::ZERO, ..fetch::Settings::default() },
    };
    let crawl = crawl::crawl(&plan, &Goal::Entities(model.clone()), out, sink)?;
    if crawl.was_interrupted() {
        return Err(Error::Interrupted);
    }
    let mut comparison = Comparison::of(&crawl, Some(&truth))?;
    for (runs, name) in comparison.sites.iter_mut().zip(names) {
        runs.iter_mut().for_each(|run| run.summary.site.clone_from(&name));
    }
    Ok((crawl, comparison))
}
