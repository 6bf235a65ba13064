//! The native half of the Python package. It only converts: results cross as JSON, which
//! `garimpo/*.py` turns into its classes.

mod crawl;
mod errors;
mod hooks;
mod learn;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Stops a job from another thread.
#[pyclass(frozen)]
struct Cancel(garimpo::Cancel);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self(garimpo::Cancel::new())
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}

#[pyfunction]
fn toolkit(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| garimpo::flags::main(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::crawl::run_crawl;
    #[pymodule_export]
    use super::learn::{
        Model, Vectorizer, evaluate, folds, page_fields, read_corpus, read_fields, site_folds,
        train,
    };
    #[pymodule_export]
    use super::{Cancel, toolkit};
}
