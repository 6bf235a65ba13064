//! The routes of `toolkit review`, and a crawl that was labelled with the release.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fixtures::{self, by_url, folder_with_crawl};
use crate::outputs::{Names, add_keys, assert_released_names};
use crate::site::{Site, Validators};
use crate::support::Folder;

const ADVERT: &str = "http://agency.example/property/mill-lane";
/// An advert that the stored review labels as no entity.
const OVERRULED: &str = "http://agency.example/property/canal-wharf";

/// A server that is killed when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Sends `METHOD TARGET` to the server at `url`. Gives the status and the body.
pub fn request(url: &str, line: &str, body: &str) -> (u16, String) {
    let host = url.split('/').nth(2).unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
    let message = format!("{line} HTTP/1.0\r\nHost: {host}\r\n{headers}\r\n\r\n{body}");
    stream.write_all(message.as_bytes()).unwrap();
    let mut response = Vec::new();
    stream.read_to_end(&mut response).unwrap();
    let response = String::from_utf8_lossy(&response);
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

fn start(folder: &Folder) -> (Running, String) {
    let mut command = folder.command("review out");
    let mut server = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
    (server, url.expect("review prints its address").unwrap())
}

#[test]
fn the_routes_answer_with_the_released_keys() {
    let folder = folder_with_crawl("finished");
    let (_server, url) = start(&folder);
    for (target, text) in [("/", "<script"), (&*format!("/saved?page={ADVERT}"), "inglenook")] {
        let (status, body) = request(&url, &format!("GET {target}"), "");
        assert!(status == 200 && body.contains(text), "{target} gives {status}: {body}");
    }
    let started = Instant::now();
    while request(&url, &format!("GET /api/template?page={ADVERT}"), "")
        .1
        .contains("\"waiting\":true")
    {
        assert!(started.elapsed() < Duration::from_secs(120), "the templates never settled");
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut names = Names::new();
    let label = json!({ "page": ADVERT, "answer": "entity" }).to_string();
    for (route, query, body) in [
        ("GET /api/status", String::new(), ""),
        ("GET /api/view", format!("?page={ADVERT}"), ""),
        ("GET /api/list", "?mode=list&search=property".to_owned(), ""),
        ("GET /api/template", format!("?page={ADVERT}"), ""),
        ("POST /api/label", String::new(), &*label),
        ("POST /api/undo", String::new(), "{}"),
        ("POST /api/draw", String::new(), "{}"),
    ] {
        let (status, answer) = request(&url, &format!("{route}{query}"), body);
        assert_eq!(status, 200, "{route}: {answer}");
        let answer: Value = serde_json::from_str(&answer).unwrap();
        add_keys(&format!("{route} "), &answer, &mut names);
    }
    assert_released_names("review", &names);
}

/// The `url`, `label` and `label_source` of each row, sorted.
fn labels(manifest: &str) -> Vec<[String; 3]> {
    let mut table = csv::Reader::from_reader(manifest.as_bytes());
    let header = table.headers().unwrap().clone();
    let columns = ["url", "label", "label_source"]
        .map(|name| header.iter().position(|column| column == name).unwrap());
    let rows = table.records().map(Result::unwrap);
    let mut labels = Vec::from_iter(rows.map(|row| columns.map(|at| row[at].to_owned())));
    labels.sort();
    labels
}

#[test]
fn a_released_journal_gives_back_its_labels() {
    let folder = folder_with_crawl("reviewed");
    std::fs::remove_file(folder.path("out/review/manifest.csv")).unwrap();
    let (_server, url) = start(&folder);
    assert_eq!(request(&url, "GET /api/view", "").0, 200);
    let released = labels(&fixtures::read("crawls/reviewed/review/manifest.csv"));
    assert!(released.iter().any(|[url, label, _]| url == OVERRULED && label == "0"));
    assert_eq!(labels(&folder.read("out/review/manifest.csv")), released);
}

#[test]
fn a_released_label_still_outranks_the_detector_after_a_refresh() {
    let folder = folder_with_crawl("reviewed");
    let proxy = Site::unchanged().serve(Validators::Ignored);
    folder.run(&format!("crawl --refresh --out out {}", proxy.flags()));
    let mut expected = by_url(&fixtures::read("crawls/finished/entities.jsonl"), &["id"]);
    expected.remove(OVERRULED).unwrap();
    assert_eq!(by_url(&folder.read("out/entities.jsonl"), &["id"]), expected);
    assert_eq!(folder.read("out/changes.jsonl"), "");
}
