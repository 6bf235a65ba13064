use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use super::*;

fn pointing_to(target: &str) -> String {
    format!("<html><p>The way to {target} is here.<a href='{target}'>go</a></html>")
}

#[test]
fn sloppy_responses_are_read_as_browsers_read_them() {
    let links = ["/packed", "/untyped", "/folded", "/overstated", "/unfinished", "/wide", "/latin"];
    let mock = site(&links, |hit| {
        let page = pointing_to(&format!("/found{}", hit.target));
        let ok = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/html";
        Some(match hit.target.as_str() {
            "/packed" => {
                let packed = [gzip(page.as_bytes()), b"\n<!-- cached -->".to_vec()].concat();
                Reply::html(packed).with("Content-Encoding", "GZIP")
            }
            "/untyped" => raw(format!("HTTP/1.0 200\n\n{page}")),
            "/folded" => {
                raw(format!("{ok};\r\n charset=utf-8\r\nno colon\r\nA b : c\r\n\r\n{page}"))
            }
            "/overstated" => raw(format!("{ok}\r\nContent-Length: 999\r\n\r\n{page}")),
            "/unfinished" => raw(format!(
                "{ok}\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{page}\r\n",
                page.len()
            )),
            "/wide" => {
                let marked = format!("\u{feff}{page}");
                Reply::html(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
            }
            "/latin" => Reply::new(
                200,
                "text/html",
                b"<meta charset=latin1><a href='/found/s\xe3o?b=s\xe3o'>x</a>",
            ),
            _ => return None,
        })
    });
    // The pages are so alike that the guards would take them for copies.
    crawl(&mock, "--no-guards");
    let mut expected = links.map(|link| format!("/found{link}"));
    expected[6] = "/found/s%C3%A3o?b=s%E3o".into();
    assert_eq!(mock.pages()[1 + links.len()..], expected);
}

#[test]
fn a_refresh_header_is_a_link() {
    let moved = || Reply::html("<p>Moved").with("Refresh", "0; URL='/new?a=1&copy=2'");
    let mock = site(&["/old"], move |hit| (hit.target == "/old").then(moved));
    crawl(&mock, "");
    assert_eq!(mock.pages(), ["/", "/old", "/new?a=1&copy=2"]);
}

#[test]
fn a_page_cut_short_is_asked_for_again() {
    let mock = site(&["/ash"], |hit| match (hit.target.as_str(), hit.repeats) {
        ("/ash", 0) => Some(raw("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<html><p>The way")),
        ("/ash", _) => Some(Reply::html(pointing_to("/found"))),
        _ => None,
    });
    crawl(&mock, "");
    assert_eq!(mock.pages(), ["/", "/ash", "/ash", "/found"]);
}

/// Sends `piece` again and again, until the crawler hangs up.
fn endless(content_type: &'static str, piece: Vec<u8>, pause: Duration) -> Reply {
    Reply::Raw(Box::new(move |socket| {
        let _ = write!(socket, "HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n\r\n");
        while socket.write_all(&piece).is_ok() {
            sleep(pause);
        }
    }))
}

#[test]
fn bodies_past_the_limit_and_files_that_are_no_pages_are_dropped() {
    let bomb = gzip(&gzip(&vec![b' '; 1 << 20]).repeat(1000));
    let mock = site(&["/bomb", "/flood", "/promise", "/film", "/download", "/ash"], move |hit| {
        Some(match hit.target.as_str() {
            "/bomb" => Reply::html(bomb.clone()).with("Content-Encoding", "gzip, gzip"),
            "/flood" => endless("text/html", vec![b' '; 4096], Duration::ZERO),
            "/promise" => raw("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n"),
            "/film" => endless("video/mp4", vec![b' '; 4096], Duration::ZERO),
            "/download" => endless("application/octet-stream", vec![0; 4096], Duration::ZERO),
            _ => return None,
        })
    });
    let folder = crawl(&mock, "--max-body 500000");
    for target in ["/bomb", "/flood", "/promise"] {
        assert_eq!(problems(&folder, target), ["body_too_large"], "{target}");
    }
    for target in ["/film", "/download"] {
        assert_eq!(problems(&folder, target), ["not_html"], "{target}");
    }
    assert_eq!(problems(&folder, "/ash"), [""]);
}

#[test]
fn silence_and_a_trickle_both_time_out_and_are_tried_twice() {
    let mock = site(&["/silent", "/trickle", "/ash"], |hit| match hit.target.as_str() {
        "/silent" => Some(Reply::Raw(Box::new(|socket| drop(socket.read(&mut [0]))))),
        "/trickle" => Some(endless("text/html", vec![b' '], Duration::from_millis(50))),
        _ => None,
    });
    let folder = crawl(&mock, "--timeout 0.7");
    assert_eq!([problems(&folder, "/silent"), problems(&folder, "/trickle")], [["timeout"; 2]; 2]);
    assert_eq!(problems(&folder, "/ash").last().unwrap(), "");
}

#[test]
fn a_proxy_given_by_flag_carries_every_request() {
    let origin = site(&[], |_| None);
    let proxy = Mock::start(|hit| Reply::page(&hit.target, &["/ash"]));
    crawl(
        &origin,
        &format!("--no-sitemaps --proxy {}", proxy.url.replace("http://", "me:secret@")),
    );
    let targets: Vec<_> = proxy.hits().into_iter().map(|hit| hit.target).collect();
    assert_eq!(targets, ["/robots.txt", "/", "/ash"].map(|path| format!("{}{path}", origin.url)));
    assert_eq!(proxy.hits()[0].header("proxy-authorization"), Some("Basic bWU6c2VjcmV0"));
    assert!(origin.hits().is_empty());
}

#[test]
fn the_environments_proxy_carries_names_but_never_loopback() {
    let local = site(&[], |_| None);
    let proxy = Mock::start(|hit| Reply::page(&hit.target, &["/"]));
    let folder = Folder::new();
    let mut command =
        folder.command(&command_line(&format!("{} http://agency.test", local.url), ""));
    assert!(command.env_clear().env("http_proxy", &proxy.url).output().unwrap().status.success());
    assert_eq!(local.pages(), ["/"]);
    assert_eq!(proxy.count("http://agency.test/"), proxy.hits().len());
    assert!(proxy.pages().contains(&"http://agency.test/".to_owned()));
}

#[test]
fn https_needs_a_certificate_that_is_trusted() {
    if !has("openssl") {
        return;
    }
    let folder = Folder::new();
    let openssl = |line: &str| {
        let mut command = Command::new("openssl");
        command.args(line.split(' ')).current_dir(folder.path(""));
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut making = openssl(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
         -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    );
    assert!(making.wait().unwrap().success());
    folder.write("home.html", pointing_to("/flat.html"));
    folder.write("flat.html", "<p>A flat by the harbour");
    let mut server = openssl("s_server -accept 127.0.0.1:0 -key key.pem -cert cert.pem -WWW");
    let mut said = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = said.find(|line| line.starts_with("ACCEPT")).unwrap();
    let start = address.replace("ACCEPT 127.0.0.1", "https://localhost") + "/home.html";
    let line = command_line(&start, "");
    let stranger = Folder::new().command(&line).output().unwrap();
    let friend = folder.command(&line).env("SSL_CERT_FILE", "cert.pem").output().unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!([stranger.status.code(), friend.status.code()], [Some(1), Some(0)]);
    assert!(String::from_utf8_lossy(&stranger.stderr).contains("certificate"));
    assert_eq!(problems(&folder, "/flat.html"), [""]);
}

/// Serves two pages over TLS with no length, and closes each connection without close_notify.
const ABRUPT_SERVER: &str = "import socket, ssl, sys
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain('cert.pem', 'key.pem')
if sys.argv[1:]:
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(sys.argv[1])
listener = socket.create_server(('127.0.0.1', 0))
print(listener.getsockname()[1], flush=True)
while True:
    try:
        with context.wrap_socket(listener.accept()[0], server_side=True) as client:
            client.recv(9999)
            client.sendall(b'HTTP/1.0 200 OK\\r\\nContent-Type: text/html\\r\\n\\r\\n<a href=/flat>A flat</a>')
    except OSError:
        pass";

#[test]
fn tls_without_close_notify_is_read_and_a_failed_handshake_has_its_remedy() {
    if !(has("openssl") && has("python3")) {
        return;
    }
    let folder = Folder::new();
    let making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    for rest in [
        "-keyout root.key -out root.pem -subj /CN=root",
        "-keyout middle.key -out middle.pem -subj /CN=middle -CA root.pem -CAkey root.key",
        "-keyout key.pem -out cert.pem -subj /CN=localhost -CA middle.pem -CAkey middle.key \
         -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    ] {
        let mut openssl = Command::new("openssl");
        let made = openssl
            .args(making.split(' ').chain(rest.split(' ')))
            .current_dir(folder.path(""))
            .output();
        assert!(made.unwrap().status.success());
    }
    for (at, (ciphers, roots, said)) in [
        (None, "middle.pem", "coverage"),
        (None, "root.pem", "intermediate certificate"),
        (Some("ECDHE-ECDSA-AES128-SHA"), "middle.pem", "no cipher"),
    ]
    .into_iter()
    .enumerate()
    {
        let mut python = Command::new("python3");
        python.args(["-c", ABRUPT_SERVER]).args(ciphers).current_dir(folder.path(""));
        let mut server = python.stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let line = format!("crawl https://localhost:{port}/ --delay 0 --no-sitemaps --out out{at}");
        let done = folder.command(&line).env("SSL_CERT_FILE", roots).output().unwrap();
        server.kill().unwrap();
        server.wait().unwrap();
        let message = String::from_utf8_lossy(&done.stderr);
        assert!(message.contains(said) && done.status.success() == (at == 0), "{message}");
    }
    assert_eq!(lines(&folder, "out0/pages.jsonl").len(), 2);
}

#[test]
fn a_page_refused_for_its_size_is_named_in_the_terminal() {
    let mock =
        site(&["/big"], |hit| (hit.target == "/big").then(|| Reply::html("<p>".repeat(900))));
    let said = Folder::new().run(&command_line(&mock.url, "--max-body 2000")).stderr;
    assert!(said.contains("refused 1 page as too large") && said.contains("--max-body"), "{said}");
}
