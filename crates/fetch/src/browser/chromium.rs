//! Finds Chromium, and keeps one running for all sites.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use garimpo_base::{Error, Result, lock};
use tokio::sync::Semaphore;
use tracing::debug;

use super::assets::Assets;
use super::pipe::Pipe;
use crate::Failure;

const PROGRAMS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAX_TABS: usize = 4;

pub struct Browser {
    program: PathBuf,
    running: Mutex<Option<Arc<Pipe>>>,
    pub(super) tabs: Semaphore,
    pub(super) assets: Assets,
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
    pub(super) fn pipe(&self) -> Result<Arc<Pipe>, Failure> {
        let mut running = lock(&self.running);
        if let Some(pipe) = running.as_ref().filter(|pipe| pipe.is_open()) {
            return Ok(pipe.clone());
        }
        debug!(program = %self.program.display(), again = running.is_some(), "starting the browser");
        let pipe =
            Pipe::start(&self.program).map_err(|error| Failure::Browser(error.to_string()))?;
        Ok(running.insert(Arc::new(pipe)).clone())
    }
}
