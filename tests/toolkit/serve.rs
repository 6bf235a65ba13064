use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::{Folder, Served};

pub struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

fn address(server: &Served) -> &str {
    server.url.split('/').nth(2).unwrap()
}

/// Sends `target` as it is; an HTTP client would tidy it first.
fn send(server: &Served, method: &str, target: &str) -> Answer {
    let mut stream = TcpStream::connect(address(server)).unwrap();
    let request = format!("{method} {target} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

pub fn get(server: &Served, target: &str) -> Answer {
    send(server, "GET", target)
}

/// A saved site in which each file holds its own name.
fn saved_site(files: &[&str]) -> Folder {
    let folder = Folder::new();
    folder
        .write("site/site.json", "\u{feff}{\"name\": \"x\", \"start_path\": \"/index.html\"}\r\n");
    for file in ["index.html"].iter().chain(files) {
        folder.write(&format!("site/root/{file}"), file);
    }
    folder
}

#[test]
fn paths_resolve_as_on_a_static_server() {
    let folder = saved_site(&["a/index.html", "a.html", "b.html", "são josé.html"]);
    let server = folder.serve("site");
    assert_eq!(server.url, format!("http://127.0.0.1:{}/index.html", &address(&server)[10..]));
    for (target, file) in [
        ("/", "index.html"),
        ("/a/?page=2", "a/index.html"),
        ("//a///index.html", "a/index.html"),
        ("//a", "a/index.html"),
        ("/b", "b.html"),
        ("/s%C3%A3o%20jos%C3%A9", "são josé.html"),
    ] {
        let answer = get(&server, target);
        assert_eq!((answer.status, &*answer.body), (200, file), "{target}");
    }
    for (target, location) in [("/a", "/a/"), ("/%61?x=1", "/%61/?x=1")] {
        let answer = get(&server, target);
        assert_eq!((answer.status, answer.header("location")), (301, Some(location)));
    }
    for target in ["/b/", "/b.html/", "/robots.txt", "/%00", "/%ff"] {
        assert_eq!(get(&server, target).status, 404, "{target}");
    }
}

#[test]
fn content_types_follow_extensions() {
    let types = [
        ("plain", "text/html"),
        ("page.php", "text/html"),
        ("flat-1.200-m2", "text/html"),
        ("a.JPG", "image/jpeg"),
        ("a.css", "text/css"),
        ("robots.txt", "text/plain"),
        ("a.bin", "application/octet-stream"),
    ];
    let folder = saved_site(&types.map(|(file, _)| file));
    let server = folder.serve("site");
    for (file, expected) in types {
        assert_eq!(get(&server, &format!("/{file}")).header("content-type"), Some(expected));
    }
    let head = send(&server, "HEAD", "/a.css");
    assert_eq!((head.header("content-length"), &*head.body), (Some("5"), ""));
    assert_eq!(send(&server, "POST", "/").status, 405);
}

#[test]
fn nothing_outside_the_folder_is_served() {
    let folder = saved_site(&["a/index.html"]);
    folder.write("site/outside.html", "private");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("site"), folder.path("site/root/link")).unwrap();
    let server = folder.serve("site");
    let absolute = format!("/{}", folder.path("site/outside.html").display());
    for target in ["/../outside", "/a/%2e%2e/..%2foutside.html", "/link/outside.html", &absolute] {
        assert_eq!(get(&server, target).status, 404, "{target}");
    }
}

#[test]
fn a_bare_folder_starts_at_its_index_or_its_first_page() {
    let folder = Folder::new();
    folder.write("pages/a.css", "");
    folder.write("pages/casa #1.html", "one");
    folder.write("pages/casa #2.html", "two");
    let server = folder.serve("pages");
    assert!(server.url.ends_with("/casa%20%231.html"), "{}", server.url);
    assert_eq!(get(&server, "/casa%20%231.html").body, "one");

    folder.write("pages/index.html", "home");
    let server = folder.serve("pages");
    assert_eq!(server.url, format!("http://{}/", address(&server)));
}

#[test]
fn a_folder_that_is_no_site_is_refused() {
    let folder = Folder::new();
    folder.refuses("serve nowhere", &["nowhere", "not a folder"]);
    folder.write("site/notes.txt", "");
    folder.refuses("serve site", &["neither site.json nor an HTML file"]);
    folder.write("site/site.json", "{\n\"start_path\": }");
    folder.refuses("serve site", &["site.json", "line 2"]);
    folder.write("site/site.json", r#"{"start_path": "/home.html"}"#);
    folder.refuses("serve site", &["root", "cannot be read"]);
    folder.write("site/root/index.html", "");
    folder.refuses("serve site", &["site.json", "/home.html"]);
}

#[test]
fn a_port_in_use_is_refused() {
    let folder = saved_site(&[]);
    let server = folder.serve("site");
    let port = address(&server).split_once(':').unwrap().1;
    folder.refuses(&format!("serve site --port {port}"), &[port, "choose another"]);
}
