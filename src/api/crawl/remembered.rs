//! The settings that a crawl's folder keeps, so that the next visit can repeat them.

use std::path::{Path, PathBuf};

use garimpo_base::Result;
use garimpo_crawl::{Plan, Run, Scope, Store, StrategyName};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::CrawlOptions;
use crate::models;

const KEY: &str = "options";
/// Any other header may hold a login.
const PUBLIC_HEADERS: [&str; 3] = ["accept", "accept-language", "from"];

/// How the last visit of a crawl was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LastVisit {
    /// Without secrets, and without the files of examples, whose rows the crawl keeps itself.
    pub options: CrawlOptions,
    /// The names of the headers that were sent, and are not kept.
    pub secret_headers: Vec<String>,
    /// It went through a proxy whose URL has a login, which is not kept.
    pub had_secret_proxy: bool,
}

impl LastVisit {
    /// None if `folder` has no crawl.
    pub fn of_crawl(folder: impl AsRef<Path>) -> Result<Option<Self>> {
        let folder = folder.as_ref();
        let Some(store) = Store::is_in(folder).then(|| Store::open(folder)).transpose()? else {
            return Ok(None);
        };
        let mut last = match store.get::<[Self; 1]>(KEY)? {
            Some([last]) => Some(last),
            None => Self::by_identity(&store)?,
        };
        for options in last.iter_mut().map(|last| &mut last.options) {
            options.strategy.take_if(|strategy| *strategy == StrategyName::Custom);
        }
        Ok(last)
    }

    /// A fleet's crawl, or an earlier version's, keeps only what makes it that crawl.
    fn by_identity(store: &Store) -> Result<Option<Self>> {
        let stored = store.get::<Value>("crawl")?.zip(store.get::<Vec<Run>>("runs")?);
        let Some((identity, runs)) = stored else { return Ok(None) };
        let scope: Scope = serde_json::from_value(identity["scope"].clone()).unwrap_or_default();
        let (run, rivals) = (&runs[0], &runs[1..]);
        let usual = Run::new(run.strategy);
        let options = CrawlOptions {
            scope: Some(scope.reach),
            include: scope.include,
            exclude: scope.exclude,
            render: identity["render"] == true,
            strategy: Some(run.strategy),
            detector: Some(run.detector).filter(|detector| *detector != usual.detector),
            changing_focus: Some(run.changing_focus).filter(|is_on| *is_on != usual.changing_focus),
            no_guards: !run.guards,
            no_sitemaps: !run.sitemaps,
            without: run.without.clone(),
            seed: run.seed,
            compare_baseline: rivals.iter().any(|run| run.name == "baseline"),
            compare: rivals.iter().filter_map(|run| run.name.parse().ok()).collect(),
            ..CrawlOptions::default()
        };
        Ok(Some(Self { options, secret_headers: Vec::new(), had_secret_proxy: false }))
    }

    /// The options for a new visit: those of a comparison or a replay were for one visit alone.
    pub fn for_refresh(self) -> CrawlOptions {
        let (compare_baseline, compare, truth, replay) = Default::default();
        CrawlOptions { compare_baseline, compare, truth, replay, ..self.options }
    }

    pub(super) fn keep_in(plan: &mut Plan, options: &CrawlOptions) {
        let mut options = options.clone();
        let is_public =
            |name: &str| PUBLIC_HEADERS.iter().any(|own| own.eq_ignore_ascii_case(name));
        let secrets = options.headers.extract_if(.., |(name, _)| !is_public(name));
        let secret_headers = secrets.map(|(name, _)| name).collect();
        let had_secret_proxy = options.proxy.take_if(|url| url.contains('@')).is_some();
        let CrawlOptions { penalties, truth, replay, chromium, .. } = &mut options;
        for path in [penalties, truth, replay, chromium].into_iter().flatten() {
            *path = from_anywhere(path);
        }
        options.examples = None;
        for site in &mut options.sites {
            (site.examples, site.model) = (None, site.model.as_deref().map(models::from_anywhere));
        }
        plan.kept
            .insert(KEY.to_owned(), json!([Self { options, secret_headers, had_secret_proxy }]));
    }
}

/// As text, which JSON demands.
fn from_anywhere(path: &Path) -> PathBuf {
    models::from_anywhere(&path.to_string_lossy()).into()
}
