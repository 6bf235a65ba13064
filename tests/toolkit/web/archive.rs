use super::*;

/// Has something of each kind that a replay must repeat.
fn varied_site() -> Mock {
    site(&["/go", "/flaky", "/packed", "/private/ledger", "/gone"], |hit| {
        Some(match hit.target.as_str() {
            "/robots.txt" => {
                Reply::text("User-agent: *\nDisallow: /private/\nSitemap: /map.xml.gz")
            }
            "/map.xml.gz" => {
                Reply::new(200, "application/gzip", gzip(b"<url><loc>/unlinked</loc></url>"))
            }
            "/go" => Reply::redirect("/im%C3%B3vel?a=1&b"),
            "/flaky" if hit.repeats == 0 => Reply::status(500),
            "/packed" => {
                Reply::html(gzip(b"<a href=/inner>in</a>")).with("Content-Encoding", "gzip")
            }
            "/gone" => Reply::status(404),
            _ => return None,
        })
    })
}

#[test]
fn a_crawl_is_replayed_from_its_warc_without_a_request() {
    let mock = varied_site();
    let folder = crawl(&mock, "--warc");
    let (pages, requests) = (folder.read("out/pages.jsonl"), mock.hits().len());
    assert!(["/unlinked", "/inner", "vel?a=1&b"].iter().all(|target| pages.contains(target)));
    let replay = "--strategy bfs --out again --delay 3600 --replay out/crawl.warc.gz";
    folder.run(&format!("crawl {} {replay}", mock.url));
    assert_eq!(folder.read("again/pages.jsonl"), pages);
    assert_eq!(mock.hits().len(), requests);
}

#[test]
fn warcio_accepts_every_record() {
    if !has("warcio") {
        return;
    }
    let mock = varied_site();
    let folder = crawl(&mock, "--warc");
    let mut warcio = Command::new("warcio");
    let checked =
        warcio.args(["check", "-v"]).arg(folder.path("out/crawl.warc.gz")).output().unwrap();
    let report = String::from_utf8(checked.stdout).unwrap();
    assert!(checked.status.success(), "{report}");
    assert_eq!(report.matches("digest pass").count(), mock.hits().len() + 1, "{report}");
}

#[test]
fn a_file_that_cannot_be_replayed_is_refused() {
    let (mock, folder) = (site(&[], |_| None), Folder::new());
    folder.write("notes.txt", "no archive");
    folder.write("cut.warc", "WARC/1.1\r\nContent-Length: 99\r\n\r\nshort");
    for (file, words) in [("notes.txt", "not a WARC"), ("cut.warc", "record 1"), ("none", "path")] {
        folder.refuses(&command_line(&mock.url, &format!("--replay {file}")), &[file, words]);
    }
}
