//! One tab of a real Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::review::until;
use crate::support::Folder;

/// Chromium speaks on descriptors 3 and 4.
const LAUNCH: &str = r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const FLAGS: [&str; 10] = [
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--window-size=1280,800",
];

pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    _profile: Folder,
}

impl Chromium {
    /// None, with a note, if it is not installed.
    pub fn start() -> Option<Self> {
        crate::web::has("chromium").then_some(())?;
        let profile = Folder::new();
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCH, "sh"]).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path("").display()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, calls: 0, _profile: profile };
        let mut tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        tab["flatten"] = true.into();
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        Some(browser)
    }

    /// Null if the call failed, as one does while a page is replaced.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        let messages = (&mut self.replies).split(0).map(Result::unwrap);
        let mut messages = messages.map(|text| serde_json::from_slice::<Value>(&text).unwrap());
        messages.find(|reply| reply["id"] == call["id"]).expect("Chromium runs")["result"].take()
    }

    pub fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": url }));
        self.wait_for(&format!(
            "location.href == {} && document.readyState == 'complete'",
            json!(url)
        ));
    }

    pub fn value(&mut self, script: &str) -> Value {
        let params = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        until(condition, || (self.value(&format!("Boolean({condition})")) == true).then_some(()));
    }

    pub fn press(&mut self, key: &str) {
        let text = if key.len() == 1 { key } else { "" };
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key, "text": text }));
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyUp", "key": key }));
    }

    /// `point` is a script that gives `[x, y]`.
    pub fn click(&mut self, point: &str) {
        self.click_as(1, point);
    }

    /// `count` is 2 for the second click of a double one.
    pub fn click_as(&mut self, count: u8, point: &str) {
        let [x, y]: [f64; 2] = serde_json::from_value(self.value(point)).unwrap();
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": count });
            self.call("Input.dispatchMouseEvent", event);
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It exits when its pipe closes, which `wait` does first.
        let _ = self.process.wait();
    }
}
