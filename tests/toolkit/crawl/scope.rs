//! Scope, redirects, sitemaps, and the limits on a page.

use super::*;

#[test]
fn patterns_and_a_path_narrow_the_crawl() {
    let answer = |hit: &Hit| match &*hit.target {
        "/ana/go" => Reply::redirect("/bia/1"),
        other => Reply::page(other, &["/ana/1", "/ana/print/1", "/ana/go", "/anabela", "/bia/2"]),
    };
    let visited = |start: &str, flags: &str| {
        let site = Mock::start(answer);
        Folder::new()
            .run(&format!("crawl {}{start} --delay 0 --strategy bfs --out out {flags}", site.url));
        site.pages()
    };
    assert_eq!(visited("/ana/", "--scope path --exclude print"), ["/ana/", "/ana/1", "/ana/go"]);
    assert_eq!(
        visited("/ana/go", "--include /bia/2 --include bela$"),
        ["/ana/go", "/bia/1", "/anabela", "/bia/2"]
    );
}

#[test]
fn neither_a_link_nor_a_redirect_leads_to_another_site() {
    let other = Mock::start(|_| Reply::status(404));
    let elsewhere = other.url.clone();
    let (_, folder) = crawl("", move |hit| match &*hit.target {
        "/partner" => Reply::redirect(&format!("{elsewhere}/landing")),
        _ => Reply::page("home", &["/partner", &format!("{elsewhere}/news")]),
    });
    assert!(other.hits().is_empty());
    assert_eq!(summary(&folder)["drops"]["off_site"], 2);
}

#[test]
fn redirects_are_followed_hop_by_hop_and_given_up_when_endless() {
    let (site, folder) = crawl("--strategy bfs", |hit| match &*hit.target {
        "/" => Reply::page("home", &["/old", "/ping", "/hop/0", "/stock"]),
        "/old" => Reply::redirect("/new/"),
        "/new/" => Reply::page("new", &["cottage"]),
        "/ping" => Reply::redirect("/pong"),
        "/pong" => Reply::redirect("/ping"),
        "/stock" if hit.header("cookie").is_none() => Reply::redirect("/gate"),
        "/gate" => Reply::redirect("/stock").with("Set-Cookie", "seen=yes; Path=/"),
        hop if hop.starts_with("/hop/") => Reply::redirect(&format!("{hop}0")),
        other => Reply::page(other, &["/"]),
    });
    let counts =
        ["/new/cottage", "/ping", "/pong", "/hop/", "/stock"].map(|prefix| site.count(prefix));
    assert_eq!(counts, [1, 1, 1, 11, 2]);
    assert_eq!(summary(&folder)["requests"], site.pages().len());
}

#[test]
fn sitemaps_feed_the_frontier_unless_turned_off() {
    let answer = |hit: &Hit| {
        let loc = |path| format!("<loc>http://{}{path}</loc>", hit.header("host").unwrap());
        match &*hit.target {
            "/sitemap.xml" => Reply::redirect("/sitemap-index.xml"),
            "/sitemap-index.xml" => Reply::text(format!(
                "<sitemapindex><sitemap>{}</sitemap><sitemap>{}</sitemap></sitemapindex>",
                loc("/sitemap-1.xml"),
                loc("/sitemap-index.xml")
            )),
            "/sitemap-1.xml" => {
                Reply::text(format!("<urlset><url>{}</url></urlset>", loc("/unlinked")))
            }
            other => Reply::page(other, &["/"]),
        }
    };
    let (site, folder) = crawl("", answer);
    assert_eq!(
        (site.pages(), site.count("/sitemap")),
        (vec!["/".to_owned(), "/unlinked".to_owned()], 3)
    );
    assert_eq!(targets(&folder, "out/pages.jsonl"), site.pages());
    assert_eq!(crawl("--no-sitemaps", answer).0.hits().len(), 2);
}

#[test]
fn a_page_past_a_limit_is_counted_and_the_crawl_goes_on() {
    let long = format!("/{}", "a".repeat(3_000));
    let (site, folder) = crawl("--strategy bfs", move |hit| match &*hit.target {
        "/" => Reply::page("home", &["/huge", "/links", &long, "/photo", "/last"]),
        "/huge" => Reply::html("<br>".repeat(500_001)),
        "/links" => Reply::html("<a href=/x></a>".repeat(50_001)),
        "/photo" => Reply::new(200, "image/png", "PNG"),
        other => Reply::page(other, &["/"]),
    });
    assert_eq!(site.pages(), ["/", "/huge", "/links", "/photo", "/last"]);
    let summary = summary(&folder);
    assert_eq!(
        summary["failures"],
        serde_json::json!({"not_html": 1, "too_large": 1, "too_many_links": 1})
    );
    assert_eq!(summary["drops"]["url_too_long"], 1);
}

#[test]
fn pages_that_browsers_read_are_read() {
    let (site, _folder) = crawl("--strategy bfs", |hit| match &*hit.target {
        "/" => Reply::html("<div>".repeat(3_500) + "<a href=/xhtml>On</a>"),
        "/xhtml" => {
            Reply::new(200, "application/xhtml+xml", "<script src='a.js'/><a href='/moved'>On</a>")
        }
        "/moved" => Reply::html("<meta http-equiv=refresh content='0 url=/last'>"),
        other => Reply::page(other, &["/"]),
    });
    assert_eq!(site.pages(), ["/", "/xhtml", "/moved", "/last"]);
}

#[test]
fn a_site_is_left_when_its_time_is_up() {
    let (site, folder) =
        (Mock::start(|hit| Reply::page(&hit.target, &["/a", "/b"])), Folder::new());
    folder.run(&format!("crawl {} --delay 600 --max-time 0.3 --out out", site.url));
    assert_eq!(summary(&folder)["stopped"], "max_time");
    assert_eq!(site.count("/a"), 0);
}
