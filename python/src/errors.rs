//! Each variant of the error enum as its class in `garimpo.errors`.

use garimpo::Error;
use pyo3::prelude::*;
use serde_json::json;

/// Does `work` without the GIL.
pub fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> garimpo::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(|error| raised(py, &error))
}

fn raised(py: Python, error: &Error) -> PyErr {
    let (class, details) = match error {
        Error::File { path, line, .. } => {
            ("FileError", json!({"path": path.to_string_lossy(), "line": line}))
        }
        Error::NewerFormat { path, version, supported } => (
            "NewerFormat",
            json!({"path": path.to_string_lossy(), "version": version, "supported": supported}),
        ),
        Error::DifferentCrawl { folder, difference } => (
            "DifferentCrawl",
            json!({"folder": folder.to_string_lossy(), "difference": difference}),
        ),
        Error::InUse { folder } => ("InUse", json!({"folder": folder.to_string_lossy()})),
        Error::MissingFeature { feature } => ("MissingFeature", json!({"feature": feature})),
        Error::Unreachable { problems } => ("Unreachable", json!({"problems": problems})),
        Error::CheckFailed { problems, .. } => ("CheckFailed", json!({"problems": problems})),
        Error::Interrupted => ("Interrupted", json!({})),
        _ => (if error.is_input() { "InputError" } else { "Failed" }, json!({})),
    };
    let arguments = (class, error.to_string(), details.to_string());
    let made =
        py.import("garimpo.errors").and_then(|errors| errors.call_method1("_make", arguments));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
