use std::time::Duration;

use super::rows;
use crate::mock::{Mock, Reply};
use crate::support::Folder;
use crate::train::{advert, index};

const MANIFEST: &str = "out/manifest.csv";

#[test]
fn downloads_are_polite_and_resume() {
    let server = Mock::start(|hit| match hit.target.as_str() {
        "/robots.txt" => Reply::text("User-agent: *\nDisallow: /private"),
        "/late" if hit.repeats == 0 => Reply::status(404),
        "/moved" => Reply::redirect("/new"),
        "/sold" => Reply::redirect("/"),
        target => Reply::html(format!("<p>{target}")),
    });
    let folder = Folder::new();
    let list = ["late", "moved", "private", "sold"].map(|path| format!("{}/{path}\n", server.url));
    folder.write("positive.txt", list.concat());

    let warnings = folder.run("corpus import positive.txt --out out --delay 0.05").stderr;
    for part in ["/late: answered with status 404", "robots.txt", "/sold: now redirects to a home"]
    {
        assert!(warnings.contains(part), "no {part:?} in {warnings}");
    }
    assert_eq!(server.pages(), ["/late", "/moved", "/new", "/sold", "/"]);
    let hits = server.hits();
    assert!(hits[1..].windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_millis(45)));

    folder.run("corpus import positive.txt --out out --delay 0");
    assert_eq!(server.pages()[5..], ["/late", "/sold", "/"]);
    let pages =
        rows(&folder, MANIFEST, "path").into_iter().map(|p| folder.read(&format!("out/{p}")));
    assert_eq!(pages.collect::<Vec<_>>(), ["<p>/late", "<p>/new"]);
}

#[test]
fn a_source_is_where_a_page_is_kept_and_never_its_url() {
    let server = Mock::start(|hit| match hit.target.as_str() {
        "/1" => Reply::text("<!-- saved from url=(0015)http://a.test/x --><p>one"),
        "/2" | "/3" => Reply::text("<p>no trace"),
        _ => Reply::status(404),
    });
    let (folder, at) = (Folder::new(), &server.url);
    let list = format!(
        "source,url,site,fold,label,credit\n{at}/1,,a.test,0,1,x\n{at}/2,,b.test,1,0,y\n\
         {at}/3,http://c.test/3,,1,0,z\n"
    );
    folder.write("list.csv", list);
    folder.run("corpus import list.csv --out out --delay 0");
    let expected =
        ["http://a.test/x a.test 0 1 x", "- b.test 1 0 y", "http://c.test/3 c.test 1 0 z"];
    assert_eq!(rows(&folder, MANIFEST, "url site fold label credit"), expected);
}

#[test]
fn nothing_is_written_if_nothing_can_be_downloaded() {
    let (server, folder) = (Mock::start(|_| Reply::status(404)), Folder::new());
    folder.write("negative.txt", format!("{}/a", server.url));
    folder.run_expecting(1, "corpus import negative.txt --out out --delay 0");
    assert!(!folder.path(MANIFEST).exists());
    let requests = server.hits().len();
    folder.run("corpus import negative.txt --out out --urls-only");
    assert_eq!(
        (server.hits().len(), rows(&folder, MANIFEST, "label")),
        (requests, vec!["0".into()])
    );
}

#[test]
fn a_crawl_gives_its_pages_with_the_anchors_that_it_followed() {
    let server = Mock::start(|hit| match hit.target.as_str() {
        "/" => Reply::html(index(1)),
        "/flat/11" => Reply::html(advert(1)),
        _ => Reply::status(404),
    });
    let folder = Folder::new();
    folder.run(&format!("crawl {}/ --strategy bfs --delay 0 --out crawl", server.url));
    assert!(folder.run("corpus import crawl --out out").stderr.contains("model-labelled"));
    let expected = ["Home 0 model-labelled", "Flat 1 1 model-labelled"];
    assert_eq!(rows(&folder, MANIFEST, "anchor label label_source"), expected);

    folder.write("truth.tsv", "/\thome\n");
    folder.run("corpus import crawl --truth truth.tsv --out out");
    assert_eq!(rows(&folder, MANIFEST, "label label_source"), ["1 truth", "0 truth"]);
}

#[test]
fn a_page_whose_digest_is_not_the_listed_one_is_left_out() {
    use sha2::Digest;
    let server = Mock::start(|hit| match (hit.target.as_str(), hit.repeats) {
        ("/2", 0) => Reply::text("<p>altered"),
        _ => Reply::text("<p>as listed"),
    });
    let (folder, at) = (Folder::new(), &server.url);
    let digest = garimpo_base::hex(&sha2::Sha256::digest("<p>as listed"));
    folder.write(
        "list.csv",
        format!("source,site,label,SHA-256\n{at}/1,a,1,{digest}\n{at}/2,b,0,{digest}"),
    );
    let import = "corpus import list.csv --out out --delay 0";
    assert!(folder.run(import).stderr.contains("/2: is not the listed page"));
    let kept = rows(&folder, MANIFEST, "path");
    assert_eq!(kept.len(), 1);

    folder.write(&format!("out/{}", kept[0]), "<p>damaged");
    folder.run(import);
    assert_eq!(server.pages(), ["/1", "/2", "/1", "/2"]);
}
