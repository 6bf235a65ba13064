//! Renders one page: a tab explores it while the gate answers its requests.

use tracing::debug;
use url::Url;

use super::explore::Explorer;
use super::gate::Gate;
use super::tab::Tab;
use crate::request::without_credentials;
use crate::{Failure, Response, Visit};

impl Visit {
    /// The HTML of the page that `response` holds after its scripts ran, and after each of at most
    /// `max_steps` steps of scripted pagination, "load more" or endless scroll. Where scripts would
    /// lead the browser to another page in scope, the HTML has a link.
    pub async fn render(
        &self,
        url: &Url,
        response: &Response,
        max_steps: usize,
        in_scope: &(dyn Fn(&Url) -> bool + Sync),
    ) -> Result<Vec<String>, Failure> {
        let (snapshots, is_loading) = self.render_once(url, response, max_steps, in_scope).await?;
        if !is_loading {
            return Ok(snapshots);
        }
        // One of its requests may have failed by chance.
        let again = self.render_once(url, response, max_steps, in_scope).await;
        Ok(again.map_or(snapshots, |(snapshots, _)| snapshots))
    }

    /// Also tells whether the page never got past "Loading…".
    async fn render_once(
        &self,
        url: &Url,
        response: &Response,
        max_steps: usize,
        in_scope: &(dyn Fn(&Url) -> bool + Sync),
    ) -> Result<(Vec<String>, bool), Failure> {
        let browser = self.shared.browser.as_ref();
        let browser = browser.ok_or_else(|| Failure::Browser("--render is not set".into()))?;
        let _slot = browser.tabs.acquire().await;
        let log = |failure: &Failure| {
            debug!(url = %without_credentials(url), %failure, "rendering failed");
        };
        let pipe = browser.pipe().await.inspect_err(log)?;
        let (tab, events) =
            Tab::open(pipe, &self.shared.settings.user_agent).await.inspect_err(log)?;
        let gate = Gate::new(self, &browser.assets, url, response, in_scope);
        let explorer = Explorer { tab: &tab, gate: &gate };
        let mut snapshots = Vec::new();
        let explore = async {
            explorer.explore(url, max_steps, &mut snapshots).await?;
            Ok(snapshots.len() == 1 && explorer.is_loading().await)
        };
        let outcome = tokio::select! {
            outcome = Box::pin(explore) => outcome,
            failure = Box::pin(gate.serve(&tab, events)) => Err(failure),
        };
        match outcome.inspect_err(log) {
            Err(failure) if snapshots.is_empty() => Err(failure),
            // What came before a crash or a hang is still good.
            outcome => Ok((snapshots, outcome.unwrap_or(false))),
        }
    }
}
