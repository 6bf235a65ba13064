//! The names that programs read: files, JSON keys and their types, and columns. More may be added.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::fixtures;
use crate::site::{ORIGIN, Site, Validators};
use crate::support::Folder;

pub type Names = BTreeSet<String>;

/// Adds `PLACE` for each key at any depth, and `PLACE: TYPE` if it has a value.
pub fn add_keys(place: &str, value: &Value, names: &mut Names) {
    names.insert(place.to_owned());
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            return items.iter().for_each(|item| add_keys(&format!("{place}[]"), item, names));
        }
        Value::Object(keys) => {
            return keys.iter().for_each(|(key, v)| add_keys(&format!("{place}.{key}"), v, names));
        }
    };
    names.insert(format!("{place}: {kind}"));
}

fn names_in(root: &Path) -> Names {
    let mut names = Names::new();
    for (name, path) in fixtures::files_in(root) {
        let text = || fs::read_to_string(&path).unwrap();
        let place = format!("{name} ");
        match name.rsplit('.').next() {
            Some("json") => add_keys(&place, &serde_json::from_str(&text()).unwrap(), &mut names),
            Some("jsonl") => {
                fixtures::json_lines(&text()).iter().for_each(|v| add_keys(&place, v, &mut names));
            }
            Some("csv") => {
                let header = csv::Reader::from_path(&path).unwrap().headers().unwrap().clone();
                names.extend(header.iter().map(|column| format!("{name} column {column}")));
            }
            _ => {}
        }
        names.insert(name);
    }
    names
}

/// With `RECORD_NAMES` set to a folder, also writes today's names there, for a new release's list.
#[track_caller]
pub fn assert_released_names(list: &str, names: &Names) {
    let file = format!("{list}.txt");
    if let Some(folder) = std::env::var_os("RECORD_NAMES") {
        let lines = String::from_iter(names.iter().map(|name| format!("{name}\n")));
        fs::write(Path::new(&folder).join(&file), lines).unwrap();
    }
    let released = fixtures::read(&format!("names/{file}"));
    assert!(!released.is_empty());
    let missing = Vec::from_iter(released.lines().filter(|name| !names.contains(*name)));
    assert!(missing.is_empty(), "{list} no longer gives {missing:#?}");
}

#[track_caller]
fn assert_writes(list: &str, folder: &Folder) {
    assert_released_names(list, &names_in(&folder.path("out")));
}

fn crawl(folder: &Folder, site: Site, flags: &str) {
    let proxy = site.serve(Validators::Honoured);
    folder.run(&format!("crawl {ORIGIN}/ {flags} --out out {}", proxy.flags()));
}

#[test]
fn crawl_keeps_its_names() {
    let folder = fixtures::folder();
    crawl(&folder, Site::unchanged(), "--warc");
    assert_writes("crawl", &folder);
    fixtures::assert_all_entities(&folder);
}

#[test]
fn a_refresh_keeps_its_names() {
    let folder = fixtures::folder();
    crawl(&folder, Site::unchanged().without("/property/mill-lane"), "--refresh");
    let changed = Site::unchanged().replacing("£415,000", "£399,000");
    crawl(&folder, changed.without("/property/cliff-top"), "--refresh");
    assert_writes("refresh", &folder);
}

#[test]
fn a_comparison_keeps_its_names() {
    let folder = fixtures::folder();
    crawl(&folder, Site::unchanged(), "--compare-baseline --compare random --truth truth.tsv");
    assert_writes("comparison", &folder);
}

#[test]
fn a_topic_crawl_keeps_its_names() {
    let folder = fixtures::folder();
    let flags = "--like site/news --scope site --compare-baseline --truth truth.tsv";
    crawl(&folder, Site::unchanged(), flags);
    assert_writes("topic", &folder);
}

#[test]
fn eval_keeps_its_names() {
    let folder = fixtures::folder();
    folder.run("eval corpus.csv --out out");
    assert_writes("eval", &folder);
}

#[test]
fn the_commands_on_a_corpus_keep_their_names() {
    let folder = fixtures::folder();
    folder.write("out/predict.csv", folder.run("predict corpus.csv --explain").stdout);
    folder.write("out/fields.jsonl", folder.run("fields corpus.csv").stdout);
    folder.run("split corpus.csv --out out/split.csv");
    folder.run("split corpus.csv --folds 3 --out out/folds.csv");
    folder.run("features out/split.csv --out out/features.arff");
    folder.run("rank corpus.csv --out out/rank");
    folder.run("cluster site --out out/cluster");
    assert_writes("corpus-commands", &folder);
}

/// As `CREATE TEMP TABLE incoming` declares them: each name with its PostgreSQL type.
fn columns_of_load_sql() -> Vec<(String, String)> {
    let script = fixtures::read("load.sql");
    let list = script.split_once("incoming (").unwrap().1.split_once(')').unwrap().0;
    let column = |definition: &str| {
        let mut words = definition.split_whitespace().map(String::from);
        (words.next().unwrap(), words.next().unwrap())
    };
    list.split(',').map(column).collect()
}

fn exported(file: &str) -> Folder {
    let folder = fixtures::folder();
    crawl(&folder, Site::unchanged(), "");
    folder.run(&format!("export out --out {file}"));
    folder
}

#[test]
fn the_exported_csv_has_the_released_header_and_fits_load_sql() {
    let folder = exported("listings.csv");
    let (text, columns) = (folder.read("listings.csv"), columns_of_load_sql());
    assert_eq!(text.lines().next(), fixtures::read("export.csv").lines().next());

    // `HEADER match` wants the same names in the same order.
    let mut table = csv::Reader::from_reader(text.as_bytes());
    assert!(table.headers().unwrap().iter().eq(columns.iter().map(|(name, _)| name)));
    let rows = Vec::from_iter(table.records().map(Result::unwrap));
    assert_eq!(rows.len(), fixtures::read("truth.tsv").lines().count());
    for (cell, (name, kind)) in rows.iter().flat_map(|row| row.iter().zip(&columns)) {
        let fits = match kind.as_str() {
            "real" | "numeric" => cell.parse::<f64>().is_ok(),
            "integer" => cell.parse::<i32>().is_ok(),
            "jsonb" => serde_json::from_str::<Value>(cell).is_ok(),
            "timestamptz" => {
                cell.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00T00:00:00.000Z"
            }
            other => other == "text",
        };
        assert!(fits, "{cell:?} does not fit {name} {kind}");
    }
}

#[test]
fn the_exported_sqlite_table_keeps_its_columns_and_types() {
    let folder = exported("listings.sqlite");
    fixtures::copy("export.sqlite", &folder, "released.sqlite");
    let sql = "SELECT concat_ws(' ', name, type, pk) FROM pragma_table_info('entities')";
    let [now, released] = ["listings.sqlite", "released.sqlite"]
        .map(|file| Names::from_iter(crate::formats::query(&folder, file, sql)));
    assert!(released.contains("gone_at TEXT 0"));
    assert_eq!(Vec::from_iter(released.difference(&now)), [""; 0]);
}

#[test]
fn the_exported_parquet_file_keeps_its_columns() {
    let bytes = fs::read(exported("listings.parquet").path("listings.parquet")).unwrap();
    assert!(bytes.ends_with(b"PAR1"));
    for (name, _) in columns_of_load_sql() {
        // The footer is Thrift: a name in the schema follows its field's tag and its length.
        let field = [&[0x18, name.len() as u8], name.as_bytes()].concat();
        assert!(bytes.windows(field.len()).any(|window| window == field), "{name}");
    }
}
