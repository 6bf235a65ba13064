//! Audits, and their way into the crawl's report.

use super::*;

/// Answers until the sample is done, and gives the pages in the order asked.
fn judge(review: &Reviewing, mut answer: impl FnMut(&str) -> &'static str) -> Vec<String> {
    let (mut view, mut asked) = (review.post("draw", json!({})), Vec::new());
    while let Some(page) = view["page"]["key"].as_str().map(str::to_owned) {
        let told = Vec::from_iter(view["page"].as_object().unwrap().keys());
        assert_eq!(told, ["key", "url", "site", "title"], "nothing else may give the verdict away");
        view =
            review.post("label", json!({ "mode": "audit", "page": page, "answer": answer(&page) }));
        asked.push(page);
    }
    asked
}

fn by_kind(page: &str) -> &'static str {
    if page.contains("/flat/") { "entity" } else { "other" }
}

#[test]
fn only_blind_answers_count_and_they_enter_the_report() {
    let (folder, site) = crawled();
    assert_eq!(entities(&folder).len(), FLATS);
    assert!(folder.json("out/summary.json")["audit"].is_null());
    let review = Reviewing::start(&folder, "out --sample 5");
    (0..FLATS).for_each(|n| drop(review.label(&format!("{}/flat/{n}", site.url), "other")));
    let unasked = json!({ "mode": "audit", "page": format!("{}/", site.url), "answer": "other" });
    assert!(review.try_api("POST /api/label", &unasked.to_string()).is_err());

    let mut flats = ["entity", "other", "entity", "skip", "entity"].into_iter();
    let mut others = ["other", "entity", "other", "other", "other"].into_iter();
    let asked = judge(&review, |page| {
        if page.contains("/flat/") { flats.next() } else { others.next() }.unwrap()
    });
    review.settle();
    let audit = folder.json("out/summary.json")["audit"].take();
    let near = |value: &Value, expected: f64| (value.as_f64().unwrap() - expected).abs() < 1e-4;
    assert!(near(&audit["precision"], 0.75), "{audit}");
    assert!(near(&audit["precision_interval"][0], 0.3006), "{audit}");
    assert!(near(&audit["precision_interval"][1], 0.9544), "{audit}");
    // Three quarters of 14 pages were found, and a fifth of 10 were missed.
    assert!(near(&audit["recall"], 10.5 / 12.5), "{audit}");
    assert_eq!((&audit["outdated"], &audit["left"]), (&json!(false), &json!(0)));
    assert!(folder.read("out/report.html").contains("0.301 to 0.954"));

    let more = judge(&review, by_kind);
    assert!(more.len() == 10 && more.iter().all(|page| !asked.contains(page)));
    drop(review);
    for (seed, is_same) in [(0, true), (1, false)] {
        std::fs::remove_dir_all(folder.path("out/review")).unwrap();
        let review = Reviewing::start(&folder, &format!("out --sample 5 --seed {seed}"));
        assert_eq!(judge(&review, by_kind) == asked, is_same);
    }
}

#[test]
fn an_audit_says_when_the_crawl_has_changed() {
    let (folder, site) = (Folder::new(), agency(String::new()));
    crawl(&folder, &site, "--max-pages 8");
    judge(&Reviewing::start(&folder, "out"), by_kind);
    let is_outdated = || {
        let is_told = folder.read("out/report.html").contains("has changed since");
        assert_eq!(folder.json("out/summary.json")["audit"]["outdated"], is_told);
        is_told
    };
    crawl(&folder, &site, "--max-pages 8");
    assert!(!is_outdated());
    crawl(&folder, &site, "");
    assert!(is_outdated());

    let review = Reviewing::start(&folder, "out");
    let view = review.get("view", &[("mode", "audit")]);
    assert!(view["page"].is_null() && view["audit"]["outdated"] == true);
    assert_eq!(judge(&review, by_kind).len(), FLATS + STORIES + 1 - 8);
    review.settle();
    assert!(!is_outdated());
}

#[test]
fn a_half_done_audit_says_so_and_keeps_its_answers_when_more_are_drawn() {
    let (folder, _site) = crawled();
    let review = Reviewing::start(&folder, "out --sample 3");
    let mut view = review.post("draw", json!({}));
    for _ in 0..4 {
        let page = view["page"]["key"].as_str().unwrap();
        view =
            review.post("label", json!({ "mode": "audit", "page": page, "answer": by_kind(page) }));
    }
    assert_eq!(review.post("draw", json!({}))["audit"]["left"], 12 - 4);
    review.settle();
    assert_eq!(folder.json("out/summary.json")["audit"]["finished"], false);
    assert!(folder.read("out/report.html").contains("unfinished: 4 of its 12"));
}
