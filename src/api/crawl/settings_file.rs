//! `--settings`: a TOML file with `[defaults]`, and a `[[site]]` for each site.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use garimpo_base::{Error, Result, files};
use garimpo_crawl::{Reach, Scope};
use garimpo_learn::corpus::parse_url;
use garimpo_page::text;
use serde::Deserialize;
use toml::Spanned;

use super::wanted::language_tag;
use super::{CrawlOptions, SiteOptions};
use crate::models;

const MAX_BYTES: usize = 16 << 20;

/// What a settings file says. Its paths start from its own folder.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CrawlSettings {
    /// For the sites that name none.
    pub model: Option<String>,
    /// With its sites in [`CrawlOptions::sites`].
    pub options: CrawlOptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    defaults: Option<Spanned<Table>>,
    #[serde(default, alias = "sites")]
    site: Vec<Spanned<Table>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    #[serde(alias = "starts", alias = "url", alias = "urls")]
    start: Option<Texts>,
    model: Option<String>,
    examples: Option<PathBuf>,
    language: Option<String>,
    include: Option<Texts>,
    exclude: Option<Texts>,
    delay: Option<Seconds>,
    concurrency: Option<NonZeroUsize>,
    #[serde(alias = "max_pages")]
    max_pages: Option<NonZeroUsize>,
    render: Option<bool>,

    scope: Option<Reach>,
    #[serde(alias = "user_agent")]
    user_agent: Option<String>,
    timeout: Option<Seconds>,
    #[serde(alias = "max_time")]
    max_time: Option<Seconds>,
    exhaustive: Option<bool>,
    chromium: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Seconds(Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        Duration::try_from_secs_f64(seconds).map(Self).or(Err("expected seconds, such as 0.5"))
    }
}

impl CrawlSettings {
    /// Reads and checks the file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = text::decode(&files::read(path, MAX_BYTES)?).into_owned();
        let wrong = |at: usize, problem: &str| {
            let line = 1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count();
            Error::at_line(path, line, problem)
        };
        let file: File = toml::from_str(&text).map_err(|error| {
            let remedy =
                "docs/settings.md has an example, and a regular expression goes in 'single quotes'";
            wrong(
                error.span().map_or(0, |span| span.start),
                &format!("{}; {remedy}", error.message()),
            )
        })?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let (at, defaults) =
            file.defaults.map(|table| (table.span().start, table.into_inner())).unwrap_or_default();
        let mut settings = defaults.into_defaults(folder).map_err(|problem| wrong(at, &problem))?;
        for table in file.site {
            let at = table.span().start;
            let site =
                table.into_inner().into_own(folder).map_err(|problem| wrong(at, &problem))?;
            settings.options.sites.push(site);
        }
        Ok(settings)
    }
}

impl Table {
    fn into_defaults(mut self, folder: &Path) -> Result<CrawlSettings, String> {
        if self.start.is_some() {
            return Err("[defaults] has a `start`; put it under a [[site]]".to_owned());
        }
        let (site, usual) = (self.take_site(folder)?, CrawlOptions::default());
        let options = CrawlOptions {
            examples: site.examples,
            language: site.language,
            include: site.include.unwrap_or_default(),
            exclude: site.exclude.unwrap_or_default(),
            delay: site.delay.unwrap_or(usual.delay),
            concurrency: site.concurrency.unwrap_or(usual.concurrency),
            max_pages: site.max_pages,
            render: site.render.unwrap_or_default(),
            scope: self.scope,
            user_agent: self.user_agent.unwrap_or_else(|| usual.user_agent.clone()),
            timeout: self.timeout.map_or(usual.timeout, |seconds| seconds.0),
            max_time: self.max_time.map(|seconds| seconds.0),
            exhaustive: self.exhaustive.unwrap_or_default(),
            chromium: self.chromium,
            ..usual
        };
        Ok(CrawlSettings { model: site.model, options })
    }

    fn into_own(mut self, folder: &Path) -> Result<SiteOptions, String> {
        let for_all = [
            ("scope", self.scope.is_some()),
            ("user-agent", self.user_agent.is_some()),
            ("timeout", self.timeout.is_some()),
            ("max-time", self.max_time.is_some()),
            ("exhaustive", self.exhaustive.is_some()),
            ("chromium", self.chromium.is_some()),
        ];
        if let Some((key, _)) = for_all.iter().find(|(_, is_given)| *is_given) {
            return Err(format!("`{key}` holds for all sites; move it to [defaults]"));
        }
        let site = self.take_site(folder)?;
        match site.starts.iter().find(|start| parse_url(start).is_none()) {
            Some(start) => Err(format!("{start:?} is no start URL; give an http or https address")),
            None if site.starts.is_empty() => Err("this site has no `start`; give its URL".into()),
            None => Ok(site),
        }
    }

    fn take_site(&mut self, folder: &Path) -> Result<SiteOptions, String> {
        let list = |texts: &mut Option<Texts>| match texts.take()? {
            Texts::One(text) => Some(vec![text]),
            Texts::Several(texts) => Some(texts),
        };
        let (include, exclude) = (list(&mut self.include), list(&mut self.exclude));
        let patterns = include.iter().chain(&exclude).flatten().cloned().collect();
        Scope { include: patterns, ..Scope::default() }.sites(&[]).map_err(|e| e.to_string())?;
        let language = self.language.as_deref().map(language_tag).transpose();
        Ok(SiteOptions {
            starts: list(&mut self.start).unwrap_or_default(),
            model: self.model.take().map(|model| models::seen_from(folder, &model)),
            examples: self.examples.take().map(|path| folder.join(path)),
            language: language.map_err(|error| error.to_string())?,
            include,
            exclude,
            delay: self.delay.map(|seconds| seconds.0),
            concurrency: self.concurrency.map(NonZeroUsize::get),
            max_pages: self.max_pages.map(NonZeroUsize::get),
            render: self.render,
        })
    }
}
