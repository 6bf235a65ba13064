//! The few requests that come before a crawl get a second chance, as its own do.

use garimpo_fetch::{Failure, Response};

const MAX_ATTEMPTS: usize = 3;

/// The site's pace supplies the pause between attempts.
pub async fn patiently(
    request: impl AsyncFn() -> Result<Response, Failure>,
) -> Result<Response, Failure> {
    for _ in 1..MAX_ATTEMPTS {
        let answer = request().await;
        if !answer.as_ref().map_or_else(Failure::is_transient, Response::is_transient) {
            return answer;
        }
    }
    request().await
}
