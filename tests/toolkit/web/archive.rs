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

#[test]
fn another_tools_archive_is_replayed_and_imported() {
    let (mock, folder) = (site(&[], |_| None), Folder::new());
    let record = |kind: &str, target: &str, fields: &str, body: &str| {
        let block = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{body}");
        format!(
            "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{}{target}>\r\n{fields}Content-Length: {}\r\n\r\n{block}\r\n\r\n",
            mock.url,
            block.len()
        )
    };
    let digest = "WARC-Payload-Digest: sha1:AAAA\r\n";
    let home =
        ["/a|b?x={1}^", "/again", "/half"].map(|to| format!("<a href='{to}'>go</a>")).concat();
    let records = [
        record("response", "/", "", &home),
        record("revisit", "/again", digest, ""),
        record("response", "/a%7cb?x=%7B1%7D%5E", digest, "<p>A flat"),
        record("response", "/half", "WARC-Truncated: length\r\n", "<p>The start of"),
        record("response", "/last", "", &"<p>Words".repeat(99)),
    ];
    let packed = records.map(|record| gzip(record.as_bytes())).concat();
    folder.write("other.warc.gz", &packed[..packed.len() - 20]);
    let said = folder.run(&command_line(&mock.url, "--replay other.warc.gz --no-guards")).stderr;
    assert!(said.contains("warning: other.warc.gz: ends inside record 5"), "{said}");
    assert_eq!(["^", "/again"].map(|target| problems(&folder, target)), [[""]; 2]);
    assert_eq!(problems(&folder, "/half")[0], "broken_response");
    let said = folder.run("corpus import other.warc.gz --out corpus").stderr;
    assert!(said.contains("only its start"), "{said}");
    assert_eq!(folder.read("corpus/manifest.csv").lines().count(), 1 + 3);
    assert!(mock.hits().is_empty());
}
