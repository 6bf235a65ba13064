//! The files that the released binary made, and ways to compare with them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Folder;

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released").join(name)
}

pub fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Every file below `root`, by its path from there.
pub fn files_in(root: &Path) -> BTreeMap<String, PathBuf> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        if path.is_dir() {
            let below = files_in(&path).into_iter();
            files.extend(below.map(|(rest, file)| (format!("{name}/{rest}"), file)));
        } else {
            files.insert(name, path);
        }
    }
    files
}

/// Copies a file or a whole folder of the fixtures.
pub fn copy(name: &str, folder: &Folder, to: &str) {
    if path(name).is_file() {
        return folder.write(to, fs::read(path(name)).unwrap());
    }
    for (rest, file) in files_in(&path(name)) {
        folder.write(&format!("{to}/{rest}"), fs::read(file).unwrap());
    }
}

/// A scratch folder with the site's pages, their labels and the model file.
pub fn folder() -> Folder {
    let folder = Folder::new();
    for name in ["site", "corpus.csv", "truth.tsv", "agency.model"] {
        copy(name, &folder, name);
    }
    folder
}

/// The same, with a stored crawl in `out`.
pub fn folder_with_crawl(name: &str) -> Folder {
    let folder = folder();
    copy(&format!("crawls/{name}"), &folder, "out");
    folder
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The values of `keys` in each line of a JSONL text, by the line's `url`.
pub fn by_url(text: &str, keys: &[&str]) -> BTreeMap<String, Vec<Value>> {
    let mut rows = BTreeMap::new();
    for line in json_lines(text) {
        let url = line["url"].as_str().unwrap();
        let values = keys.iter().map(|key| line[key].clone()).collect();
        assert!(rows.insert(url.to_owned(), values).is_none(), "{url} is there twice");
    }
    rows
}

/// Checks that `out` lists every advert of the site, with the id and facts that the release gave it.
#[track_caller]
pub fn assert_all_entities(folder: &Folder) {
    let keys = ["id", "site", "title", "price", "currency", "area", "bedrooms", "reference"];
    let released = by_url(&read("crawls/finished/entities.jsonl"), &keys);
    assert_eq!(released.len(), read("truth.tsv").lines().count());
    assert_eq!(by_url(&folder.read("out/entities.jsonl"), &keys), released);
}
