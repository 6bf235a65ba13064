//! Start URLs from servers that answer as SearXNG and MediaWiki do.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{STARS, folder, leaf};
use crate::mock::{Hit, Mock, Reply};

fn parameters(hit: &Hit) -> HashMap<String, String> {
    let query = hit.target.split_once('?').map_or("", |(_, query)| query);
    url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

fn json_reply(value: Value) -> Reply {
    Reply::new(200, "application/json", value.to_string())
}

fn articles() -> Mock {
    Mock::start(|hit| leaf(&hit.target, STARS))
}

/// Has three pages of two results for a query of up to two words, and other ones when asked
/// again. One of its own engines is down.
fn searxng(site: &Mock) -> Mock {
    let site = site.url.clone();
    Mock::start(move |hit| {
        let asked = parameters(hit);
        if hit.target == "/robots.txt" {
            return Reply::text("User-agent: *\nDisallow: /*?*q=*");
        } else if !hit.target.starts_with("/search?") || asked["format"] != "json" {
            return Reply::status(404);
        } else if hit.header("accept-language").is_none() {
            return Reply::status(429);
        }
        let page = asked.get("pageno").map_or(1, |page| page.parse().unwrap());
        let result = |n| json!({"url": format!("{site}/{}-{page}-{n}", hit.repeats), "title": "A"});
        let results = match page <= 3 && asked["q"].split(' ').count() <= 2 {
            true => json!([result(1), {"url": "magnet:?xt=1"}, result(2)]),
            false => json!([]),
        };
        let failed = json!([["brave", "timeout"]]);
        json_reply(json!({"query": asked["q"], "results": results, "unresponsive_engines": failed}))
    })
}

#[test]
fn searxng_is_paged_and_loosened_and_not_asked_again_on_resuming() {
    let (folder, site) = (folder(), articles());
    let engine = searxng(&site);
    for total in [2, 50] {
        folder.run(&format!(
            "crawl --like stars.txt --searxng {}?language=en --search-results 5 --max-total {total} \
             --header X-Key:1 --delay 0 --out out",
            engine.url
        ));
    }
    let asked = Vec::from_iter(engine.hits().iter().map(parameters));
    let mut words = Vec::from_iter(asked[0]["q"].split(' '));
    words.sort_unstable();
    assert_eq!(words, ["galaxy", "stars", "telescope"]);
    let pages = Vec::from_iter(asked.iter().map(|each| each.get("pageno").map(String::as_str)));
    assert_eq!(pages, [None, None, Some("2"), Some("3")]);
    assert!(asked.iter().all(|each| each["language"] == "en"));
    assert_eq!(site.pages(), ["/0-1-1", "/0-1-2", "/0-2-1", "/0-2-2", "/0-3-1"]);
    assert!(site.hits().iter().all(|hit| hit.header("x-key").is_none()));
}

#[test]
fn a_thesaurus_widens_the_queries() {
    let (folder, site) = (folder(), articles());
    let engine = searxng(&site);
    folder.write("sky.txt", "The comet, the comet and the moon.");
    folder.write("synonyms.txt", "moon, satellite\n");
    let flags = "--like sky.txt --thesaurus synonyms.txt --delay 0 --out out";
    folder.run(&format!("crawl --searxng {} {flags}", engine.url));
    let queries = folder.json("out/summary.json")["search"]["queries"].take();
    assert_eq!(queries, json!([["comet moon", 6], ["comet satellite", 6]]));
}

#[test]
fn mediawiki_is_continued_and_its_ranks_are_kept() {
    let (folder, site) = (folder(), articles());
    let home = site.url.clone();
    let wiki = Mock::start(move |hit| {
        let asked = parameters(hit);
        let page =
            |index| json!({"ns": 0, "index": index, "fullurl": format!("{home}/wiki/{index}")});
        if !hit.target.starts_with("/w/api.php?") || asked["inprop"] != "url" {
            return Reply::status(404);
        } else if hit.repeats == 0 && asked.contains_key("continue") {
            return Reply::status(429).with("Retry-After", "0");
        }
        json_reply(match (asked["gsrsearch"].contains(' '), asked.get("gsroffset")) {
            (true, _) => json!({"batchcomplete": true}),
            (_, None) => json!({
                "batchcomplete": true,
                "continue": {"gsroffset": 2, "continue": "gsroffset||"},
                "query": {"pages": [page(2), page(1)]},
            }),
            (_, Some(_)) => json!({"batchcomplete": true, "query": {"pages": [page(3)]}}),
        })
    });
    let flags = "--like stars.txt --search-results 900 --delay 0 --out out";
    folder.run(&format!("crawl --mediawiki {} {flags}", wiki.url));
    assert_eq!(site.pages(), ["/wiki/1", "/wiki/2", "/wiki/3"]);
    let last = parameters(wiki.hits().last().unwrap());
    let sent = ["gsroffset", "continue", "gsrlimit"].map(|name| last[name].as_str());
    assert_eq!(sent, ["2", "gsroffset||", "500"]);
}

#[test]
fn an_engine_that_gives_nothing_is_named_with_the_cause() {
    type Answer = fn() -> Reply;
    let cases: [(&str, Answer, &str); 8] = [
        ("searxng", || Reply::Raw(Box::new(|_| ())), "does not answer"),
        ("searxng", || Reply::status(403), "search.formats"),
        ("searxng", || Reply::html("<p>Welcome"), "as SearXNG does"),
        ("searxng", || json_reply(json!({"results": []})), "found nothing for"),
        (
            "searxng",
            || json_reply(json!({"results": [], "unresponsive_engines": [["brave", "timeout"]]})),
            "brave: timeout",
        ),
        ("searxng", || Reply::new(400, "application/json", r#"{"error": "No query"}"#), "No query"),
        ("mediawiki", || Reply::status(404), "api.php"),
        (
            "mediawiki",
            || {
                json_reply(
                    json!({"error": {"code": "readapidenied", "info": "You need to log in"}}),
                )
            },
            "You need to log in",
        ),
    ];
    let folder = folder();
    for (kind, reply, cause) in cases {
        let engine = Mock::start(move |_| reply());
        let line = format!("crawl --like stars.txt --{kind} {} --delay 0 --out out", engine.url);
        let said = folder.run_expecting(1, &line).stderr;
        assert!(said.contains(&engine.url) && said.contains(cause), "no {cause} in {said}");
        assert!(!folder.path("out").exists());
    }
}
