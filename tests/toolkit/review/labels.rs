//! Where labels go, and what they outlive.

use super::*;

#[test]
fn labels_outrank_the_detector_and_outlive_a_kill_and_a_refresh() {
    let (folder, site) = crawled();
    let [flat, story] = ["flat", "news"].map(|kind| format!("{}/{kind}/3", site.url));
    let detected = entities(&folder);
    assert!(detected.contains(&flat) && !detected.contains(&story));

    let review = Reviewing::start(&folder, "out");
    review.label(&flat, "other");
    review.label(&story, "entity");
    review.settle();
    let corrected = entities(&folder);
    assert!(!corrected.contains(&flat) && corrected.contains(&story));
    assert_eq!(review.get("view", &[("page", &flat)])["page"]["verdict"], true);
    review.label(&format!("{}/flat/4", site.url), "other");
    drop(review);
    assert_eq!(labels(&folder).len(), 3);
    assert!(folder.read("out/review/truth.tsv").starts_with(&format!("{story}\t")));

    for flags in ["", "--refresh"] {
        crawl(&folder, &site, flags);
        assert_eq!(entities(&folder).len(), detected.len() - 1, "{flags}");
        assert!(entities(&folder).contains(&story));
    }
    folder.run(&format!("crawl {}/ --delay 0 --out again --truth out/review/truth.tsv", site.url));
    assert_eq!(folder.json("again/summary.json")["sites"][0]["entities_in_truth"], 1);

    let review = Reviewing::start(&folder, "out");
    (0..3).for_each(|_| drop(review.post("undo", json!({}))));
    assert!(review.try_api("POST /api/undo", "{}").unwrap_err().contains("nothing to undo"));
    review.settle();
    assert_eq!(entities(&folder).len(), detected.len());
    assert!(!folder.path("out/review/manifest.csv").exists());
}

#[test]
fn a_template_is_one_action_and_spares_the_pages_that_were_seen() {
    let (folder, site) = crawled();
    let flat = |n: usize| format!("{}/flat/{n}", site.url);
    let review = Reviewing::start(&folder, "out");
    review.label(&flat(1), "other");
    review.label(&flat(2), "skip");
    review.settle();
    let template = review.get("template", &[("page", &flat(0))]);
    assert_eq!((&template["pages"], &template["to_label"]), (&json!(FLATS), &json!(FLATS - 2)));
    assert_eq!(template["samples"].as_array().unwrap().len(), 6);
    review.post("label", json!({ "page": flat(0), "answer": "entity", "template": FLATS }));
    drop(review);

    let seen = (flat(1), "0 seen".to_owned());
    let in_bulk = (3..FLATS).chain([0]).map(|n| (flat(n), "1 template".to_owned()));
    assert_eq!(labels(&folder), in_bulk.chain([seen.clone()]).collect());
    let view = Reviewing::start(&folder, "out").post("undo", json!({}));
    assert_eq!(view["page"]["key"], flat(0));
    assert_eq!(labels(&folder), [seen].into());
}

#[test]
fn a_new_kind_of_entity_is_learnt_from_a_few_answers() {
    let (folder, site) = crawled();
    let review = Reviewing::start(&folder, "out --ignore-scores");
    let first = review.get("view", &[])["page"].take();
    assert!(["score", "verdict", "model", "learnt"].iter().all(|name| first[name].is_null()));
    for _ in 0..8 {
        review.settle();
        let page = review.get("view", &[])["page"]["key"].as_str().unwrap().to_owned();
        review.label(&page, if page.contains("/news/") { "entity" } else { "other" });
    }
    review.settle();
    let given = labels(&folder);
    for (kind, count) in [("news", STORIES), ("flat", FLATS)] {
        let mut pages = (0..count).map(|n| format!("{}/{kind}/{n}", site.url));
        let unseen = pages.find(|page| !given.contains_key(page)).unwrap();
        let learnt = review.get("view", &[("page", &unseen)])["page"]["learnt"].take();
        assert_eq!(learnt["score"].as_f64().unwrap() > 0.5, kind == "news", "{learnt}");
        assert!(learnt["reasons"][0]["feature"].is_string());
    }
}

#[test]
fn a_corpus_keeps_its_own_manifest() {
    let folder = Folder::new();
    ["a", "b", "c"].iter().for_each(|name| folder.write(&format!("mine/{name}.html"), "<p>Words"));
    let own = "path;label\na.html;1\nb.html;1\nc.html;\nlost.html;0\n";
    folder.write("mine/manifest.csv", own);
    let review = Reviewing::start(&folder, "mine");
    review.label("b.html", "other");
    assert_eq!(review.label("c.html", "entity")["pages"], 4);
    review.settle();
    assert_eq!(review.get("status", &[])["first_unreadable"], json!(["lost.html: no such file"]));
    folder.refuses("review mine", &["in use by another"]);
    drop(review);

    assert_eq!(folder.read("mine/manifest.csv"), own);
    let rows = |name| Vec::from_iter(manifest(&folder, name, "path").into_values());
    assert_eq!(rows("mine/review/manifest.csv"), ["0 seen", "1 seen"]);
    assert_eq!(rows("mine/review/merged.csv"), ["1", "0 seen", "1 seen", "0"]);
    folder.refuses("review mine --out mine", &["manifest.csv", "--out"]);
    assert_eq!(folder.read("mine/manifest.csv"), own);
}

#[test]
fn bare_pages_are_found_again_by_any_path_and_an_edit_is_kept() {
    let folder = Folder::new();
    folder.write("saved/um imóvel.html", "<p>A flat");
    Reviewing::start(&folder, "saved").label("um imóvel.html", "entity");
    let edited = folder.read("saved/review/manifest.csv") + "mine.html,,1,\n";
    folder.write("saved/review/manifest.csv", &edited);
    let file = std::fs::File::options().append(true).open(folder.path("saved/review/manifest.csv"));
    file.unwrap().set_modified(std::time::SystemTime::now() + Duration::from_secs(9)).unwrap();

    let view = Reviewing::start(&folder, "./saved/").get("view", &[]);
    assert_eq!((&view["counts"]["entities"], &view["page"]), (&json!(1), &Value::Null));
    let files = std::fs::read_dir(folder.path("saved/review")).unwrap().flatten();
    let mut old = files.filter(|file| file.path().extension().is_some_and(|end| end == "old"));
    assert_eq!(std::fs::read_to_string(old.next().unwrap().path()).unwrap(), edited);
}

#[test]
fn a_journal_of_version_1_opens_and_bad_ones_are_refused() {
    let (folder, _site) = crawled();
    let journal = include_str!("../../fixtures/review-v1/journal.jsonl");
    for (text, words) in [
        (journal.replace("\"version\":1", "\"version\":3"), ["format 3", "upgrade"]),
        (journal.replacen("\"answer\"", "answer", 1), ["journal.jsonl, line 2", "mend"]),
        ("my notes\n".to_owned(), ["journal.jsonl", "not a review's"]),
    ] {
        folder.write("out/review/journal.jsonl", &text);
        folder.refuses("review out", &words);
        assert_eq!(folder.read("out/review/journal.jsonl"), text);
    }
    folder.write("out/review/journal.jsonl", format!("{journal}{{\"event\":\"lab"));
    let review = Reviewing::start(&folder, "out");
    review.settle();
    let expected = ["1 seen", "1 audit", "0 template", "0 template"];
    assert_eq!(Vec::from_iter(labels(&folder).into_values()), expected);
    let audit = folder.json("out/summary.json")["audit"].take();
    assert_eq!((&audit["precision"], &audit["outdated"]), (&json!(1.0), &json!(true)));
    review.post("undo", json!({}));
    assert!(
        folder
            .read("out/review/journal.jsonl")
            .starts_with(r#"{"format":"garimpo-review","version":2}"#)
    );
    folder.refuses("review nowhere", &["nowhere"]);
    folder.refuses("review out --out elsewhere", &["--out"]);
}

#[test]
fn a_journal_of_version_2_opens() {
    let folder = Folder::new();
    ["a", "b"].iter().for_each(|name| folder.write(&format!("saved/{name}.html"), "<p>Words"));
    folder.write(
        "saved/review/journal.jsonl",
        include_str!("../../fixtures/review-v2/journal.jsonl"),
    );
    let counts = Reviewing::start(&folder, "saved").get("view", &[])["counts"].take();
    assert_eq!((&counts["entities"], &counts["others"]), (&json!(0), &json!(1)));
}

#[test]
fn labels_stay_with_their_pages_when_another_corpus_shares_the_folder() {
    let folder = Folder::new();
    folder.write("first/1.html", "<title>A loft by the river</title><p>First");
    folder.write("second/1.html", "<p>Second");
    // The corpus's own folder takes no labels, as if it were read-only.
    folder.write("first/review", "");
    folder.refuses("review first", &["cannot be written", "--out"]);
    let review = Reviewing::start(&folder, "first --out labels");
    assert_eq!(review.get("list", &[("search", "LOFT river")])["found"], 1);
    review.label("1.html", "entity");
    drop(review);

    let review = Reviewing::start(&folder, "second --out labels");
    assert!(review.get("view", &[])["page"]["label"].is_null());
    review.label("1.html", "other");
    drop(review);
    let rows = manifest(&folder, "labels/manifest.csv", "path").into_iter();
    let mut rows = Vec::from_iter(rows.map(|(path, label)| {
        format!("{label} {}", folder.read(&format!("labels/{path}")).split("<p>").last().unwrap())
    }));
    rows.sort();
    assert_eq!(rows, ["0 seen Second", "1 seen First"]);
    let again = Reviewing::start(&folder, "first --out labels").get("view", &[("page", "1.html")]);
    assert_eq!(again["page"]["label"]["is_entity"], true);
}
