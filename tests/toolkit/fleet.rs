//! `toolkit fleet`, against a real `nats-server` and generated sites, all on loopback.
#![cfg(unix)]

mod access;
mod failures;
pub mod nats;
mod results;
mod sites;
mod takeover;

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::mock::{Mock, Reply};
use crate::support::{Folder, Output};
use crate::web::has;
use nats::{Nats, Wire};
use sites::Sites;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(180);
/// A response that a test holds back, or that a busy machine delays, must not count as a failure.
const BRISK: &str = "--delay 0 --timeout 600";

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        sleep(Duration::from_millis(50).max(start.elapsed() / 20).min(Duration::from_secs(1)));
    }
}

/// A folder to run in, and a server of its own.
struct Fleet {
    nats: Nats,
    folder: Folder,
}

impl Fleet {
    /// None if the test must be skipped.
    fn start() -> Option<Self> {
        has("nats-server").then(|| Self::with(Folder::new(), "jetstream { store_dir: store }"))
    }

    fn with(folder: Folder, config: &str) -> Self {
        Self { nats: Nats::start(&folder, config), folder }
    }

    fn line(&self, words: &str) -> String {
        format!("fleet {words} --server {}", self.nats.wire.url)
    }

    fn run(&self, words: &str) -> Output {
        self.folder.run(&self.line(words))
    }

    fn refuses(&self, words: &str, message: &[&str]) {
        self.folder.refuses(&self.line(words), message);
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.run("status --json").stdout).unwrap()
    }

    fn worker(&self, name: &str, flags: &str) -> Worker {
        self.worker_on(&self.nats.wire, name, flags)
    }

    /// A worker that tells the sites its name.
    fn worker_on(&self, wire: &Wire, name: &str, flags: &str) -> Worker {
        let line = format!("fleet work --server {} --header X-Worker:{name} {flags}", wire.url);
        let (log, scratch) = (self.folder.path(&format!("{name}.log")), self.folder.path("tmp"));
        std::fs::create_dir_all(&scratch).unwrap();
        let mut command = self.folder.command(&line);
        command.env("TMPDIR", scratch).stdout(Stdio::null()).stderr(File::create(&log).unwrap());
        Worker { process: command.spawn().unwrap(), log }
    }

    /// Asserts that `fleet collect` gives what `toolkit crawl` does with these flags.
    #[track_caller]
    fn assert_same_as_local(&self, flags: &str) {
        self.run("collect --out fleet");
        self.folder.run(&format!("crawl {flags} --out local"));
        assert!(!self.lines("local/entities.jsonl").is_empty());
        self.assert_same_lines("entities.jsonl");
        self.assert_same_lines("pages.jsonl");
    }

    #[track_caller]
    fn assert_same_lines(&self, file: &str) {
        let [fleet, local] = ["fleet", "local"].map(|out| self.lines(&format!("{out}/{file}")));
        fleet.iter().zip(&local).for_each(|(fleet, local)| assert_eq!(fleet, local, "{file}"));
        assert_eq!(fleet.len(), local.len(), "{file}");
    }

    /// Without the times of day.
    fn lines(&self, file: &str) -> Vec<Value> {
        let parse = |line| {
            let mut line: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
            line.retain(|name, _| !name.ends_with("_seen"));
            Value::Object(line)
        };
        self.folder.read(file).lines().map(parse).collect()
    }
}

struct Worker {
    process: Child,
    log: std::path::PathBuf,
}

impl Worker {
    fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    fn is_running(&mut self) -> bool {
        self.process.try_wait().unwrap().is_none()
    }

    #[track_caller]
    fn ends_with(&mut self, code: i32) {
        wait_until("a worker ends", || !self.is_running());
        assert_eq!(self.process.wait().unwrap().code(), Some(code));
    }
}

/// `kill -9`.
impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("{}:\n{}", self.log.display(), self.log());
        }
    }
}
