use polars::prelude::{AnyValue, DataType, ParquetReader, SerReader};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::Folder;

const HEADER: &str = "id,url,site,probability,title,price,currency,deal,area,area_unit,\
    bedrooms,address,reference,image,sku,availability,sources,first_seen,last_seen";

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
        assert_eq!((&*names.join(","), frame.height()), (HEADER, entities.len()));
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
fn a_database_of_the_first_format_is_updated_and_a_newer_one_refused() {
    let folder = Folder::new();
    execute(&folder, include_str!("../fixtures/export-v1.sql"));
    crawl_of(&folder, &[entity("a", "a.test", 90.0, 8)]);
    folder.run("export crawl --out t.sqlite");
    let row = "SELECT concat_ws(' ', price, first_seen) FROM entities";
    assert_eq!(query(&folder, row), ["90.0 2026-03-01T08:00:00.000Z"]);
    execute(&folder, "UPDATE garimpo_export SET version = 2");
    folder.refuses("export crawl --out t.sqlite", &["format 2", "upgrade"]);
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
