//! `toolkit review`: through its server, and in a real Chromium.

mod audit;
mod browser;
mod guards;
mod labels;
mod later_visits;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::mock::{Mock, Reply};
use crate::support::Folder;

const FLATS: usize = 14;
const STORIES: usize = 9;

/// A running `toolkit review`. Dropping it is `kill -9`.
struct Reviewing {
    process: Child,
    /// As `127.0.0.1:PORT`.
    host: String,
}

impl Reviewing {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("review {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let url = url.expect("review prints its address").unwrap();
        Self { process, host: url.trim_start_matches("http://").trim_end_matches('/').to_owned() }
    }

    /// Sends these header lines and no others. Gives the status and the whole response.
    fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let rest = format!("Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}{rest}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    fn try_api(&self, request: &str, body: &str) -> Result<Value, String> {
        let headers = format!("Host: {}\r\nContent-Type: application/json\r\n", self.host);
        let (_, response) = self.send(request, &headers, body);
        let body = response.split_once("\r\n\r\n").unwrap().1;
        serde_json::from_str(body).map_err(|_| body.to_owned())
    }

    fn get(&self, name: &str, fields: &[(&str, &str)]) -> Value {
        let query =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.try_api(&format!("GET /api/{name}?{query}"), "").unwrap()
    }

    fn post(&self, name: &str, body: Value) -> Value {
        self.try_api(&format!("POST /api/{name}"), &body.to_string()).unwrap()
    }

    fn label(&self, page: &str, answer: &str) -> Value {
        self.post("label", json!({ "page": page, "answer": answer }))
    }

    /// Waits for the model and the crawl's files to catch up with the labels.
    fn settle(&self) {
        until("the background to finish", || {
            let status = self.get("status", &[]);
            (status["is_learning"] == false && status["is_publishing"] == false).then_some(())
        });
    }
}

impl Drop for Reviewing {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[track_caller]
pub fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// An agency with `/flat/N` and `/news/N`. Each page ends with `extra`.
fn agency(extra: String) -> Mock {
    Mock::start(move |hit| {
        let (kind, n) = hit.target[1..].split_once('/').unwrap_or((&hit.target, "0"));
        let words = |word: &str| (0..40).map(|at| format!("{word}{n}x{at} ")).collect::<String>();
        let main = match kind {
            "flat" => format!(
                "<title>Apartment for sale, 2 bedrooms, 7{n} m², ref 10{n}</title><div class=property>\
                 <h1>Apartment for sale, 2 bedrooms, 7{n} m², ref 10{n}</h1><p class=price>$ 3{n}0,000</p>\
                 <div class=gallery><img><img><img><img><img></div><ul class=features><li>2 bedrooms\
                 <li>1 bathroom<li>7{n} m²<li>Garage</ul><h2>Description</h2><p>{}</p><form class=contact>\
                 <input name=name><input type=email name=email><textarea></textarea></form></div>",
                words("room")
            ),
            "news" => format!(
                "<title>Our news</title><article class=post><h1>Our news</h1><time>May</time>\
                 <blockquote>{}</blockquote></article>",
                words("story")
            ),
            "/" => {
                let flat = |n| format!("<li><a href=/flat/{n}><img>Flat {n}, $ 3{n}0,000</a>");
                let story = |n| format!("<a href=/news/{n}>Story {n}</a>");
                let flats: String = (0..FLATS).map(flat).collect();
                let stories: String = (0..STORIES).map(story).collect();
                format!("<title>Agency</title><ul>{flats}</ul><nav>{stories}</nav>")
            }
            _ => return Reply::status(404),
        };
        Reply::html(main + &extra)
    })
}

fn crawl(folder: &Folder, site: &Mock, flags: &str) {
    folder.run(&format!("crawl {}/ --delay 0 --out out {flags}", site.url));
}

/// A plain agency, crawled into `out`.
fn crawled() -> (Folder, Mock) {
    let (folder, site) = (Folder::new(), agency(String::new()));
    crawl(&folder, &site, "");
    (folder, site)
}

/// Each row's `key` column, with its label and that label's source.
fn manifest(folder: &Folder, name: &str, key: &str) -> BTreeMap<String, String> {
    let mut manifest = csv::Reader::from_path(folder.path(name)).unwrap();
    let rows = manifest.deserialize::<BTreeMap<String, String>>().map(Result::unwrap);
    let described = |row: BTreeMap<_, String>| {
        let source = row.get("label_source").map_or("", String::as_str);
        (row[key].clone(), format!("{} {source}", row["label"]).trim().to_owned())
    };
    rows.map(described).collect()
}

fn labels(folder: &Folder) -> BTreeMap<String, String> {
    manifest(folder, "out/review/manifest.csv", "url")
}

fn entities(folder: &Folder) -> Vec<String> {
    let url = |line| serde_json::from_str::<Value>(line).unwrap()["url"].as_str().unwrap().into();
    folder.read("out/entities.jsonl").lines().map(url).collect()
}
