//! `--examples` and `--language`, as a plan holds them.

use std::path::Path;

use garimpo_base::{Error, Result};
use garimpo_crawl::{Example, Plan};
use garimpo_learn::corpus::{Corpus, OpenOptions};
use garimpo_page::text::decode;

/// Each is compared with every page of its site.
const MOST_PER_SITE: usize = 50;

pub fn read_examples(path: &Path, plan: &Plan) -> Result<Vec<Example>> {
    let options = OpenOptions { ignore_labels: true, ..OpenOptions::default() };
    let (corpus, sites) =
        (Corpus::open(&[path.to_owned()], &options)?, plan.scope.sites(&plan.starts)?);
    let (mut examples, mut counts) = (Vec::new(), vec![0; sites.len()]);
    for entry in &corpus.entries {
        let wrong =
            |problem: &str| Error::in_file(path, format!("the example {} {problem}", entry.name()));
        let site = match &entry.url {
            Some(url) => sites.iter().position(|site| site.has_host_of(url)).ok_or_else(|| {
                wrong("is on none of the sites; add its site's start URL, or remove it")
            })?,
            None if sites.len() == 1 => 0,
            None => return Err(wrong("could be of any of the sites; fill in its `url`")),
        };
        counts[site] += 1;
        if counts[site] > MOST_PER_SITE {
            return Err(wrong(&format!(
                "is over the limit of {MOST_PER_SITE} for one site; one is usually enough"
            )));
        }
        let saved = entry.path.is_some().then(|| entry.read()).transpose();
        let html = saved
            .map_err(|problem| Error::in_file(path, problem))?
            .map(|(bytes, _)| decode(&bytes).into());
        examples.push(Example { url: entry.url.clone(), html });
    }
    Ok(examples)
}

pub fn language_tag(text: &str) -> Result<String> {
    let tag = text.trim().to_ascii_lowercase().replace('_', "-");
    let (code, _) = tag.split_once('-').unwrap_or((&tag, ""));
    if (2..=3).contains(&code.len())
        && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    {
        return Ok(tag);
    }
    Err(Error::input(format!(
        "{text:?} is no language code; give --language one such as de or pt-BR"
    )))
}
