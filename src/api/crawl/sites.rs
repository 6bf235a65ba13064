//! The settings that one site may have of its own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use garimpo_base::{Error, Result};
use garimpo_crawl::{Plan, SitePlan};
use garimpo_page::site_of;
use serde::{Deserialize, Serialize};

use super::wanted::{add_examples, language_tag};
use crate::api::Model;
use crate::api::input::parse_urls;

/// One site of a crawl. What is `None` is as in the [`CrawlOptions`](super::CrawlOptions).
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SiteOptions {
    /// Its start URLs. They are added to the crawl's.
    pub starts: Vec<String>,
    /// What [`Model::open`] takes.
    pub model: Option<String>,
    /// A CSV file of its examples.
    pub examples: Option<PathBuf>,
    /// The language of its rows.
    pub language: Option<String>,
    /// If there are any, only links that match one of these regular expressions are followed.
    pub include: Option<Vec<String>>,
    /// No link that matches one of these is followed.
    pub exclude: Option<Vec<String>>,
    /// The least pause between requests.
    pub delay: Option<Duration>,
    /// Requests in flight.
    pub concurrency: Option<usize>,
    /// Page requests, with redirects and failures.
    pub max_pages: Option<usize>,
    /// Runs pages that need scripts in Chromium.
    pub render: Option<bool>,
}

pub(super) fn add_sites(sites: &[SiteOptions], plan: &mut Plan) -> Result<()> {
    let (mut models, mut owners, renders) = (BTreeMap::new(), BTreeMap::new(), plan.fetch.render);
    for (number, site) in sites.iter().enumerate() {
        if let Some(name) = site.model.as_ref().filter(|name| !models.contains_key(name)) {
            models.insert(name, Model::open(name)?.inner);
        }
        let own = SitePlan {
            model: site.model.as_ref().map(|name| models[name].clone()),
            language: site.language.as_deref().map(language_tag).transpose()?,
            render: site.render.filter(|render| *render != renders),
            max_pages: site.max_pages,
        };
        for start in parse_urls(&site.starts)? {
            let name = plan.scope.name_of(&start);
            if *owners.entry(name.clone()).or_insert(number) != number {
                return Err(Error::input(format!(
                    "the settings name the site {name} twice; put its start URLs in one table, or \
                     part them with `scope = \"host\"` or `\"path\"` under [defaults]"
                )));
            }
            if site.include.is_some() || site.exclude.is_some() {
                let include = site.include.as_ref().unwrap_or(&plan.scope.include).clone();
                let exclude = site.exclude.as_ref().unwrap_or(&plan.scope.exclude).clone();
                plan.scope.by_site.insert(name.clone(), [include, exclude]);
            }
            // Parts of one domain share a pace, and the gentlest holds.
            let delay = site.delay.unwrap_or(plan.fetch.delay);
            let width = site.concurrency.unwrap_or(plan.fetch.concurrency);
            let pace = plan.fetch.paces.entry(site_of(&start)).or_insert((delay, width));
            *pace = (pace.0.max(delay), pace.1.min(width));
            plan.by_site.insert(name, own.clone());
        }
    }
    for path in sites.iter().filter_map(|site| site.examples.as_ref()) {
        add_examples(path, plan)?;
    }
    // The browser is there for all sites, or for none.
    if !renders && plan.by_site.values().any(|site| site.render == Some(true)) {
        plan.fetch.render = true;
        for start in &plan.starts {
            plan.by_site.entry(plan.scope.name_of(start)).or_default().render.get_or_insert(false);
        }
    }
    Ok(())
}
