use garimpo_base::{Error, Result};

/// Keeps work on files off the threads that renew holds.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let stopped = |error| Error::Failed(format!("a thread stopped: {error}"));
    tokio::task::spawn_blocking(work).await.map_err(stopped)?
}
