//! URLs, pages and paths as programs pass them.

use garimpo_base::{Error, Result};
use garimpo_page::Page;
use std::path::{Path, PathBuf};
use url::Url;

pub fn parse_url(text: &str) -> Result<Url> {
    garimpo_learn::corpus::parse_url(text)
        .ok_or_else(|| Error::input(format!("{text:?} is not an http or https address")))
}

pub fn parse_urls(texts: &[impl AsRef<str>]) -> Result<Vec<Url>> {
    texts.iter().map(|text| parse_url(text.as_ref())).collect()
}

pub fn parse_page(html: &[u8], url: Option<&str>) -> Result<Page> {
    Page::parse(html, url.map(parse_url).transpose()?.as_ref())
        .map_err(|refusal| Error::input(format!("the page {refusal}")))
}

pub fn owned_paths(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    if paths.is_empty() {
        return Err(Error::input("there is no file or folder to read; give one"));
    }
    Ok(paths.iter().map(|path| path.as_ref().to_owned()).collect())
}
