//! `toolkit crawl --refresh` and `--check`, against sites that change between visits.

mod changes;
mod check;
mod generated;
mod outages;
mod plans;
mod requests;
mod settings;
mod why;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::crawl::agency::{self, Agency};
use crate::crawl::lines;
use crate::mock::{Hit, Mock, Reply};
use crate::support::{Folder, Output};

type Rule = Arc<dyn Fn(&Hit) -> Option<Reply> + Send + Sync>;

const FLATS: usize = 12;

/// An agency whose listings, and whose answers to some requests, a test sets between visits.
struct Site {
    mock: Mock,
    state: Arc<Mutex<(Vec<usize>, Rule)>>,
}

fn path(flat: usize) -> String {
    format!("/imovel/{}", 7000 + flat)
}

fn flat_of(hit: &Hit) -> Option<usize> {
    hit.target.strip_prefix("/imovel/")?.parse::<usize>().ok()?.checked_sub(7000)
}

fn advert(flat: usize) -> String {
    agency::framed(&agency::title(flat), &agency::advert(flat))
}

fn repriced(flat: usize) -> Reply {
    Reply::html(advert(flat).replace(&agency::price(flat), "R$ 299.000,00"))
}

fn usual_page(listed: &[usize], hit: &Hit) -> Option<String> {
    let agency = Agency::new(0, 6);
    let page = hit.target.strip_prefix("/imoveis?pagina=").and_then(|page| page.parse().ok());
    if let Some(flat) = flat_of(hit) {
        listed.contains(&flat).then(|| advert(flat))
    } else if let Some(page) = page.or((hit.target == "/imoveis").then_some(1_usize)) {
        let flats = listed.iter().copied().skip((page - 1) * agency::PER_PAGE);
        let mut body = agency.cards(flats.take(agency::PER_PAGE));
        if page * agency::PER_PAGE < listed.len() {
            body += &format!("<a href='/imoveis?pagina={}'>Próxima</a>", page + 1);
        }
        Some(agency::framed("Imóveis", &body))
    } else {
        agency.html(&hit.target)
    }
}

impl Site {
    fn new() -> Self {
        let rule: Rule = Arc::new(|_| None);
        let state = Arc::new(Mutex::new((Vec::from_iter(0..FLATS), rule)));
        let shared = state.clone();
        let mock = Mock::start(move |hit| {
            let (listed, rule) = shared.lock().unwrap().clone();
            let usual = || usual_page(&listed, hit).map(Reply::html);
            rule(hit).or_else(usual).unwrap_or_else(|| Reply::status(404))
        });
        Self { mock, state }
    }

    /// Only these are on the indexes. Any other answers 404, unless a rule says otherwise.
    fn list(&self, flats: impl IntoIterator<Item = usize>) {
        self.state.lock().unwrap().0 = Vec::from_iter(flats);
    }

    fn answer(&self, rule: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static) {
        self.state.lock().unwrap().1 = Arc::new(rule);
    }

    fn name(&self) -> &str {
        &self.mock.url["http://".len()..]
    }

    fn command(&self, flags: &str) -> String {
        format!("crawl {}/ --delay 0 --refresh --out out {flags}", self.mock.url)
    }

    fn visit(&self, folder: &Folder, flags: &str) -> Output {
        folder.run(&self.command(flags))
    }
}

/// A site, and a folder with a first visit to it that found the flats in order.
fn visited() -> (Site, Folder) {
    let (site, folder) = (Site::new(), Folder::new());
    site.visit(&folder, "--strategy bfs");
    assert_eq!(entities(&folder).len(), FLATS);
    (site, folder)
}

fn target(line: &Value) -> String {
    let url = line["url"].as_str().unwrap().strip_prefix("http://").unwrap();
    url[url.find('/').unwrap()..].to_owned()
}

/// By path and query.
fn entities(folder: &Folder) -> BTreeMap<String, Value> {
    lines(folder, "out/entities.jsonl").into_iter().map(|line| (target(&line), line)).collect()
}

/// As `gone /imovel/7003`, in order of that text.
fn changes(folder: &Folder) -> Vec<String> {
    let word = |line: &Value| format!("{} {}", line["change"].as_str().unwrap(), target(line));
    let mut changes = Vec::from_iter(lines(folder, "out/changes.jsonl").iter().map(word));
    changes.sort();
    changes
}

#[track_caller]
fn assert_changes(folder: &Folder, expected: &[(&str, usize)]) {
    let words = expected.iter().map(|(change, flat)| format!("{change} {}", path(*flat)));
    assert_eq!(changes(folder), Vec::from_iter(words));
}

/// The rows of `sites.csv`.
fn sites(folder: &Folder) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(folder.path("out/sites.csv")).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}
