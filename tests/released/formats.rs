//! Models, exports and generated sites that the release wrote.

use rusqlite::Connection;

use crate::fixtures::{self, folder_with_crawl};
use crate::review::request;
use crate::site::{Site, Validators};
use crate::support::Folder;

pub fn query(folder: &Folder, file: &str, sql: &str) -> Vec<String> {
    let database = Connection::open(folder.path(file)).unwrap();
    let mut statement = database.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The probability and the label in each row that `predict` prints.
fn scores(printed: &str) -> Vec<(f64, String)> {
    let mut table = csv::Reader::from_reader(printed.as_bytes());
    let rows = table.records().map(Result::unwrap);
    rows.map(|row| (row[1].parse().unwrap(), row[2].to_owned())).collect()
}

/// A page's score depends on how HTML is read, which may improve, so only its label is held.
#[test]
fn a_model_of_each_learner_gives_its_page_labels_and_link_scores() {
    let folder = fixtures::folder();
    fixtures::copy("models", &folder, "models");
    let files = fixtures::files_in(&folder.path("models"));
    let learners = Vec::from_iter(files.keys().filter_map(|name| name.strip_suffix(".model")));
    assert_eq!(learners.len(), 9);
    for learner in learners {
        for task in ["page", "link"] {
            let line = format!("predict corpus.csv --model models/{learner}.model --task {task}");
            let now = scores(&folder.run(&line).stdout);
            let released = scores(&folder.read(&format!("models/{learner}.{task}.csv")));
            assert_eq!(now.len(), released.len());
            for (now, released) in now.iter().zip(&released) {
                let is_close = task == "page" || (now.0 - released.0).abs() < 1e-4;
                assert!(is_close && now.1 == released.1, "{line}: {now:?}, not {released:?}");
            }
        }
    }
}

#[test]
fn a_released_entities_file_exports_to_the_same_rows() {
    let folder = folder_with_crawl("finished");
    folder.run("export out/entities.jsonl --out listings.csv");
    assert_eq!(folder.read("listings.csv"), fixtures::read("export.csv"));
}

#[test]
fn a_released_database_follows_a_refresh_of_its_crawl() {
    let folder = folder_with_crawl("finished");
    fixtures::copy("export.sqlite", &folder, "listings.sqlite");
    let rows = |sql| query(&folder, "listings.sqlite", sql);
    let identities = "SELECT concat_ws(' ', id, url, first_seen) FROM entities ORDER BY id";
    let before = rows(identities);

    let site = Site::unchanged().replacing("£415,000", "£399,000").without("/property/cliff-top");
    let proxy = site.serve(Validators::Honoured);
    folder.run(&format!("crawl --refresh --out out {}", proxy.flags()));
    folder.run("export out --out listings.sqlite");
    assert_eq!(rows(identities), before);
    assert_eq!(rows("SELECT reference FROM entities WHERE price = 399000"), ["HB-4103"]);
    assert_eq!(
        rows("SELECT url FROM entities WHERE gone_at IS NOT NULL"),
        ["http://agency.example/property/cliff-top"]
    );
}

#[test]
fn a_generated_site_still_serves_the_entities_of_its_truth_file() {
    let folder = Folder::new();
    fixtures::copy("generated", &folder, "generated");
    for site in ["generated/plain", "generated/second-week"] {
        let (server, truth) = (folder.serve(site), folder.read(&format!("{site}/entities.tsv")));
        assert!(!truth.is_empty());
        for (target, id) in truth.lines().map(|line| line.split_once('\t').unwrap()) {
            let (status, body) = request(&server.url, &format!("GET {target}"), "");
            assert!(status == 200 && body.contains(id), "{site}: {target} gives {status}");
        }
    }
}
