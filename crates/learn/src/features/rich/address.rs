//! The shape of a URL.

use garimpo_page::text::{is_number, tokens};
use url::Url;

use super::measures::Measures;
use crate::features::url_text::url_text;

/// The path and query, without the file name and extension that only say how a site is served.
pub fn text(url: &Url) -> String {
    let text = url_text(url);
    let (path, query) = text.split_once('?').unwrap_or((&text, ""));
    let is_served =
        |extension: &str| ["html", "htm", "php", "asp", "aspx", "jsp"].contains(&extension);
    let path =
        path.rsplit_once('.').filter(|(_, end)| is_served(end)).map_or(path, |(stem, _)| stem);
    let path = path.strip_suffix("/index").unwrap_or(path).trim_end_matches('/');
    format!("{path}?{query}")
}

pub fn measure(measures: &mut Measures, url: Option<&Url>) {
    let text = url.map(text).unwrap_or_default();
    let (path, query) = text.split_once('?').unwrap_or_default();
    measures.only_if(url.is_some(), |measures| {
        let numbers = tokens(&text).filter(|token| is_number(token));
        let segment_words = path.split('/').map(|segment| tokens(segment).count());
        measures.count("url_depth", path.matches('/').count());
        measures.count("url_longest_number", numbers.map(str::len).max().unwrap_or(0).min(8));
        measures.count("url_slug_words", segment_words.max().unwrap_or(0).min(12));
        measures.count("url_parameters", query.matches('=').count());
    });
}
