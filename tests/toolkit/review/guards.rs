//! Whom the server answers.

use super::*;

#[test]
fn only_its_own_page_can_read_or_post() {
    let folder = Folder::new();
    folder.write("saved/a.html", "<p>A private page");
    folder.write("outside.html", "<p>Not under review");
    let review = Reviewing::start(&folder, "saved");
    let (host, port) = (&review.host, review.host.strip_prefix("127.0.0.1:").unwrap());
    let status = |request, headers: &str| {
        let body = r#"{"page": "a.html", "answer": "entity"}"#;
        review.send(request, &format!("{headers}\r\nContent-Type: application/json\r\n"), body).0
    };
    for headers in [
        format!("Host: rebound.test:{port}"),
        format!(
            "Host: 127.0.0.1.rebound.test:{port}\r\nOrigin: http://127.0.0.1.rebound.test:{port}"
        ),
        format!("Host: {host}\r\nOrigin: http://127.0.0.1:1"),
        format!("Host: {host}\r\nOrigin: null"),
        format!("Host: {host}\r\nSec-Fetch-Site: same-site\r\nSec-Fetch-Dest: iframe"),
    ] {
        for request in ["GET /", "GET /api/view", "GET /saved?page=a.html", "POST /api/label"] {
            assert_eq!(status(request, &headers), 403, "{request} with {headers}");
        }
    }
    let as_form = format!("Host: {host}\r\nContent-Type: text/plain\r\n");
    assert_eq!(review.send("POST /api/undo", &as_form, "{}").0, 415);
    assert_eq!(review.get("view", &[])["can_undo"], false);
    assert_eq!(status("GET /saved?page=../outside.html", &format!("Host: {host}")), 409);

    let by_link = format!("Host: {host}\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document");
    for headers in [format!("Host: {host}"), format!("Host: localhost:{port}"), by_link] {
        assert_eq!(status("GET /", &headers), 200, "{headers}");
    }
    assert_eq!(status("POST /api/label", &format!("Host: {host}\r\nOrigin: http://{host}")), 200);
    let (_, saved) = review.send("GET /saved?page=a.html", &format!("Host: {host}\r\n"), "");
    assert!(saved.contains("content-security-policy: sandbox") && saved.contains("A private page"));
    folder.refuses(&format!("review saved --port {port}"), &["cannot listen", port]);
}
