use std::process::Command;

use polars::prelude::{AnyValue, DataType, ParquetReader, SerReader};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::Folder;

const HEADER: &str = "id,url,site,probability,title,price,currency,deal,area,area_unit,\
    bedrooms,address,reference,image,sku,availability,sources,first_seen,last_seen";

const HISTORY: &str =
    "SELECT concat_ws(' ', substr(seen_at, 9, 2), price, currency) FROM price_history";

fn entity(id: &str, site: &str, price: f64, day: u32) -> Value {
    let seen = format!("2026-03-{day:02}T08:00:00.000Z");
    json!({
        "id": id, "url": format!("http://{site}/{id}"), "site": site, "probability": 0.9,
        "title": "Sobrado, \"São João\"", "price": price, "currency": "BRL", "bedrooms": 3,
        "reference": "007", "sources": { "price": "text" }, "first_seen": seen, "last_seen": seen,
    })
}

fn crawl_of(folder: &Folder, entities: &[Value]) {
    folder.write(
        "crawl/entities.jsonl",
        String::from_iter(entities.iter().map(|e| format!("{e}\n"))),
    );
}

fn query(folder: &Folder, sql: &str) -> Vec<String> {
    let db = Connection::open(folder.path("t.sqlite")).unwrap();
    let mut statement = db.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn execute(folder: &Folder, sql: &str) {
    Connection::open(folder.path("t.sqlite")).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn csv_has_the_names_of_the_crawl_and_no_formulas() {
    let folder = Folder::new();
    let hostile =
        json!({ "id": "b", "title": "=HYPERLINK(1)", "address": "\n@x\u{0}", "sku": "-1" });
    crawl_of(&folder, &[entity("a", "a.test", 1400.5, 1), hostile]);
    folder.run("export crawl --out new/t.CSV");
    let expected = [
        HEADER,
        "a,http://a.test/a,a.test,0.9,\"Sobrado, \"\"São João\"\"\",1400.5,BRL,,,,3,,007,,,,\
         \"{\"\"price\"\":\"\"text\"\"}\",2026-03-01T08:00:00.000Z,2026-03-01T08:00:00.000Z",
        "b,,,,'=HYPERLINK(1),,,,,,,' @x ,,,'-1,,,,",
    ];
    assert_eq!(Vec::from_iter(folder.read("new/t.CSV").lines()), expected);
}

#[test]
fn parquet_keeps_its_types_even_with_no_rows() {
    let folder = Folder::new();
    for entities in [vec![], vec![entity("a", "a.test", 1400.5, 1)]] {
        crawl_of(&folder, &entities);
        folder.run("export crawl/entities.jsonl --out t.parquet");
        let file = std::fs::File::open(folder.path("t.parquet")).unwrap();
        let frame = ParquetReader::new(file).finish().unwrap();
        let names = Vec::from_iter(frame.columns().iter().map(|column| column.name().as_str()));
        assert!(names.join(",").starts_with(HEADER) && names.contains(&"brand"));
        assert_eq!(frame.height(), entities.len());
        let kinds = ["area", "bedrooms", "sku"].map(|name| frame.column(name).unwrap().dtype());
        assert_eq!(kinds, [&DataType::Float64, &DataType::Int64, &DataType::String]);
        if !entities.is_empty() {
            let cell = |name| frame.column(name).unwrap().get(0).unwrap();
            assert_eq!((cell("price"), cell("area")), (AnyValue::Float64(1400.5), AnyValue::Null));
            assert_eq!(cell("reference").get_str(), Some("007"));
        }
    }
}

#[test]
fn sqlite_is_updated_by_id_and_keeps_what_the_user_added() {
    let folder = Folder::new();
    let first = [("a", "a.test"), ("b", "a.test"), ("c", "c.test"), ("d", "d.test")];
    crawl_of(&folder, &first.map(|(id, site)| entity(id, site, 100.0, 1)));
    execute(
        &folder,
        "CREATE TABLE mine (x); INSERT INTO mine VALUES ('kept'); PRAGMA user_version = 7",
    );
    folder.run("export crawl --out t.sqlite");
    execute(&folder, "ALTER TABLE entities ADD note; UPDATE entities SET note = 'on ' || id");

    // Site c.test sold its only listing; d.test is no longer crawled.
    crawl_of(&folder, &[entity("a", "a.test", 90.0, 8), entity("e'); --", "a.test", 5.0, 8)]);
    folder.write("crawl/changes/0002.jsonl", r#"{"id":"c","change":"gone"}"#);
    assert!(folder.run("export crawl --out t.sqlite").stderr.contains("1 added, 2 marked as gone"));
    assert!(folder.run("export crawl --out t.sqlite").stderr.contains("0 added, 0 marked as gone"));
    let rows = "SELECT concat_ws(' ', id, price, substr(first_seen, 9, 2), substr(last_seen, 9, 2),
                note, iif(gone_at IS NULL, NULL, 'gone')) FROM entities ORDER BY id";
    let expected = [
        "a 90.0 01 08 on a",
        "b 100.0 01 01 on b gone",
        "c 100.0 01 01 on c gone",
        "d 100.0 01 01 on d",
        "e'); -- 5.0 08 08",
    ];
    assert_eq!(query(&folder, rows), expected);
    assert_eq!(
        query(&folder, "SELECT x || user_version FROM mine, pragma_user_version"),
        ["kept7"]
    );

    crawl_of(&folder, &[entity("a", "a.test", 90.0, 15), entity("b", "a.test", 80.0, 15)]);
    folder.run("export crawl --out t.sqlite");
    assert_eq!(query(&folder, rows)[1], "b 80.0 01 15 on b");
}

#[test]
fn a_database_of_each_format_is_updated_and_a_newer_one_refused() {
    for stored in
        [include_str!("../fixtures/export-v1.sql"), include_str!("../fixtures/export-v2.sql")]
    {
        let folder = Folder::new();
        execute(&folder, stored);
        crawl_of(&folder, &[entity("a", "a.test", 90.0, 8)]);
        folder.run("export crawl --out t.sqlite");
        let row = "SELECT concat_ws(' ', price, first_seen) FROM entities";
        assert_eq!(query(&folder, row), ["90.0 2026-03-01T08:00:00.000Z"]);
        assert_eq!(query(&folder, HISTORY), ["01 100.0 BRL", "08 90.0 BRL"]);
        execute(&folder, "UPDATE garimpo_export SET version = 3");
        folder.refuses("export crawl --out t.sqlite", &["format 3", "upgrade"]);
    }
}

#[test]
fn the_price_history_has_the_visits_that_were_not_exported() {
    let folder = Folder::new();
    let mut now = entity("a", "a.test", 80.0, 22);
    now["first_seen"] = "2026-03-01T08:00:00.000Z".into();
    crawl_of(&folder, &[now]);
    for (visit, day, old, new) in [(2, 8, 100, 90), (3, 15, 90, 80)] {
        let (at, price) =
            (format!("2026-03-{day:02}T08:00:00.000Z"), json!({ "old": old, "new": new }));
        let change =
            json!({ "id": "a", "change": "changed", "fields": { "price": price }, "at": at });
        folder.write(&format!("crawl/changes/000{visit}.jsonl"), change.to_string());
    }
    for _ in 0..2 {
        folder.run("export crawl --out t.sqlite");
        assert_eq!(query(&folder, HISTORY), ["01 100.0 BRL", "08 90.0 BRL", "15 80.0 BRL"]);
    }
}

#[test]
fn chosen_columns_go_to_standard_output_and_no_folder_is_named_so() {
    let folder = Folder::new();
    crawl_of(&folder, &[entity("a", "a.test", 1.5, 1)]);
    assert_eq!(folder.run("export crawl --out - --columns Price,id").stdout, "price,id\n1.5,a\n");
    assert!(folder.run("export crawl --out - --columns all").stdout.contains(",latitude,"));
    folder.refuses("export crawl --out - --columns cost", &["`cost`", "price"]);
    folder.refuses("crawl http://127.0.0.1:1/ --out -", &["standard output"]);
    assert!(!folder.path("-").exists());
}

#[test]
fn pyarrow_and_pandas_filter_a_parquet_file_by_its_text() {
    let python = |script: &str| Command::new("python3").args(["-c", script]).output();
    if !python("import pandas, pyarrow").is_ok_and(|done| done.status.success()) {
        assert!(std::env::var_os("CI").is_none(), "pandas or pyarrow is missing");
        return eprintln!("skipped: pandas or pyarrow is missing");
    }
    let folder = Folder::new();
    crawl_of(&folder, &[entity("a", "a.test", 1.5, 1), entity("b", "b.test", 2.5, 1)]);
    folder.run("export crawl --out t.parquet");
    let script = format!(
        "import pandas, pyarrow.parquet as pq; path, only = {:?}, [('site', '==', 'b.test')]\n\
         print(pq.read_schema(path).field('id').type, pq.read_table(path, filters=only)['price'][0], \
         pandas.read_parquet(path, filters=only)['id'][0])",
        folder.path("t.parquet")
    );
    let done = python(&script).unwrap();
    assert_eq!(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()), "string 2.5 b\n");
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_is_named_as_the_cause_and_leaves_no_draft() {
    let folder = Folder::new();
    crawl_of(
        &folder,
        &Vec::from_iter((0..3_000).map(|n| entity(&n.to_string(), "a.test", 1.5, 1))),
    );
    // A limit on a file's size stands in for the disk.
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" export crawl --out out/t.parquet";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_toolkit")]).current_dir(folder.path(""));
    let said = String::from_utf8(shell.output().unwrap().stderr).unwrap();
    assert!(said.contains("File too large") && said.contains("free space"), "{said}");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 0);
}

#[test]
fn what_is_not_ours_is_left_as_it_was() {
    let folder = Folder::new();
    crawl_of(&folder, &[entity("a", "a.test", 1.0, 1)]);
    execute(&folder, "CREATE TABLE entities (x); INSERT INTO entities VALUES ('mine')");
    folder.refuses("export crawl --out t.sqlite", &["table `entities`", "rename"]);
    assert_eq!(query(&folder, "SELECT x FROM entities"), ["mine"]);
    folder.write("notes.db", "These are notes, and no database at all.");
    folder.refuses("export crawl --out notes.db", &["notes.db", "not a database"]);
    assert!(folder.read("notes.db").starts_with("These"));
}

#[test]
fn bad_input_names_its_line_and_leaves_the_last_export() {
    let folder = Folder::new();
    folder.refuses("export nowhere --out t.csv", &["nowhere", "entities.jsonl"]);
    folder.write("crawl/entities.jsonl", "\u{feff}{\"id\":\"a\"}\r\n\r\n");
    folder.refuses("export crawl --out t.xlsx", &["t.xlsx", ".parquet"]);
    folder.run("export crawl --out t.csv");
    let before = folder.read("t.csv");
    for (line, cause) in [
        (r#"{"id":"b","pri"#, "JSON"),
        (r#"{"id":"b","price":"1.400"}"#, "`price`"),
        (r#"{"id":"b","last_seen":"Monday"}"#, "`last_seen`"),
        (r#"{"url":"http://a.test/"}"#, "`id`"),
        (r#"{"id":"a"}"#, "line 1"),
    ] {
        folder.write("crawl/entities.jsonl", format!("{{\"id\":\"a\"}}\n{line}\n"));
        folder.refuses("export crawl --out t.csv", &["entities.jsonl, line 2", cause]);
    }
    assert_eq!(folder.read("t.csv"), before);
}
