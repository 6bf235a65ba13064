//! One page in a browser context of its own.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::pipe::{Events, Pipe};
use crate::Failure;
use crate::scripts::{MORE, NEXT, NOT_PAGINATION, PAGINATION};

const START_WITHIN: Duration = Duration::from_secs(60);

pub struct Tab {
    pipe: Arc<Pipe>,
    context: Value,
    session: String,
    pub main_frame: Value,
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
        let patterns = json!({"more": MORE, "next": NEXT, "pagination": PAGINATION, "notPagination": NOT_PAGINATION});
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
}

impl Drop for Tab {
    fn drop(&mut self) {
        let context = json!({"browserContextId": self.context});
        drop(self.pipe.call(None, "Target.disposeBrowserContext", context));
    }
}
