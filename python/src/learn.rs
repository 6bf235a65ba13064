use std::ffi::OsString;
use std::path::PathBuf;

use garimpo::{Corpus, Error, FeatureOptions, Sample, Task, flags};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;

use crate::Cancel;
use crate::errors::detached;

/// Its HTML, URL, anchor and site.
type PageParts = (PyBackedBytes, Option<String>, Option<String>, String);
/// A row's HTML if it can be read, and the rest of it as JSON.
type Row = (Option<Vec<u8>>, String);

#[pyclass(frozen)]
pub struct Model(pub garimpo::Model);

#[pymethods]
impl Model {
    #[new]
    fn open(py: Python, name: PathBuf) -> PyResult<Self> {
        detached(py, || garimpo::Model::open(name).map(Self))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save(path))
    }

    fn score_page(&self, py: Python, html: &[u8], url: Option<&str>) -> PyResult<f64> {
        detached(py, || Ok(self.0.score_page(html, url)?.probability))
    }

    fn score_link(&self, py: Python, url: &str, anchor: &str) -> PyResult<f64> {
        detached(py, || self.0.score_link(url, anchor))
    }

    fn training_sites(&self) -> Vec<&str> {
        self.0.training_sites().collect()
    }
}

#[pyclass(frozen)]
pub struct Vectorizer(garimpo::Vectorizer);

#[pymethods]
impl Vectorizer {
    /// From what `to_json` gave.
    #[new]
    fn read(py: Python, json: &str) -> PyResult<Self> {
        detached(py, || {
            serde_json::from_str(json).map(Self).map_err(|error| Error::Input(error.to_string()))
        })
    }

    /// `sources` says whether the URL, the title and the body give features.
    #[staticmethod]
    fn fit(
        py: Python,
        task: &str,
        features: &str,
        sources: [bool; 3],
        min_frequency: Option<u32>,
        pages: Vec<PageParts>,
    ) -> PyResult<Self> {
        detached(py, || {
            let (task, set) = (
                task.parse::<Task>().map_err(Error::Input)?,
                features.parse().map_err(Error::Input)?,
            );
            let mut options = FeatureOptions::default();
            ([options.url, options.title, options.body], options.min_frequency) =
                (sources, min_frequency);
            garimpo::Vectorizer::fit(task, set, &options, &samples(&pages)).map(Self)
        })
    }

    fn to_json(&self) -> String {
        json!(self.0).to_string()
    }

    fn names(&self) -> Vec<String> {
        self.0.names().to_vec()
    }

    /// The values, the columns, and where each row starts, as in a CSR matrix.
    fn transform(
        &self,
        py: Python,
        pages: Vec<PageParts>,
    ) -> PyResult<(Vec<f32>, Vec<u32>, Vec<usize>)> {
        detached(py, || {
            let (mut values, mut columns, mut starts) = (Vec::new(), Vec::new(), vec![0]);
            for row in self.0.transform(&samples(&pages))? {
                columns.extend(row.iter().map(|cell| cell.0));
                values.extend(row.iter().map(|cell| cell.1));
                starts.push(values.len());
            }
            Ok((values, columns, starts))
        })
    }
}

fn samples(pages: &[PageParts]) -> Vec<Sample<'_>> {
    pages
        .iter()
        .map(|(html, url, anchor, site)| Sample {
            html,
            url: url.as_deref(),
            anchor: anchor.as_deref(),
            site,
        })
        .collect()
}

#[pyfunction]
pub fn train(py: Python, words: Vec<OsString>, cancel: &Cancel) -> PyResult<(Model, Vec<String>)> {
    detached(py, || {
        let (corpus, options) = flags::train(&words)?;
        let trained = garimpo::train(&corpus, &options).cancel_with(&cancel.0).run()?;
        Ok((Model(trained.model), [corpus.warnings(), &trained.warnings].concat()))
    })
}

#[pyfunction]
pub fn evaluate(
    py: Python,
    words: Vec<OsString>,
    out: PathBuf,
    cancel: &Cancel,
) -> PyResult<String> {
    detached(py, || {
        let (sources, options) = flags::eval(&words)?;
        let done = garimpo::evaluate(&sources, out, &options).cancel_with(&cancel.0).run()?;
        if options.needs_floors {
            done.check()?;
        }
        Ok(json!({"metrics": done.metrics, "warnings": done.warnings, "summary": done.summary})
            .to_string())
    })
}

/// The rows of the corpus that these flags of `eval` name.
#[pyfunction]
pub fn read_corpus(py: Python, words: Vec<OsString>) -> PyResult<(Vec<Row>, Vec<String>)> {
    detached(py, || {
        let corpus = open(&flags::eval(&words)?)?;
        let row = |row: garimpo::CorpusRow| {
            let path = row.path.map(|path| path.to_string_lossy());
            let (url, anchor, site, group) = (row.url, row.anchor, row.site, row.group);
            let label = row.class.map_or(json!(row.label.map(u8::from)), Into::into);
            let rest = json!({"path": path, "url": url, "anchor": anchor, "site": site, "group": group, "label": label, "is_entity": row.label});
            (row.html(), rest.to_string())
        };
        Ok((corpus.rows().map(row).collect(), corpus.warnings().to_vec()))
    })
}

fn open((sources, options): &(Vec<PathBuf>, garimpo::EvalOptions)) -> garimpo::Result<Corpus> {
    Corpus::open(sources, &options.corpus)
}

/// Those that `eval` uses with these flags.
#[pyfunction]
pub fn folds(py: Python, words: Vec<OsString>) -> PyResult<String> {
    detached(py, || {
        let request = flags::eval(&words)?;
        Ok(json!(request.1.folds_of(&open(&request)?)?).to_string())
    })
}

#[pyfunction]
pub fn site_folds(
    py: Python,
    groups: Vec<String>,
    labels: Vec<bool>,
    folds: usize,
    seed: u64,
) -> PyResult<String> {
    detached(py, || Ok(json!(garimpo::site_folds(&groups, &labels, folds, seed)?).to_string()))
}

#[pyfunction]
pub fn read_fields(
    py: Python,
    words: Vec<OsString>,
    cancel: &Cancel,
) -> PyResult<(String, Vec<String>)> {
    detached(py, || {
        let (corpus, options) = flags::fields(&words)?;
        let table = corpus.field_table(options).cancel_with(&cancel.0).run()?;
        let unreadable = table.pages.iter().filter_map(|page| page.fields.clone().err());
        let lines = Vec::from_iter(table.pages.iter().filter_map(|page| page.to_json()));
        Ok((json!(lines).to_string(), unreadable.chain(table.warnings.clone()).collect()))
    })
}

#[pyfunction]
pub fn page_fields(py: Python, html: &[u8], url: Option<&str>) -> PyResult<String> {
    detached(py, || {
        let mut line = json!({"url": url});
        garimpo::read_fields(html, url)?.add_to(&mut line);
        Ok(line.to_string())
    })
}
