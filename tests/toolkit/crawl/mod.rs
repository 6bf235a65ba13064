//! `toolkit crawl`, against loopback servers.

pub mod agency;
mod compare;
mod coverage;
mod entities;
mod examples;
mod hidden;
mod one_row;
pub mod resume;
mod scope;
mod traps;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::mock::{Hit, Mock, Reply};
use crate::support::Folder;

const STRATEGIES: [&str; 4] = ["adaptive", "bfs", "random", "andaluz"];

/// The command that crawls a mock into `out`.
fn command(site: &Mock, flags: &str) -> String {
    format!("crawl {}/ --delay 0 --out out {flags}", site.url)
}

/// Crawls a new mock in a new folder.
fn crawl(flags: &str, answer: impl Fn(&Hit) -> Reply + Send + Sync + 'static) -> (Mock, Folder) {
    let (site, folder) = (Mock::start(answer), Folder::new());
    folder.run(&command(&site, flags));
    (site, folder)
}

pub fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A file of lines, without the times in them.
pub fn timeless(folder: &Folder, name: &str) -> Vec<Value> {
    let mut lines = lines(folder, name);
    for line in lines.iter_mut().filter_map(Value::as_object_mut) {
        line.retain(|key, _| !["first_seen", "last_seen", "at"].contains(&key.as_str()));
    }
    lines
}

/// The path and query of each line's `url`.
fn targets(folder: &Folder, name: &str) -> Vec<String> {
    let target = |line: &Value| {
        let url = line["url"].as_str().unwrap().strip_prefix("http://").unwrap();
        url[url.find('/').unwrap()..].to_owned()
    };
    lines(folder, name).iter().map(target).collect()
}

/// Asserts that `entities.jsonl` has a line for each of these, once, and no other.
#[track_caller]
fn assert_entities(folder: &Folder, expected: impl IntoIterator<Item = String>) {
    let (mut found, expected) =
        (targets(folder, "out/entities.jsonl"), BTreeSet::from_iter(expected));
    found.sort();
    assert_eq!(found, Vec::from_iter(expected));
}

/// The first site's summary for the first run.
fn summary(folder: &Folder) -> Value {
    folder.json("out/summary.json")["sites"][0].take()
}
