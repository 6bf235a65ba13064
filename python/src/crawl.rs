use std::ffi::OsString;

use garimpo::flags::{self, CrawlRequest};
use garimpo::{Crawler, Error, Found, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::{Value, json};

use crate::Cancel;
use crate::errors::detached;
use crate::hooks::{Caller, Steering};
use crate::learn::Model;

/// Makes a site's strategy; scores a page; takes an entity.
type Hooks = (Option<Py<PyAny>>, Option<Py<PyAny>>, Option<Py<PyAny>>);

#[pyfunction]
pub fn run_crawl(
    py: Python,
    words: Vec<OsString>,
    model: Option<PyRef<Model>>,
    hooks: Hooks,
    cancel: &Cancel,
) -> PyResult<String> {
    let caller = Caller { cancel: cancel.0.clone(), exception: Default::default() };
    let model = model.map(|model| model.0.clone());
    let outcome = detached(py, || crawl(flags::crawl(&words, model)?, hooks, &caller));
    match caller.exception.get() {
        Some(exception) => Err(exception.clone_ref(py)),
        None => Ok(outcome?.to_string()),
    }
}

fn crawl(request: CrawlRequest, hooks: Hooks, caller: &Caller) -> Result<Value> {
    match request {
        CrawlRequest::Entities(mut request) => {
            request.crawler = hooked(request.crawler, hooks, caller);
            describe(&request.job().cancel_with(&caller.cancel).run()?, request.check)
        }
        CrawlRequest::Check(job) => describe(&job.run()?, true),
        CrawlRequest::Topic(job) if matches!(hooks, (None, None, None)) => {
            let found = job.cancel_with(&caller.cancel).run()?;
            let warnings = [found.topic_warnings, found.warnings].concat();
            Ok(
                json!({"requests": found.requests, "warnings": warnings, "summary": found.summary, "has_changes": false}),
            )
        }
        _ => Err(Error::Input(
            "scorers, strategies and streams are for entities; leave them out with `like`".into(),
        )),
    }
}

fn describe(found: &Found, check: bool) -> Result<Value> {
    if check && !found.was_interrupted {
        found.check()?;
    }
    let summary = format!("{}{}", found.summary, found.coverage);
    Ok(
        json!({"requests": found.requests, "warnings": found.warnings, "summary": summary, "has_changes": found.changes.is_some()}),
    )
}

fn hooked(mut crawler: Crawler, (strategy, scorer, watcher): Hooks, caller: &Caller) -> Crawler {
    if let Some(make) = strategy {
        let caller = caller.clone();
        crawler = crawler.strategy(move |site| Steering::new(&caller, &make, site));
    }
    if let Some(score) = scorer {
        let caller = caller.clone();
        crawler = crawler.page_scorer(move |url, html| {
            caller
                .call(|py| score.call1(py, (url, PyBytes::new(py, html)))?.extract(py))
                .ok_or(Error::Interrupted)
        });
    }
    if let Some(watch) = watcher {
        let caller = caller.clone();
        crawler = crawler.on_entity(move |entity| {
            caller.call(|py| watch.call1(py, (json!(entity).to_string(),)).map(drop));
        });
    }
    crawler
}
