//! One page in a browser context of its own, taken step by step through what its scripts offer.

use std::sync::Arc;
use std::time::Duration;

use quick_xml::escape::escape;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use url::Url;

use super::gate::Gate;
use super::pipe::{Events, Pipe};
use crate::fetch::Failure;
use crate::fetch::scripts::{MORE, NEXT, NOT_PAGER, PAGER};

const MAX_STEPS: usize = 1_000;
/// Controls that may be tried in vain on one page.
const MAX_DUDS: usize = 8;
const MAX_SNAPSHOTS_BYTES: usize = 64 << 20;
/// Past this size, a page that only grows keeps just its latest snapshot.
const LARGE_SNAPSHOT_BYTES: usize = 256 << 10;
const START_WITHIN: Duration = Duration::from_secs(60);
const SCRIPTS_YIELD_WITHIN: Duration = Duration::from_secs(10);

// Waits are counted in looks at an idle page, so they stretch on a busy machine, and time spent on
// the site's delay does not use them up.
const BETWEEN_LOOKS: Duration = Duration::from_millis(30);
const LOOKS_AFTER_NEWS: usize = 2;
const LOOKS_AFTER_NEWS_WITH_TIMERS: usize = 10;
const LOOKS_FOR_NEWS: usize = 20;
const LOOKS_FOR_TIMERS: usize = 80;
const MAX_LOOKS: usize = 300;

pub struct Tab {
    pipe: Arc<Pipe>,
    context: Value,
    session: String,
    pub main_frame: Value,
}

/// What `look` in page.js reports.
#[derive(Deserialize)]
struct Look {
    /// Those that this document has not reported before.
    links: Vec<String>,
    is_waiting: bool,
}

/// What `step` in page.js did.
#[derive(Deserialize)]
struct Step {
    control: String,
    turns_page: bool,
}

impl Tab {
    pub async fn open(pipe: Arc<Pipe>, user_agent: &str) -> Result<(Self, Events), Failure> {
        let (context, main_frame) = (Value::Null, Value::Null);
        let mut tab = Self { pipe, context, session: String::new(), main_frame };
        let events = timeout(START_WITHIN, tab.set_up(user_agent)).await;
        Ok((tab, events.map_err(|_| Failure::Browser("Chromium did not start".into()))??))
    }

    async fn set_up(&mut self, user_agent: &str) -> Result<Events, Failure> {
        let call = |method, params| self.pipe.call(None, method, params);
        let mut context = call("Target.createBrowserContext", json!({})).await?;
        self.context = context["browserContextId"].take();
        let no_downloads = json!({"behavior": "deny", "browserContextId": self.context});
        call("Browser.setDownloadBehavior", no_downloads).await?;
        let blank = json!({"url": "about:blank", "browserContextId": self.context});
        self.main_frame = call("Target.createTarget", blank).await?["targetId"].take();
        let target = json!({"targetId": self.main_frame, "flatten": true});
        let attached = call("Target.attachToTarget", target).await?;
        self.session = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        let events = self.pipe.listen(&self.session);
        let patterns = json!({"more": MORE, "next": NEXT, "pager": PAGER, "notPager": NOT_PAGER});
        let source = format!("{}({patterns})", include_str!("page.js"));
        futures_util::future::try_join_all([
            self.call("Page.enable", json!({})),
            self.call("Inspector.enable", json!({})),
            self.call("Fetch.enable", json!({})),
            self.call("Emulation.setUserAgentOverride", json!({"userAgent": user_agent})),
            self.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": source})),
        ])
        .await?;
        Ok(events)
    }

    pub fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Failure>> + use<> {
        self.pipe.call(Some(&self.session), method, params)
    }

    pub async fn explore(
        &self,
        url: &Url,
        gate: &Gate<'_>,
        max_steps: usize,
        snapshots: &mut Vec<String>,
    ) -> Result<(), Failure> {
        drop(self.call("Page.navigate", json!({"url": url})));
        let mut links = FxHashSet::default();
        self.settle(gate, &mut links).await?;
        snapshots.push(self.snapshot(gate).await?);
        append_links(snapshots, gate, "");
        let (mut steps, mut page_number, mut duds) = (0, 1, Vec::new());
        while steps < max_steps.min(MAX_STEPS)
            && duds.len() < MAX_DUDS
            && snapshots.iter().map(String::len).sum::<usize>() < MAX_SNAPSHOTS_BYTES
        {
            gate.begin_step();
            let step = self.ask(gate, &format!("step({page_number}, {})", json!(duds))).await?;
            let Ok(Step { control, turns_page }) = serde_json::from_value(step) else { break };
            if self.settle(gate, &mut links).await? {
                let snapshot = self.snapshot(gate).await?;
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
            append_links(snapshots, gate, if turns_page { "next" } else { "" });
        }
        Ok(())
    }

    /// Waits until the page is at rest, and tells whether it has shown a link not seen before.
    async fn settle(&self, gate: &Gate<'_>, seen: &mut FxHashSet<String>) -> Result<bool, Failure> {
        let (mut has_news, mut quiet) = (false, 0);
        for _ in 0..MAX_LOOKS {
            sleep(BETWEEN_LOOKS).await;
            while gate.was_busy() {
                quiet = 0;
                sleep(BETWEEN_LOOKS / 3).await;
            }
            let look = serde_json::from_value(self.ask(gate, "look()").await?);
            let look = look.unwrap_or(Look { links: Vec::new(), is_waiting: true });
            let before = seen.len();
            seen.extend(look.links);
            has_news |= seen.len() > before;
            quiet = if seen.len() > before { 0 } else { quiet + 1 };
            let enough = match (has_news || gate.has_links(), look.is_waiting) {
                (true, false) => LOOKS_AFTER_NEWS,
                (true, true) if gate.is_stepping() => LOOKS_AFTER_NEWS_WITH_TIMERS,
                (false, false) => LOOKS_FOR_NEWS,
                (_, true) => LOOKS_FOR_TIMERS,
            };
            if quiet >= enough && gate.is_idle() {
                break;
            }
        }
        Ok(has_news)
    }

    async fn snapshot(&self, gate: &Gate<'_>) -> Result<String, Failure> {
        match self.ask(gate, &format!("snapshot({})", crate::page::MAX_BYTES)).await? {
            Value::String(html) => Ok(html),
            _ => Err(Failure::Browser("the page did not load, or grew too large".into())),
        }
    }

    /// Calls a function of page.js. The answer is null while one document gives way to another.
    async fn ask(&self, gate: &Gate<'_>, call: &str) -> Result<Value, Failure> {
        let params = json!({"expression": format!("__garimpo.{call}"), "returnByValue": true});
        let mut reply = std::pin::pin!(self.call("Runtime.evaluate", params));
        loop {
            match timeout(SCRIPTS_YIELD_WITHIN, &mut reply).await {
                Ok(reply) => return Ok(reply.unwrap_or_default()["result"]["value"].take()),
                // A navigation or a synchronous request holds the page while it waits for its turn.
                Err(_) if gate.was_busy() => {}
                Err(_) => return Err(Failure::Browser("a script does not end".into())),
            }
        }
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        let context = json!({"browserContextId": self.context});
        drop(self.pipe.call(None, "Target.disposeBrowserContext", context));
    }
}

/// Pages that scripts tried to go to are left to the crawl, with its scope, budget and trap guards.
fn append_links(snapshots: &mut [String], gate: &Gate<'_>, relation: &str) {
    let Some(last) = snapshots.last_mut() else { return };
    for url in gate.take_links() {
        last.push_str(&format!("<a rel=\"{relation}\" href=\"{}\"></a>", escape(url.as_str())));
    }
}
