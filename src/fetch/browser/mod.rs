//! Runs a page's scripts in Chromium, which has no network but the [`Visit`](super::Visit).

mod gate;
mod pipe;
mod tab;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;
use url::Url;

use super::{Failure, Response, Visit, lock};
use crate::error::{Error, Result};
use gate::{Assets, Gate};
use pipe::Pipe;
use tab::Tab;

const PROGRAMS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAX_TABS: usize = 4;

pub struct Browser {
    program: PathBuf,
    running: Mutex<Option<Arc<Pipe>>>,
    tabs: Semaphore,
    assets: Assets,
}

impl Browser {
    pub fn find() -> Result<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let places = |name| std::env::split_paths(&path).map(move |folder| folder.join(name));
        let program = PROGRAMS.into_iter().flat_map(places).find(|place| place.is_file());
        let program = program.ok_or_else(|| {
            Error::input("--render needs Chromium, and PATH has none; install `chromium`")
        })?;
        let tabs = Semaphore::new(MAX_TABS);
        Ok(Self { program, running: Mutex::default(), tabs, assets: Assets::default() })
    }

    /// Starts Chromium when it is first needed, and again if it has died.
    fn pipe(&self) -> Result<Arc<Pipe>, Failure> {
        let mut running = lock(&self.running);
        if let Some(pipe) = running.as_ref().filter(|pipe| pipe.is_open()) {
            return Ok(pipe.clone());
        }
        let pipe =
            Pipe::start(&self.program).map_err(|error| Failure::Browser(error.to_string()))?;
        Ok(running.insert(Arc::new(pipe)).clone())
    }
}

impl Visit {
    /// The HTML of the page that `response` holds after its scripts ran, and after each of at most
    /// `max_steps` steps of a script pager, "load more" or endless scroll. Where scripts would lead
    /// the browser to another page in scope, the HTML has a link.
    pub async fn render(
        &self,
        url: &Url,
        response: &Response,
        max_steps: usize,
        in_scope: &(dyn Fn(&Url) -> bool + Sync),
    ) -> Result<Vec<String>, Failure> {
        let browser = self.shared.browser.as_ref();
        let browser = browser.ok_or_else(|| Failure::Browser("--render is not set".into()))?;
        let _slot = browser.tabs.acquire().await;
        let (tab, events) = Tab::open(browser.pipe()?, &self.shared.settings.user_agent).await?;
        let gate = Gate::new(self, &browser.assets, url, response, in_scope);
        let mut snapshots = Vec::new();
        let outcome = tokio::select! {
            outcome = Box::pin(tab.explore(url, &gate, max_steps, &mut snapshots)) => outcome,
            failure = Box::pin(gate.serve(&tab, events)) => Err(failure),
        };
        match outcome {
            Err(failure) if snapshots.is_empty() => Err(failure),
            // What came before a crash or a hang is still good.
            _ => Ok(snapshots),
        }
    }
}
