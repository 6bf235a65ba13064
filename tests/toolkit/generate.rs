use std::collections::BTreeSet;

use crate::serve::get;
use crate::support::Folder;

/// The manifest's rows, each with its page in place of the path.
fn corpus(folder: &Folder, name: &str) -> Vec<Vec<String>> {
    let manifest = folder.read(&format!("{name}/manifest.csv"));
    assert!(manifest.starts_with("path,url,site,label\n"));
    let row = |line: &str| {
        let mut cells: Vec<_> = line.split(',').map(str::to_owned).collect();
        cells[0] = folder.read(&format!("{name}/{}", cells[0]));
        cells
    };
    manifest.lines().skip(1).map(row).collect()
}

#[test]
fn a_corpus_is_balanced_and_says_that_it_is_generated() {
    let folder = Folder::new();
    folder.run("generate corpus --out c --sites 6 --pages 5");
    let rows = corpus(&folder, "c");
    assert_eq!(rows.len(), 30);
    assert_eq!(rows.iter().filter(|row| row[3] == "1").count(), 15);
    assert_eq!(BTreeSet::from_iter(rows.iter().map(|row| &row[2])).len(), 6);
    for row in &rows {
        assert!(row[0].contains("a generated site"));
        assert!(
            row[2].ends_with(".example") && row[1].starts_with(&format!("https://{}/", row[2]))
        );
    }
    assert!(folder.read("c/GENERATED.txt").contains("corpus --sites 6 --pages 5 --seed 1"));
}

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let folder = Folder::new();
    for (name, seed, threads) in [("a", 7, "1"), ("b", 7, "4"), ("c", 8, "4")] {
        let line = format!("generate corpus --out {name} --sites 5 --pages 6 --seed {seed}");
        let output = folder.command(&line).env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert!(output.status.success());
    }
    assert!(corpus(&folder, "a") == corpus(&folder, "b"));
    assert!(corpus(&folder, "a") != corpus(&folder, "c"));
}

#[test]
fn a_written_site_serves_each_page_of_its_truth() {
    let folder = Folder::new();
    let sites = folder.run("generate sites --out s --sites 4 --listings 7").stdout;
    assert_eq!(sites.lines().count(), 4);
    for site in sites.lines() {
        let (server, truth) = (folder.serve(site), folder.read(&format!("{site}/entities.tsv")));
        let mut ids = BTreeSet::new();
        for (target, id) in truth.lines().map(|line| line.split_once('\t').unwrap()) {
            let answer = get(&server, target);
            assert!(answer.status == 200 && answer.body.contains(id), "{target}");
            ids.insert(id);
        }
        assert_eq!(ids.len(), 7);
        assert!(get(&server, "/robots.txt").body.contains("Disallow: /"));
    }
}

/// If this fails, folders written earlier are no longer true: raise `GENERATOR_VERSION`.
#[test]
fn a_stored_recipe_still_gives_its_truth() {
    let folder = Folder::new();
    folder.run("generate sites --out s --sites 4 --listings 3");
    let truth = (1..=4).map(|number| folder.read(&format!("s/site-00{number}/entities.tsv")));
    assert_eq!(String::from_iter(truth), include_str!("../fixtures/generated-v1/entities.tsv"));
    assert_eq!(folder.read("s/site-001/site.json"), RECIPE);
}

const RECIPE: &str = include_str!("../fixtures/generated-v1/site.json");

#[test]
fn a_recipe_that_cannot_be_followed_is_refused() {
    let folder = Folder::new();
    for (from, to, cause) in [
        ("\"generator_version\": 1", "\"generator_version\": 99", "another version"),
        ("\"listings\": 3", "\"listings\": 0", "from 1 to 1000000"),
        ("\"listings\"", "\"listing\"", "unknown field `listing`"),
    ] {
        folder.write("site/site.json", RECIPE.replace(from, to));
        folder.refuses("serve site", &["site.json", cause]);
    }
}

#[test]
fn only_generated_files_are_overwritten() {
    let folder = Folder::new();
    folder.write("mine/manifest.csv", "real");
    folder.refuses("generate corpus --out mine", &["mine", "new or empty folder"]);
    folder.refuses("generate sites --out mine", &["mine", "new or empty folder"]);
    assert_eq!(folder.read("mine/manifest.csv"), "real");

    folder.run("generate corpus --out c --sites 2 --pages 4");
    folder.run("generate corpus --out c --sites 1 --pages 2");
    assert_eq!(corpus(&folder, "c").len(), 2);
    folder.refuses("generate corpus --out d --sites 0", &["--sites"]);
}
