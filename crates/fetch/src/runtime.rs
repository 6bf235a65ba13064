use garimpo_base::{Error, Result};

/// For blocking code that makes or answers requests.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Runtime::new()
        .map_err(|error| Error::Failed(format!("cannot start threads: {error}")))
}
