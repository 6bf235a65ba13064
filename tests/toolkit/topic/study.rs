//! The `[topics]` and `[synonyms]` tables of an experiment.

use super::{BREAD, STARS, article};
use crate::support::Folder;

#[test]
fn a_topic_study_scores_strategies_by_the_site_s_labels() {
    let (folder, mut labels, mut links) = (Folder::new(), String::new(), Vec::new());
    for (subject, prose, anchor) in [("bread", BREAD, "dough"), ("stars", STARS, "galaxy")] {
        for _ in 0..6 {
            let path = format!("/{}.html", links.len());
            folder.write(&format!("site/root{path}"), article(&path, prose, &[("/", "home")]));
            labels += &format!("{path}\t{subject}\n");
            links.push((path, anchor));
        }
    }
    folder.write("site/root/index.html", article("home", "Welcome.", &links));
    folder.write("site/site.json", r#"{"start_path": "/"}"#);
    folder.write("site/labels.tsv", labels);
    let study =
        "[topics]\nsite = 'site'\nexamples = 2\nmax_pages = 7\nstrategies = ['topic', 'bfs']\n";
    folder.write("study.toml", study);
    folder.run("eval study.toml --out out");
    let rows = folder.json("out/metrics.json")["topics"].take();
    assert_eq!(rows[0]["score"], 1.0, "{rows}");
    assert_eq!(rows[1]["subjects"], serde_json::json!({"bread": 1.0, "stars": 0.0}));

    folder.write("study.toml", format!("{study}subjects = 'Music'"));
    folder.refuses("eval study.toml --out out", &["labels.tsv", "Music"]);
}

#[test]
fn a_synonym_study_shows_a_gain_where_only_synonyms_tie_a_subject() {
    let folder = Folder::new();
    for (name, text) in [("a/1", "car"), ("a/2", "automobile"), ("b/1", "film"), ("b/2", "movie")] {
        folder.write(&format!("texts/{name}.txt"), format!("This is about the {text}."));
    }
    folder.write("list.txt", "car, automobile\nfilm, movie\n");
    let collection = "{ documents = 'texts', thesaurus = 'list.txt' }";
    folder.write("study.toml", format!("[synonyms]\nexamples = 1\ncollections = [{collection}]"));
    folder.run("eval study.toml --out out");
    let row = folder.json("out/metrics.json")["synonyms"][0].take();
    assert_eq!([&row["without"], &row["with"]], [1.0 / 3.0, 1.0]);
}
