//! Strategies, sites, limits and outputs.

use std::time::Duration;

use super::{BREAD, STARS, article, endless, folder, leaf, lines, urls};
use crate::mock::{Mock, Reply};

/// The stars are behind two pages on bread, among many more of those.
fn hidden_stars() -> Mock {
    Mock::start(|hit| {
        let many = |kind: &str, anchor: &'static str| {
            Vec::from_iter((0..15).map(|n| (format!("{}{kind}{n}", hit.target), anchor)))
        };
        let way = |to: &str| [many("b", "rye loaf"), vec![(to.to_owned(), "a comet")]].concat();
        let (prose, links) = match hit.target.as_str() {
            "/" => (BREAD, way("/p1")),
            "/p1" => (BREAD, way("/p2")),
            "/p2" => (BREAD, [many("b", "rye loaf"), many("s", "a nebula")].concat()),
            target if target.starts_with("/p2s") => (STARS, Vec::new()),
            _ => (BREAD, Vec::new()),
        };
        Reply::html(article(&hit.target, prose, &links))
    })
}

#[test]
fn topic_crosses_off_topic_pages_where_the_plain_rule_and_the_baseline_do_not() {
    let (folder, site) = (folder(), hidden_stars());
    let flags = "--like stars.txt --delay 0 --max-total 18 --compare soares --compare-baseline";
    folder.run(&format!("crawl {} {flags} --out out", site.url));
    let stars = |run: &str| {
        urls(&folder, &format!("{run}/pages.jsonl")).iter().filter(|u| u.contains("/p2s")).count()
    };
    assert!(stars("out") >= 13, "{:?}", site.pages());
    assert_eq!([stars("out/soares"), stars("out/baseline")], [0, 0]);
    assert!(site.hits().iter().all(|hit| hit.repeats == 0));

    let totals = folder.json("out/summary.json")["totals"].take();
    assert!(totals[0]["mean_similarity"].as_f64() > Some(0.3), "{totals}");
    assert!(totals[2]["mean_similarity"].as_f64() < Some(0.05), "{totals}");
    for plot in ["token-frequencies", "stemming", "query-terms", "mean-similarity", "clusters"] {
        assert!(
            folder.read("out/report.html").contains(&folder.read(&format!("out/plots/{plot}.svg")))
        );
    }
}

#[test]
fn soares_gives_a_link_the_similarity_of_its_best_page_and_documents_are_ranked() {
    let half = format!("{BREAD} A comet passed.");
    let site = Mock::start(move |hit| {
        let to = |hrefs: &[&'static str]| Vec::from_iter(hrefs.iter().map(|href| (*href, "more")));
        Reply::html(match hit.target.as_str() {
            "/" => article("home", &half, &to(&["/bread", "/stars", "/late", "/copy", "/lost"])),
            "/bread" => article("bread", BREAD, &to(&["/last", "/both"])),
            "/stars" | "/copy" => article("stars", &STARS.repeat(30), &to(&["/both"])),
            "/lost" => return Reply::status(404),
            other => return leaf(other, BREAD),
        })
    });
    let folder = folder();
    folder
        .run(&format!("crawl {} --like stars.txt --strategy soares --delay 0 --out out", site.url));
    assert_eq!(
        site.pages(),
        ["/", "/bread", "/stars", "/both", "/late", "/copy", "/lost", "/last"]
    );

    let documents = lines(&folder, "out/documents.jsonl");
    assert_eq!(documents.len(), 6, "the copy and the failure are no documents");
    assert_eq!(documents[0]["example"], "stars.txt");
    assert_eq!(documents[1]["url"], format!("{}/", site.url));
    assert_eq!(documents[1]["terms"], serde_json::json!(["comet"]));
    assert!(documents.is_sorted_by(|a, b| a["similarity"].as_f64() >= b["similarity"].as_f64()));
    let pages = lines(&folder, "out/pages.jsonl");
    assert_eq!(pages[0]["similarity"], documents[1]["similarity"]);
    assert!(pages[6]["similarity"].is_null() && pages[6]["status"] == 404);
}

fn hub(targets: Vec<String>) -> Mock {
    Mock::start(move |hit| match hit.target.as_str() {
        "/" => {
            Reply::html(article("hub", STARS, &Vec::from_iter(targets.iter().map(|t| (t, "see")))))
        }
        _ => Reply::status(404),
    })
}

#[test]
fn a_crawl_leaves_its_start_site_within_both_caps() {
    let (folder, sites) = (folder(), [endless(STARS), endless(STARS), endless(STARS)]);
    let start = hub(sites.iter().map(|site| format!("{}/1", site.url)).collect());
    let crawl = |flags: &str| {
        folder.run(&format!("crawl {} --like stars.txt --delay 0 {flags}", start.url))
    };
    let counts = || Vec::from_iter(sites.iter().map(|site| site.pages().len()));

    crawl("--scope site --out home");
    assert_eq!(counts(), [0, 0, 0]);
    crawl("--max-pages 6 --max-total 12 --concurrency 2 --out out");
    assert!(
        counts().iter().sum::<usize>() == 11 && counts().iter().all(|n| *n <= 6),
        "{:?}",
        counts()
    );
    assert_eq!(folder.json("out/summary.json")["totals"][0]["stopped"], "max_total");
    crawl("--max-pages 6 --out out");
    assert_eq!(counts(), [6, 6, 6]);
    let by_site = folder.json("out/summary.json")["sites"].take();
    let rows = by_site.as_array().unwrap().iter();
    let rows =
        rows.map(|row| (row["requests"].as_u64().unwrap(), row["stopped"].as_str().unwrap()));
    let full = (6, "max_pages");
    assert_eq!(Vec::from_iter(rows), [full, full, full, (1, "exhausted")]);
}

#[test]
fn a_linked_site_has_its_own_robots_and_pace_and_gets_no_header() {
    let other = Mock::start(|hit| match hit.target.as_str() {
        "/robots.txt" => Reply::text("User-agent: *\nDisallow: /private"),
        target => leaf(target, STARS),
    });
    let start = hub(["a", "private", "b"].map(|path| format!("{}/{path}", other.url)).to_vec());
    let folder = folder();
    folder.run(&format!(
        "crawl {} --like stars.txt --delay 0.2 --header X-Key:1 --out out",
        start.url
    ));
    let mut pages = other.pages();
    pages.sort();
    assert_eq!(pages, ["/a", "/b"]);
    assert!(other.hits().windows(2).all(|two| two[1].at - two[0].at >= Duration::from_millis(190)));
    assert!(other.hits().iter().all(|hit| hit.header("x-key").is_none()));
    assert!(start.hits().iter().all(|hit| hit.header("x-key").is_some()));
    assert_eq!(folder.json("out/summary.json")["totals"][0]["drops"]["robots"], 1);
}

#[test]
fn a_resumed_crawl_goes_on_as_an_unbroken_one_would() {
    let (folder, sites) = (folder(), [endless(BREAD), endless(STARS)]);
    let start = hub(sites.iter().map(|site| format!("{}/1", site.url)).collect());
    let command = |total: usize, out: &str| {
        let flags = "--like stars.txt --delay 0 --sites-at-once 1";
        format!("crawl {} {flags} --max-total {total} --out {out}", start.url)
    };
    for total in [7, 19, 30] {
        folder.run(&command(total, "broken"));
    }
    assert_eq!(sites[0].pages().len() + sites[1].pages().len(), 29);
    assert!(sites[0].pages().len() <= 2, "{:?}", sites[0].pages());
    folder.run(&command(30, "whole"));
    for file in ["pages.jsonl", "documents.jsonl"] {
        assert_eq!(folder.read(&format!("broken/{file}")), folder.read(&format!("whole/{file}")));
    }
    folder.write("stars.txt", BREAD);
    folder.refuses(&command(30, "whole"), &["different crawl", "topic"]);
}

#[test]
fn an_endless_site_ends_at_the_default_total() {
    let site = Mock::start(|hit| match hit.target.as_str() {
        "/" => {
            let links = Vec::from_iter((0..1100).map(|n| (format!("/{n}"), "more")));
            Reply::html(article("home", STARS, &links))
        }
        _ => Reply::status(404),
    });
    folder().run(&format!("crawl {} --like stars.txt --delay 0 --no-guards --out out", site.url));
    assert_eq!(site.pages().len(), 1000);
}

#[test]
fn a_start_that_gives_no_page_fails() {
    let site = Mock::start(|_| Reply::status(404));
    let line = format!("crawl {} --like stars.txt --delay 0 --out out", site.url);
    assert!(folder().run_expecting(1, &line).stderr.contains("no start URL could be fetched"));
}
