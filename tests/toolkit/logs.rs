//! `-v`, `RUST_LOG`, and progress off a terminal.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::mock::{Mock, Reply};
use crate::support::Folder;

#[test]
fn logs_go_to_stderr_at_the_level_asked_for() {
    let (site, folder) = (Mock::start(|hit| Reply::page(&hit.target, &["/second"])), Folder::new());
    let logs = |out: &str, flag: &str, variable: &str| {
        let mut command =
            folder.command(&format!("crawl {} --delay 0 --out {out} {flag}", site.url));
        let output = command.env("RUST_LOG", variable).output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("garimpo")
        );
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(!logs("quiet", "", "").contains("INFO"));
    let stages = logs("stages", "-v", "");
    assert!(stages.contains("garimpo_crawl") && !stages.contains("DEBUG"), "{stages}");
    let requests = logs("requests", "-vv", "");
    assert!(
        requests.lines().any(|line| line.contains("DEBUG") && line.contains("/second")),
        "{requests}"
    );
    let chosen = logs("chosen", "-v", "garimpo_fetch=debug");
    assert!(chosen.contains("garimpo_fetch") && !chosen.contains("garimpo_crawl"), "{chosen}");
    assert!(logs("mistyped", "", "garimpo=loud").contains("RUST_LOG is ignored"));
}

#[test]
fn a_long_job_prints_a_progress_line_off_a_terminal() {
    let (site, folder) = (Mock::start(|hit| Reply::page(&hit.target, &["/second"])), Folder::new());
    let mut command = folder.command(&format!("crawl {} --delay 20 --out out", site.url));
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(process.stderr.take().unwrap()).lines().next();
    process.kill().unwrap();
    process.wait().unwrap();
    let line = line.unwrap().unwrap();
    assert!(line.starts_with("progress after ") && line.ends_with("sites 0/1"), "{line}");
}
