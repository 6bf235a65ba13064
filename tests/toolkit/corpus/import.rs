use std::io::Write;

use flate2::write::GzEncoder;

use super::rows;
use crate::support::Folder;
use crate::train::{advert, index};

const MANIFEST: &str = "out/manifest.csv";

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// A folder with a page of its own at each path.
fn tree(paths: &[&str]) -> Folder {
    let folder = Folder::new();
    paths.iter().for_each(|path| folder.write(path, format!("<html><p>{path}")));
    folder
}

#[test]
fn folders_give_labels_sites_and_sides_in_any_order() {
    for (paths, arguments, expected) in [
        (["in/Loja/neg/Início, já.html", "in/b.com/pos/1.html"], "in", ["loja 0 -", "b.com 1 -"]),
        (["in/data/0/a/1.htm", "in/data/1/b/1.htm"], "in", ["a 0 -", "b 1 -"]),
        (["in/1/Negativos/x", "in/2/positive_pages/x"], "in", ["1 0 -", "2 1 -"]),
        (["in/test/a/neg/1.html", "in/train/b/pos/1.html"], "in", ["a 0 test", "b 1 train"]),
        (["in/a/blog/1.html", "in/b/flats/1.html"], "in --positive flats", ["a 0 -", "b 1 -"]),
        (
            ["blog/a/1.html", "flats/a/1.html"],
            "blog flats --positive flats",
            ["(unknown) 0 -", "(unknown) 1 -"],
        ),
        (["neg/a.com/1.html", "pos/a.com/1.html"], "neg pos", ["a.com 0 -", "a.com 1 -"]),
        (["test/a/neg/1.html", "test/b/pos/1.html"], "test", ["a 0 -", "b 1 -"]),
        (
            ["test/a.com/neg/1", "train/b.com/pos/1"],
            "test train",
            ["a.com 0 test", "b.com 1 train"],
        ),
        (["in/a/neg1.html", "in/b/pos1.html"], "in", ["a 0 -", "b 1 -"]),
        (["in/a/1.html", "in/b/1.html"], "in --label 1", ["a 1 -", "b 1 -"]),
    ] {
        let folder = tree(&paths);
        folder.run(&format!("corpus import {arguments} --out out"));
        assert_eq!(rows(&folder, MANIFEST, "site label split"), expected, "{paths:?}");
        let stored = rows(&folder, MANIFEST, "path");
        assert_eq!(folder.read(&format!("out/{}", stored[1])), folder.read(paths[1]));
    }
}

#[test]
fn a_url_is_found_wherever_it_was_kept() {
    let folder =
        tree(&["in/negative/http%3A%2F%2Fa.test%2Fs%3Fq%3D1", "in/positive/2_files/frame.html"]);
    let canonical = "<link rel=canonical href=https://c.test/3>";
    folder.write(
        "in/positive/2.html",
        format!("<!-- saved from url=(0016)https://b.test/2 -->{canonical}"),
    );
    folder.write("in/positive/3.html.gz", gzipped(canonical));
    folder.write("in/positive/4.html", "<meta property=og:url content=https://d.test/4>");
    folder.write("in/positive/5.html", "<a href=https://www.e.test/x>x</a>".repeat(5));
    folder.write("in/positive/6.html", "<p>no trace");
    folder.write("in/positive/7.html", "");
    folder.write("in/positive/8.pdf", "%PDF");
    folder.write("in/stray.html", "<p>stray");
    let warnings = folder.run("corpus import in --out out").stderr;
    let expected = [
        "http://a.test/s?q=1 a.test 0",
        "https://b.test/2 b.test 1",
        "https://c.test/3 c.test 1",
        "https://d.test/4 d.test 1",
        "- e.test 1",
        "- (unknown) 1",
    ];
    assert_eq!(rows(&folder, MANIFEST, "url site label"), expected);
    for part in [
        "3 items",
        "7.html: is empty",
        "8.pdf: is not HTML",
        "stray.html: is in no",
        "no site for 1 page",
    ] {
        assert!(warnings.contains(part), "no {part:?} in {warnings}");
    }
}

#[test]
fn a_page_with_no_url_joins_the_site_of_its_folder() {
    let folder = tree(&["in/Loja/neg/1.html", "in/b/neg/1.html"]);
    folder.write("in/Loja/pos/1.html", "<link rel=canonical href=https://www.loja.test/1>");
    folder.run("corpus import in --out out");
    assert_eq!(rows(&folder, MANIFEST, "site"), ["loja.test", "loja.test", "b"]);
}

#[test]
fn imports_add_up_and_never_double() {
    let folder = tree(&["a.com/pos/1.html", "b.com/neg/1.html", "unsorted/1.html"]);
    for source in ["a.com", "b.com", "a.com"] {
        folder.run(&format!("corpus import {source} --out out"));
    }
    assert_eq!(rows(&folder, MANIFEST, "site label"), ["b.com 0", "a.com 1"]);
    folder.refuses("corpus import unsorted --out out", &["--label"]);
    folder.refuses("corpus import a.com --positive flats --out out", &["\"flats\""]);
    folder.refuses("corpus import out --out out", &["another --out"]);
    assert_eq!(rows(&folder, MANIFEST, "site").len(), 2);
}

#[test]
fn lists_of_urls_carry_their_labels_in_many_ways() {
    for (name, list, flags) in [
        (
            "a.csv",
            "Site;Página;Rótulo\r\nA.test;https://a.test/1,2;sim\r\n;https://a.test/3;não\r\n",
            "",
        ),
        ("a.txt", "https://a.test/1,2\t1\nhttps://a.test/3\t0\n", ""),
        ("a.csv", "\"https://a.test/1,2\",pos\nhttps://a.test/3,neg\n", ""),
        ("a.txt", "\u{feff}# positive\n# a.test\na.test/1,2\n\n# Negative\na.test/3\n", ""),
        ("a.txt", "a.test/1,2 flat\na.test/3 blog\n", "--positive flat"),
    ] {
        let folder = Folder::new();
        folder.write(name, list);
        folder.run(&format!("corpus import {name} --urls-only --out out {flags}"));
        let expected = ["- https://a.test/1,2 a.test 1", "- https://a.test/3 a.test 0"];
        assert_eq!(rows(&folder, MANIFEST, "path url site label"), expected, "{list}");
    }
    let folder = Folder::new();
    folder.write("urls.txt", "# a\na.test/1\n");
    folder.refuses("corpus import urls.txt --urls-only --out out", &["line 2", "--label"]);
}

fn warc_record(path: &str, status: u16, kind: &str, body: &str) -> String {
    let http = format!("HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\n\r\n{body}");
    format!(
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.test{path}\r\n\
         Content-Type: application/http; msgtype=response\r\nContent-Length: {}\r\n\r\n{http}\r\n\r\n",
        http.len()
    )
}

#[test]
fn a_warc_gives_its_html_pages_with_the_anchors_that_lead_to_them() {
    let folder = Folder::new();
    let records = [
        warc_record("/search", 200, "text/html", &index(1)),
        warc_record("/flat/12", 200, "text/html", &advert(1)),
        warc_record("/flat/12", 200, "text/html", "a later visit"),
        warc_record("/gone", 404, "text/html", "<p>gone"),
        warc_record("/a.css", 200, "text/css", "p {}"),
    ];
    folder.write("a.warc.gz", records.each_ref().map(|record| gzipped(record)).concat());
    folder.write("a.warc", records.concat());
    folder.write("truth.tsv", "/search\t1\n");
    let columns = "url anchor label label_source";

    assert_eq!(folder.run("corpus import a.warc.gz --truth truth.tsv --out out").stderr, "");
    let expected = ["http://a.test/search - 1 truth", "http://a.test/flat/12 Flat 2 0 truth"];
    assert_eq!(rows(&folder, MANIFEST, columns), expected);

    assert!(folder.run("corpus import a.warc --out out").stderr.contains("model-labelled"));
    assert_eq!(
        rows(&folder, MANIFEST, "label label_source"),
        ["0 model-labelled", "1 model-labelled"]
    );
}
