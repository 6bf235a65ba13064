//! `toolkit demo`.

use crate::support::Folder;

#[test]
fn the_demo_runs_the_whole_chain_and_its_learners_and_strategies_differ() {
    let folder = Folder::new();
    let printed = folder.run("demo").stdout;
    for word in [
        "simple-logistic",
        "adaptive",
        "bfs (baseline)",
        "generated",
        "garimpo-demo/crawl/report.html",
    ] {
        assert!(printed.contains(word), "no {word} in {printed}");
    }
    let results = folder.json("garimpo-demo/eval/metrics.json")["results"].take();
    let pages = results.as_array().unwrap().iter().filter(|row| row["task"] == "page");
    let scores: Vec<f64> = pages.map(|row| row["f1"].as_f64().unwrap()).collect();
    assert!(scores.iter().any(|a| scores.iter().any(|b| a - b > 0.05)), "{scores:?}");

    let totals = folder.json("garimpo-demo/crawl/summary.json")["totals"].take();
    let [adaptive, bfs] = [0, 2].map(|run| totals[run]["requests_to_90"].as_f64().unwrap());
    assert!(adaptive < 0.6 * bfs, "{adaptive} against {bfs}");
    assert!(
        totals[0]["recall"].as_f64() > Some(0.95) && totals[0]["precision"].as_f64() > Some(0.9),
        "{totals}"
    );

    let totals = folder.json("garimpo-demo/topic/summary.json")["totals"].take();
    let [topic, soares, bfs] = [0, 1, 2].map(|run| totals[run]["harvest_ratio"].as_f64().unwrap());
    assert!(topic > soares && soares > bfs && topic > 0.7, "{topic}, {soares}, {bfs}");
}

#[test]
fn the_demo_replaces_nothing_that_it_did_not_make() {
    let folder = Folder::new();
    folder.write("crawl/entities.jsonl", "mine");
    folder.refuses("demo --out .", &["crawl", "overwritten"]);
    assert_eq!(folder.read("crawl/entities.jsonl"), "mine");
}
