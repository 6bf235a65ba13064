//! Finds Chromium, and keeps one running for all sites.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use garimpo_base::{Error, Result};
use serde_json::json;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;
use tracing::debug;

use super::assets::Assets;
use super::pipe::Pipe;
use crate::Failure;

const PROGRAMS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAX_TABS: usize = 4;
/// `page.js` uses `URL.canParse`.
const LEAST_VERSION: u32 = 120;
const START_WITHIN: Duration = Duration::from_secs(60);

pub struct Browser {
    program: PathBuf,
    running: Mutex<Option<Arc<Pipe>>>,
    pub(super) tabs: Semaphore,
    pub(super) assets: Assets,
}

impl Browser {
    /// `given` is a path, or a name on `PATH`.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let places = |name| std::env::split_paths(&path).map(move |folder| folder.join(name));
        let names = given.map_or(PROGRAMS.map(Path::new).to_vec(), |given| vec![given]);
        let as_path = given.and_then(|given| std::path::absolute(given).ok());
        let mut all = as_path.into_iter().chain(names.into_iter().flat_map(places));
        let program = all.find(|place| place.is_file()).ok_or_else(|| match given {
            Some(given) => Error::in_file(given, "no such program; check --chromium"),
            None => Error::input(format!(
                "--render needs Chromium {LEAST_VERSION} or later, and PATH has none; install \
                 `chromium`, or give its path with --chromium"
            )),
        })?;
        let tabs = Semaphore::new(MAX_TABS);
        Ok(Self { program, running: Mutex::default(), tabs, assets: Assets::default() })
    }

    /// Starts Chromium when it is first needed, and again if it has died.
    pub(super) async fn pipe(&self) -> Result<Arc<Pipe>, Failure> {
        let mut running = self.running.lock().await;
        if let Some(pipe) = running.as_ref().filter(|pipe| pipe.is_open()) {
            return Ok(pipe.clone());
        }
        let program = self.program.display();
        debug!(%program, again = running.is_some(), "starting the browser");
        let pipe =
            self.start().await.map_err(|why| Failure::NoBrowser(format!("{program} {why}")))?;
        Ok(running.insert(Arc::new(pipe)).clone())
    }

    async fn start(&self) -> Result<Pipe, String> {
        let pipe =
            Pipe::start(&self.program).map_err(|error| format!("did not start ({error})"))?;
        let answer = timeout(START_WITHIN, pipe.call(None, "Browser.getVersion", json!({}))).await;
        let Ok(Ok(about)) = answer else {
            return Err(format!("did not start ({})", pipe.last_words().await));
        };
        let product = about["product"].as_str().unwrap_or_default();
        match product.split(['/', '.']).nth(1).and_then(|major| major.parse().ok()) {
            Some(..LEAST_VERSION) => {
                Err(format!("is {product}, and --render needs version {LEAST_VERSION} or later"))
            }
            _ => Ok(pipe),
        }
    }
}
