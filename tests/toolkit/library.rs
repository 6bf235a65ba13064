//! The public API, as a program uses it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use garimpo::{Crawler, Link, LinkId, Model, Page, Strategy};
use serde_json::Value;

use crate::support::Folder;

/// Depth-first. Logs the URLs that it chooses, and those that gave a new entity.
#[derive(Default)]
struct Deepest {
    stack: Vec<(LinkId, String)>,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
struct Log {
    chosen: Vec<String>,
    entities: Vec<String>,
}

impl Strategy for Deepest {
    fn offer(&mut self, link: &Link) {
        self.stack.push((link.id, link.url.to_owned()));
    }

    fn next(&mut self) -> Option<LinkId> {
        let (id, url) = self.stack.pop()?;
        self.log.lock().unwrap().chosen.push(url);
        Some(id)
    }

    fn learn(&mut self, page: &Page) {
        if page.is_new_entity {
            self.log.lock().unwrap().entities.push(page.url.to_owned());
        }
    }
}

#[test]
fn a_programs_strategy_orders_the_requests_and_can_be_resumed() {
    let folder = Folder::new();
    folder.write("site/index.html", "<a href=/a>A</a> <a href=/b>B</a>");
    folder.write("site/a.html", "<h1>First</h1> <a href=/d>D</a>");
    folder.write("site/b.html", "<h1>Second</h1> <a href=/c>C</a>");
    folder.write("site/c.html", "<h1>Third</h1>");
    folder.write("site/d.html", "<h1>Fourth</h1>");
    let site = folder.serve("site");
    let model = Model::open("real-estate").unwrap();
    for budget in [2, 10] {
        let crawler = Crawler::new(&model).strategy(|_| Deepest::default()).compare_baseline();
        let crawler = crawler.delay(Duration::ZERO).max_pages(budget);
        assert_eq!(crawler.run(&[&site.url], folder.path("out")).unwrap().requests, budget.min(5));
    }
    let order = |file| -> String {
        let url = |line| serde_json::from_str::<Value>(line).unwrap()["url"].to_string();
        folder
            .read(file)
            .lines()
            .skip(1)
            .map(|line| url(line).chars().nth_back(1).unwrap())
            .collect()
    };
    assert_eq!(order("out/pages.jsonl"), "bcad");
    assert_eq!(order("out/baseline/pages.jsonl"), "abdc");
}

/// Inside a runtime, as a server that embeds the crawler would be.
#[tokio::test]
async fn a_program_finds_what_the_command_finds() {
    let folder = Folder::new();
    folder.run("generate sites --out sites --sites 1 --listings 12");
    let site = folder.serve("sites/site-001");
    folder.run(&format!("crawl {} --delay 0 --out command", site.url));
    let crawler = || Crawler::new(&Model::open("real-estate").unwrap()).delay(Duration::ZERO);
    let found = crawler().run(&[&site.url], folder.path("program")).unwrap();
    assert_eq!(folder.read("program/pages.jsonl"), folder.read("command/pages.jsonl"));
    assert_eq!(found.entities.len(), folder.read("command/entities.jsonl").lines().count());
    assert!(found.entities.iter().any(|entity| entity.price.is_some()));

    let log = Arc::<Mutex<Log>>::default();
    let shared = log.clone();
    let steered = crawler().strategy(move |_| Deepest { log: shared.clone(), stack: Vec::new() });
    let found = steered.run(&[&site.url], folder.path("steered")).unwrap();
    let log = log.lock().unwrap();
    assert!(found.entities.iter().any(|entity| log.entities.contains(&entity.url)));
    assert!(log.chosen.len() >= found.entities.len());
}

#[test]
fn the_command_refreshes_a_programs_crawl_with_its_model() {
    let folder = Folder::new();
    folder.write("site/index.html", "<h1>A shop</h1>");
    let site = folder.serve("site");
    let crawler = Crawler::new(&Model::open("products").unwrap()).delay(Duration::ZERO);
    crawler.run(&[&site.url], folder.path("out")).unwrap();
    folder.run("crawl --refresh --delay 0 --out out");
    assert_eq!(folder.json("out/summary.json")["model"], "products");
}

#[test]
fn a_page_scores_as_in_predict() {
    let folder = Folder::new();
    let html = "<title>Flat with 2 rooms</title><h1>Flat with 2 rooms</h1><p>70 m², $140,000";
    folder.write("flat.html", html);
    let printed = folder.run("predict flat.html").stdout;
    let row: Vec<_> = printed.lines().nth(1).unwrap().split(',').collect();
    let model = Model::open("real-estate").unwrap();
    let score = model.score_page(html, None).unwrap();
    assert!((score.probability - row[1].parse::<f64>().unwrap()).abs() < 1e-4, "{printed}");
    assert_eq!(score.is_entity, row[2] == "1");
    assert_eq!(model.score_page(html, Some("mailto:a")).unwrap_err().exit_code(), 2);
    assert!(Model::open("cars").unwrap_err().to_string().contains("no such model"));
}
