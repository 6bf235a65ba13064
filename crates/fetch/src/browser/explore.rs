//! Takes a page step by step through what its scripts offer.

use std::time::Duration;

use quick_xml::escape::escape;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use url::Url;

use super::gate::Gate;
use super::tab::Tab;
use crate::Failure;

const MAX_STEPS: usize = 1_000;
/// Controls that may be tried in vain on one page.
const MAX_DUDS: usize = 8;
const MAX_SNAPSHOTS_BYTES: usize = 64 << 20;
/// Past this size, a page that only grows keeps just its latest snapshot.
const LARGE_SNAPSHOT_BYTES: usize = 256 << 10;
const SCRIPTS_YIELD_WITHIN: Duration = Duration::from_secs(10);

// Waits are counted in looks at an idle page, so they stretch on a busy machine, and time spent on
// the site's delay does not use them up.
const BETWEEN_LOOKS: Duration = Duration::from_millis(30);
const LOOKS_AFTER_NEWS: usize = 2;
const LOOKS_AFTER_NEWS_WITH_TIMERS: usize = 10;
const LOOKS_FOR_NEWS: usize = 20;
const LOOKS_FOR_TIMERS: usize = 80;
const LOOKS_FOR_PLACEHOLDER: usize = 200;
const MAX_LOOKS: usize = 300;

pub struct Explorer<'a, 'g> {
    pub tab: &'a Tab,
    pub gate: &'a Gate<'g>,
}

/// What `look` in page.js reports.
#[derive(Deserialize)]
struct Look {
    /// Those that this document has not reported before.
    links: Vec<String>,
    is_waiting: bool,
    /// It says "Loading…".
    is_loading: bool,
}

/// What `step` in page.js did.
#[derive(Deserialize)]
struct Step {
    control: String,
    turns_page: bool,
}

impl Explorer<'_, '_> {
    pub async fn explore(
        &self,
        url: &Url,
        max_steps: usize,
        snapshots: &mut Vec<String>,
    ) -> Result<(), Failure> {
        drop(self.tab.call("Page.navigate", json!({"url": url})));
        let mut links = FxHashSet::default();
        self.settle(&mut links).await?;
        snapshots.push(self.snapshot().await?);
        append_links(snapshots, self.gate, "");
        let (mut steps, mut page_number, mut duds) = (0, 1, Vec::new());
        while steps < max_steps.min(MAX_STEPS)
            && duds.len() < MAX_DUDS
            && snapshots.iter().map(String::len).sum::<usize>() < MAX_SNAPSHOTS_BYTES
        {
            self.gate.begin_step();
            let step = self.ask(&format!("step({page_number}, {})", json!(duds))).await?;
            let Ok(Step { control, turns_page }) = serde_json::from_value(step) else { break };
            if self.settle(&mut links).await? {
                let snapshot = self.snapshot().await?;
                if !turns_page {
                    snapshots.pop_if(|last| {
                        (LARGE_SNAPSHOT_BYTES..snapshot.len()).contains(&last.len())
                    });
                }
                snapshots.push(snapshot);
                steps += 1;
                page_number += usize::from(turns_page);
            } else {
                duds.push(control);
            }
            append_links(snapshots, self.gate, if turns_page { "next" } else { "" });
        }
        Ok(())
    }

    /// Waits until the page is at rest, and tells whether it has shown a link not seen before.
    async fn settle(&self, seen: &mut FxHashSet<String>) -> Result<bool, Failure> {
        let (mut has_news, mut quiet) = (false, 0);
        for _ in 0..MAX_LOOKS {
            sleep(BETWEEN_LOOKS).await;
            while self.gate.was_busy() {
                quiet = 0;
                sleep(BETWEEN_LOOKS / 3).await;
            }
            let look = serde_json::from_value(self.ask("look()").await?);
            let look =
                look.unwrap_or(Look { links: Vec::new(), is_waiting: true, is_loading: false });
            let before = seen.len();
            seen.extend(look.links);
            has_news |= seen.len() > before;
            quiet = if seen.len() > before { 0 } else { quiet + 1 };
            let enough = match (has_news || self.gate.has_links(), look.is_waiting) {
                (true, false) => LOOKS_AFTER_NEWS,
                (true, true) if self.gate.is_stepping() => LOOKS_AFTER_NEWS_WITH_TIMERS,
                (false, false) => LOOKS_FOR_NEWS,
                (_, true) => LOOKS_FOR_TIMERS,
            };
            let is_pending =
                look.is_loading && !self.gate.is_stepping() && quiet < LOOKS_FOR_PLACEHOLDER;
            if quiet >= enough && !is_pending && self.gate.is_idle() {
                break;
            }
        }
        Ok(has_news)
    }

    pub async fn is_loading(&self) -> bool {
        self.ask("look().is_loading").await.is_ok_and(|answer| answer == true)
    }

    async fn snapshot(&self) -> Result<String, Failure> {
        match self.ask(&format!("snapshot({})", garimpo_page::MAX_BYTES)).await? {
            Value::String(html) => Ok(html),
            _ => Err(Failure::Browser("the page did not load, or grew too large".into())),
        }
    }

    /// Calls a function of page.js. The answer is null while one document gives way to another.
    async fn ask(&self, call: &str) -> Result<Value, Failure> {
        let params = json!({"expression": format!("__garimpo.{call}"), "returnByValue": true});
        let mut reply = std::pin::pin!(self.tab.call("Runtime.evaluate", params));
        loop {
            match timeout(SCRIPTS_YIELD_WITHIN, &mut reply).await {
                Ok(reply) => return Ok(reply.unwrap_or_default()["result"]["value"].take()),
                // A navigation or a synchronous request holds the page while it waits for its turn.
                Err(_) if self.gate.was_busy() => {}
                Err(_) => return Err(Failure::Browser("a script does not end".into())),
            }
        }
    }
}

/// Pages that scripts tried to go to are left to the crawl, with its scope, budget and trap filters.
fn append_links(snapshots: &mut [String], gate: &Gate<'_>, relation: &str) {
    let Some(last) = snapshots.last_mut() else { return };
    for url in gate.take_links() {
        last.push_str(&format!("<a rel=\"{relation}\" href=\"{}\"></a>", escape(url.as_str())));
    }
}
