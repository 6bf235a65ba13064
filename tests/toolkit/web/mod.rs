//! `crawl` against servers that misbehave, judged from the server's side. All are on loopback.

mod archive;
mod browser;
mod manners;
mod robots;
mod transport;

use std::io::Write;
use std::process::Command;

use serde_json::Value;

use crate::mock::{Hit, Mock, Reply};
use crate::support::Folder;

/// A site whose home page has these links. What `special` leaves alone is an ordinary page.
fn site(links: &[&str], special: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static) -> Mock {
    let links: Vec<String> = links.iter().map(|&link| link.to_owned()).collect();
    Mock::start(move |hit| {
        special(hit).unwrap_or_else(|| match hit.target.as_str() {
            "/" => Reply::page("/", &links),
            "/robots.txt" | "/sitemap.xml" => Reply::status(404),
            other => Reply::page(other, &["/"]),
        })
    })
}

fn command_line(start: &str, flags: &str) -> String {
    let delay = if flags.contains("--delay") { "" } else { "--delay 0" };
    format!("crawl {start} --strategy bfs --out out {delay} {flags}")
}

fn crawl(mock: &Mock, flags: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&command_line(&mock.url, flags));
    folder
}

fn lines(folder: &Folder, file: &str) -> Vec<Value> {
    folder.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What went wrong with each request for `target`; empty where nothing did.
fn problems(folder: &Folder, target: &str) -> Vec<String> {
    let pages = lines(folder, "out/pages.jsonl").into_iter();
    let pages = pages.filter(|page| page["url"].as_str().unwrap().ends_with(target));
    pages.map(|page| page["problem"].as_str().unwrap_or_default().to_owned()).collect()
}

/// Seconds between one request and the next.
fn gaps(hits: &[Hit]) -> Vec<f64> {
    hits.windows(2).map(|pair| (pair[1].at - pair[0].at).as_secs_f64()).collect()
}

fn raw(bytes: impl Into<Vec<u8>>) -> Reply {
    let bytes = bytes.into();
    Reply::Raw(Box::new(move |socket| drop(socket.write_all(&bytes))))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// False, with a notice, if a test must be skipped for want of `program`. CI skips nothing.
pub fn has(program: &str) -> bool {
    let is_there = Command::new(program).arg("--version").output().is_ok();
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "{program} is not on PATH");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Written past the harness, which hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped {test}: {program} is not on PATH");
    }
    is_there
}
