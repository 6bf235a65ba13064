//! The files that are written from the store.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::{Crawl, Step, Store};
use crate::error::Result;
use crate::fetch::warc;
use crate::files;

/// Writes each run's `entities.jsonl` and `pages.jsonl`: the first run's in the crawl's folder,
/// and each other's in a folder of its name.
pub fn write_files(crawl: &Crawl) -> Result<()> {
    for (index, run) in crawl.runs.iter().enumerate() {
        let folder = crawl.folder_of(index);
        let write = |name: &str, line: &dyn Fn(&str, &Step) -> Option<Value>| {
            files::write_with(&folder.join(name), |file| {
                for site in crawl.summaries.iter().map(|runs| &runs[index].site) {
                    let steps =
                        crawl.store.page_steps(&run.name, site).map_err(io::Error::other)?;
                    for line in steps.iter().filter_map(|step| line(site, step)) {
                        writeln!(file, "{line}")?;
                    }
                }
                Ok(())
            })
        };
        write("entities.jsonl", &entity_line)?;
        write("pages.jsonl", &|site, step| Some(page_line(site, step)))?;
    }
    Ok(())
}

fn entity_line(site: &str, step: &Step) -> Option<Value> {
    let verdict = step.verdict.as_ref().filter(|verdict| verdict.is_main)?;
    Some(json!({
        "id": verdict.entity,
        "url": step.request.url,
        "probability": rounded(verdict.probability),
        "title": step.title,
        "site": site,
    }))
}

fn page_line(site: &str, step: &Step) -> Value {
    json!({
        "url": step.request.url,
        "status": step.status,
        "probability": step.probability.map(rounded),
        "depth": step.request.depth,
        "site": site,
        "anchor": step.request.anchor,
        "entity": step.verdict.as_ref().map(|verdict| &verdict.entity),
        "problem": step.problem,
    })
}

fn rounded(probability: f64) -> f64 {
    (probability * 1e4).round() / 1e4
}

/// Every response of every run, as WARC 1.1.
pub fn write_warc(store: &Store, path: &Path) -> Result<()> {
    let responses = store.responses()?;
    files::write_with(path, |file: &mut dyn Write| {
        warc::write_info(file)?;
        for (response, url) in &responses {
            let recording = store.recording(*response).map_err(io::Error::other)?;
            if let Ok(response) = &recording.answer {
                warc::write_exchange(file, url, recording.at, response)?;
            }
        }
        Ok(())
    })
}
