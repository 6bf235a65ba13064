//! Python's strategies and scorers as the engine calls them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use garimpo::{Cancel, Link, LinkId, Page, Strategy};
use pyo3::prelude::*;

/// Calls the user's code. Its first exception is kept, and stops the job.
#[derive(Clone)]
pub struct Caller {
    pub cancel: Cancel,
    pub exception: Arc<OnceLock<PyErr>>,
}

impl Caller {
    pub fn call<T>(&self, code: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.exception.get().is_some() {
            return None;
        }
        let fail = |exception| {
            self.exception.get_or_init(|| exception);
            self.cancel.cancel();
        };
        Python::attach(code).map_err(fail).ok()
    }
}

/// Its URL, probability, and whether it is a new entity.
type PageFacts = (String, f64, bool);
/// Its number, URL, anchor, depth, whether it is pagination, and its source.
type LinkFacts = (usize, String, String, u32, bool, Option<PageFacts>);

fn facts(page: &Page) -> PageFacts {
    (page.url.to_owned(), page.probability, page.is_new_entity)
}

/// Holds back what the engine tells it until the next link is asked for, so that Python is called once for each request.
pub struct Steering {
    caller: Caller,
    /// `garimpo._steering.Driver`'s; none if making it failed.
    step: Option<Py<PyAny>>,
    ids: Vec<LinkId>,
    numbers: HashMap<LinkId, usize>,
    pages: Vec<PageFacts>,
    links: Vec<LinkFacts>,
}

impl Steering {
    pub fn new(caller: &Caller, make: &Py<PyAny>, site: &str) -> Self {
        let step = caller.call(|py| make.call1(py, (site,)));
        let (ids, numbers, pages, links) = Default::default();
        Self { caller: caller.clone(), step, ids, numbers, pages, links }
    }
}

impl Strategy for Steering {
    fn offer(&mut self, link: &Link) {
        let number = *self.numbers.entry(link.id).or_insert_with(|| {
            self.ids.push(link.id);
            self.ids.len() - 1
        });
        let source = link.source.as_ref().map(facts);
        self.links.push((
            number,
            link.url.into(),
            link.anchor.into(),
            link.depth,
            link.is_pager,
            source,
        ));
    }

    fn learn(&mut self, page: &Page) {
        self.pages.push(facts(page));
    }

    fn next(&mut self) -> Option<LinkId> {
        let (step, news) = (
            self.step.as_ref()?,
            (std::mem::take(&mut self.pages), std::mem::take(&mut self.links)),
        );
        let number =
            self.caller.call(|py| step.call1(py, news)?.extract::<Option<usize>>(py))??;
        self.ids.get(number).copied()
    }
}
