//! The Chromium process, and the DevTools protocol over its pipe. A pipe opens no port, and
//! Chromium exits when it closes, however we end.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStderr, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use garimpo_base::lock;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use crate::Failure;

/// Chromium speaks on descriptors 3 and 4. The shell outlives us, to remove the profile.
const LAUNCH: &str = r#""$@" 3<&0 4>&1 </dev/null >/dev/null; rm -rf -- "$0""#;
const FLAGS: [&str; 16] = [
    "--headless",
    "--remote-debugging-pipe",
    // What the gate does not see, such as a WebSocket, can reach no name and no address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-gpu",
    "--no-first-run",
    "--no-startup-window",
    "--disable-background-timer-throttling",
    "--js-flags=--max-old-space-size=512",
    "--window-size=1280,900",
];

/// Of Chromium's own error output, this many last lines are kept, each up to this many characters.
const KEPT_OUTPUT: (usize, usize) = (3, 300);

pub type Events = mpsc::UnboundedReceiver<Value>;

pub struct Pipe {
    outgoing: std::sync::mpsc::Sender<Value>,
    inbox: Arc<Mutex<Inbox>>,
    complaints: watch::Receiver<Vec<String>>,
}

#[derive(Default)]
struct Inbox {
    is_closed: bool,
    last_id: u64,
    replies: FxHashMap<u64, oneshot::Sender<Value>>,
    sessions: FxHashMap<String, mpsc::UnboundedSender<Value>>,
}

impl Pipe {
    pub fn start(program: &Path) -> io::Result<Self> {
        let profile = tempfile::Builder::new().prefix("garimpo-").tempdir()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCH]).args([profile.path(), program]).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        #[cfg(unix)]
        {
            use std::os::unix::{fs::MetadataExt, process::CommandExt};
            // Chromium will not start as root with its sandbox on.
            if profile.path().metadata()?.uid() == 0 {
                command.arg("--no-sandbox");
            }
            // Ctrl-C is for us alone: pages in hand are not to fail because the browser went first.
            command.process_group(0);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut shell = command.spawn()?;
        let _ = profile.keep();
        let mut input = shell.stdin.take().expect("piped");
        let output = shell.stdout.take().expect("piped");
        let (errors, (heard, complaints)) =
            (shell.stderr.take().expect("piped"), watch::channel(Vec::new()));
        std::thread::spawn(move || keep_last_lines(errors, &heard));
        let (outgoing, to_write) = std::sync::mpsc::channel::<Value>();
        std::thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|message| input.write_all(format!("{message}\0").as_bytes()))
        });
        let inbox = Arc::new(Mutex::default());
        let filled = inbox.clone();
        std::thread::spawn(move || {
            deliver(output, &filled);
            shell.wait()
        });
        Ok(Self { outgoing, inbox, complaints })
    }

    /// What it said before it failed.
    pub async fn last_words(mut self) -> String {
        let closing = async { while self.complaints.changed().await.is_ok() {} };
        let _ = tokio::time::timeout(Duration::from_secs(2), closing).await;
        let said = self.complaints.borrow().join(" ");
        if said.is_empty() { "it gave no reason".to_owned() } else { said }
    }

    pub fn is_open(&self) -> bool {
        !lock(&self.inbox).is_closed
    }

    /// Sends a command at once, to the browser itself if there is no session. Its reply need not
    /// be awaited.
    pub fn call(
        &self,
        session: Option<&str>,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Failure>> + use<> {
        let (sender, reply) = oneshot::channel();
        let mut inbox = lock(&self.inbox);
        if !inbox.is_closed {
            let id = inbox.last_id + 1;
            inbox.last_id = id;
            inbox.replies.insert(id, sender);
            let mut message = json!({"id": id, "method": method});
            message["params"] = params;
            if let Some(session) = session {
                message["sessionId"] = session.into();
            }
            let _ = self.outgoing.send(message);
        }
        async move {
            let mut reply = reply.await.map_err(|_| Failure::Browser("Chromium stopped".into()))?;
            match reply["error"]["message"].as_str() {
                Some(message) => Err(Failure::Browser(format!("{method}: {message}"))),
                None => Ok(reply["result"].take()),
            }
        }
    }

    pub fn listen(&self, session: &str) -> Events {
        let (sender, events) = mpsc::unbounded_channel();
        let mut inbox = lock(&self.inbox);
        inbox.sessions.retain(|_, listener| !listener.is_closed());
        inbox.replies.retain(|_, caller| !caller.is_closed());
        inbox.sessions.insert(session.to_owned(), sender);
        events
    }
}

fn keep_last_lines(errors: ChildStderr, kept: &watch::Sender<Vec<String>>) {
    for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(line.trim_ascii());
        let line = String::from_iter(line.chars().filter(|c| !c.is_control()).take(KEPT_OUTPUT.1));
        // A stack trace follows the reason.
        if !line.is_empty() && !line.starts_with('#') {
            kept.send_modify(|lines| {
                lines.push(line);
                lines.drain(..lines.len().saturating_sub(KEPT_OUTPUT.0));
            });
        }
    }
}

fn deliver(output: ChildStdout, inbox: &Mutex<Inbox>) {
    for message in BufReader::new(output).split(0).map_while(Result::ok) {
        let Ok(message) = serde_json::from_slice::<Value>(&message) else { continue };
        let mut inbox = lock(inbox);
        if let Some(id) = message["id"].as_u64() {
            let _ = inbox.replies.remove(&id).map(|caller| caller.send(message));
        } else if let Some(session) = message["sessionId"].as_str() {
            let _ = inbox.sessions.get(session).map(|listener| listener.send(message));
        }
    }
    // Dropping the senders wakes all who wait.
    *lock(inbox) = Inbox { is_closed: true, ..Inbox::default() };
}
