//! A crawl's options, from the bottom up: the last visit's or a settings file's, secrets from the
//! environment, and flags.

use std::env;
use std::path::Path;

use crate::cli::flags::{PlanArgs, replace_headers};
use crate::cli::terminal;
use crate::{CrawlOptions, Error, LastVisit, Result};

pub fn over(mut options: CrawlOptions, flags: &PlanArgs) -> Result<CrawlOptions> {
    let headers = env::var("GARIMPO_HEADERS").unwrap_or_default();
    replace_headers(&mut options, headers.lines().filter(|line| !line.trim().is_empty()))
        .map_err(|error| Error::input(format!("in GARIMPO_HEADERS, as in {error}")))?;
    options.proxy = env::var("GARIMPO_PROXY").ok().filter(|url| !url.is_empty()).or(options.proxy);
    flags.options_over(options)
}

pub fn over_last_visit(folder: &Path, is_refresh: bool, flags: &PlanArgs) -> Result<CrawlOptions> {
    let Some(last) = LastVisit::of_crawl(folder)? else {
        return over(CrawlOptions::default(), flags);
    };
    let (mut headers, had_proxy) = (last.secret_headers.clone(), last.had_secret_proxy);
    let options = over(if is_refresh { last.for_refresh() } else { last.options }, flags)?;
    headers.retain(|name| options.headers.iter().all(|(sent, _)| !sent.eq_ignore_ascii_case(name)));
    if !headers.is_empty() {
        terminal::warn(format_args!(
            "the last visit sent {}, which may be secret and is not stored; to send it again, put \
             `Name: value` in GARIMPO_HEADERS",
            headers.join(" and ")
        ));
    }
    if had_proxy && options.proxy.is_none() {
        terminal::warn(
            "the last visit's proxy has a login, and is not stored; to use it again, put its URL in GARIMPO_PROXY",
        );
    }
    Ok(options)
}
