//! Columns that an example row teaches, to `fields` and to a crawl.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::*;
use crate::crawl::agency::{self, Agency};
use crate::crawl::lines;
use crate::mock::{Mock, Reply};

const FLATS: usize = 8;
const OWNERS: [&str; 4] = ["Ana Lima", "Bruno Reis", "Carla Dias", "Davi Melo"];

fn advert(flat: usize, design: usize) -> String {
    let (owner, fee) = (OWNERS[flat % 4], 1_200 + flat);
    let facts = match design {
        0 => format!("<dl><dt>Dono<dd>{owner}<dt>Taxa<dd>R$ 1.{:03},00</dl>", fee - 1_000),
        _ => format!(
            "<table class=new><tr><td>Encargos<td>{fee}<tr><td>Falar com<td>{owner}</table>"
        ),
    };
    agency::framed(&agency::title(flat), &agency::advert(flat).replace("<h2>", &(facts + "<h2>")))
}

fn owners(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["custom"]["Owner"].as_str().unwrap_or("-")).collect()
}

#[test]
fn one_row_teaches_saved_pages_however_it_is_typed_and_saved() {
    let folder = Folder::new();
    (0..4).for_each(|flat| folder.write(&format!("pages/{flat}.html"), advert(flat, 0)));
    for examples in [
        "path,Owner,List price\npages/0.html,Ana Lima,\"R$ 1.200,00\"\n",
        "\u{feff}My examples\r\n\r\nPATH;Owner;list_price\r\npages/0.html;ana  LIMA;1200\r\n",
    ] {
        folder.write("examples.csv", examples);
        folder.write("rows.jsonl", folder.run("fields pages --examples examples.csv").stdout);
        let rows = lines(&folder, "rows.jsonl");
        assert_eq!(owners(&rows), OWNERS);
        assert_eq!(
            (&rows[3]["list_price"], &rows[3]["sources"]["list_price"]),
            (&json!(1203.0), &json!("example"))
        );
    }
    folder.write("examples.csv", "path,Owner\n\npages/0.html,Nobody\n");
    folder.refuses("fields pages --examples examples.csv", &["line 3", "`Owner`", "Nobody"]);
}

#[test]
fn a_crawl_keeps_what_it_was_taught_through_refreshes_and_a_redesign() {
    let design = Arc::new(AtomicUsize::new(0));
    let now = design.clone();
    let site = Mock::start(move |hit| match hit.target.strip_prefix("/imovel/700") {
        Some(flat) => Reply::html(advert(flat.parse().unwrap(), now.load(SeqCst))),
        None => Agency::new(FLATS, 0).answer(&hit.target),
    });
    let (folder, crawl) = (Folder::new(), format!("crawl {}/ --delay 0 --out out", site.url));
    folder.run(&crawl);
    let requests = site.hits().len();
    folder.write("examples.csv", format!("url,Owner\n{}/imovel/7001,Bruno Reis\n", site.url));
    folder.run(&format!("{crawl} --examples examples.csv"));
    assert_eq!(site.hits().len(), requests);
    for next in [0, 1] {
        let mut rows = lines(&folder, "out/entities.jsonl");
        rows.sort_by_key(|row| row["url"].to_string());
        assert_eq!(owners(&rows), OWNERS.repeat(2));
        design.store(next, SeqCst);
        folder.run("crawl --refresh --check --out out");
        assert_eq!(folder.read("out/changes.jsonl"), "");
    }
    let table = folder.run("export out --out -").stdout;
    let ends = Vec::from_iter(table.lines().map(|line| line.rsplit(',').next().unwrap()));
    assert!(ends[0] == "Owner" && ends[1..].iter().all(|end| OWNERS.contains(end)), "{table}");
}

#[test]
fn a_column_that_a_site_leaves_empty_gets_a_word_on_teaching_it() {
    let site = Mock::start(|hit| Agency::new(FLATS, 0).answer(&hit.target));
    let said = Folder::new().run(&format!("crawl {}/ --delay 0 --out out", site.url)).stderr;
    assert!(said.contains("`image` on 8") && said.contains("--examples"), "{said}");
}
