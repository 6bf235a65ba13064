//! A NATS server's store, in which a worker of the release left a finished site.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::fixtures;
use crate::outputs::{Names, add_keys, assert_released_names};
use crate::review::Running;
use crate::support::Folder;

/// The server and its URL; `None` if it is not installed, which CI does not allow.
fn start_nats(folder: &Folder) -> Option<(Running, String)> {
    let mut command = Command::new("nats-server");
    command.args(["-a", "127.0.0.1", "-p", "-1", "-js", "-sd"]).arg(folder.path("nats"));
    let Ok(process) = command.stderr(File::create(folder.path("nats.log")).unwrap()).spawn() else {
        assert!(std::env::var_os("CI").is_none(), "nats-server is not on PATH");
        eprintln!("skipped: nats-server is not on PATH");
        return None;
    };
    let (server, started) = (Running(process), Instant::now());
    loop {
        let log = folder.read("nats.log");
        if log.contains("Server is ready") {
            let address = log.split_once("client connections on ").unwrap().1.lines().next();
            return Some((server, format!("nats://{}", address.unwrap())));
        }
        assert!(started.elapsed() < Duration::from_secs(60), "{log}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_released_fleets_results_are_listed_and_collected() {
    let folder = Folder::new();
    fixtures::copy("nats", &folder, "nats");
    let Some((_server, url)) = start_nats(&folder) else { return };
    let status = folder.run(&format!("fleet status --json --server {url}")).stdout;
    let mut names = Names::new();
    add_keys("status ", &serde_json::from_str::<Value>(&status).unwrap(), &mut names);
    assert_released_names("fleet", &names);
    folder.run(&format!("fleet collect --out out --server {url}"));
    fixtures::assert_all_entities(&folder);
}
