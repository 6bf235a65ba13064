use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::Duration;

use super::*;

const PAGES: &[&str] = &["/ash", "/birch", "/cedar", "/elm", "/fir", "/oak", "/pine", "/yew"];

/// Seconds from each request for `target` to the next request of any kind.
fn pauses_after(mock: &Mock, target: &str) -> Vec<f64> {
    let hits = mock.hits();
    let pauses = hits.iter().zip(gaps(&hits)).filter(|(hit, _)| hit.target == target);
    pauses.map(|(_, gap)| gap).collect()
}

#[test]
fn the_delay_comes_between_all_requests() {
    let mock = site(&["/go"], |hit| (hit.target == "/go").then(|| Reply::redirect("/ash")));
    crawl(&mock, "--delay 0.2");
    assert_eq!(mock.pages(), ["/", "/go", "/ash"]);
    assert!(gaps(&mock.hits()).iter().all(|&gap| gap >= 0.2));
}

#[test]
fn retry_after_holds_the_whole_site_in_seconds_or_by_the_servers_clock() {
    for (status, retry_after) in [(429, "1"), (503, "Sun, 06 Nov 1994 08:49:38 GMT")] {
        let mock = site(&PAGES[..3], move |hit| {
            let busy = Reply::status(status).with("Date", "Sun, 06 Nov 1994 08:49:37 GMT");
            (hit.target == "/ash" && hit.repeats == 0)
                .then(|| busy.with("Retry-After", retry_after))
        });
        crawl(&mock, "");
        assert!(pauses_after(&mock, "/ash")[0] >= 1.0);
        assert_eq!(mock.count("/ash"), 2);
    }
}

#[test]
fn a_page_that_is_away_for_a_day_is_left_and_the_crawl_goes_on() {
    let away = || Reply::status(503).with("Retry-After", "86400");
    let mock = site(&PAGES[..2], move |hit| (hit.target == "/ash").then(away));
    crawl(&mock, "");
    assert_eq!(mock.pages(), ["/", "/ash", "/birch"]);
}

#[test]
fn the_pause_grows_while_a_server_fails() {
    let mock = site(&["/ash"], |hit| {
        (hit.target == "/ash" && hit.repeats < 2).then(|| Reply::status(503))
    });
    let folder = crawl(&mock, "--no-sitemaps");
    let pauses = pauses_after(&mock, "/ash");
    assert!(pauses[0] >= 0.25 && pauses[1] >= 0.32, "{pauses:?}");
    assert_eq!(problems(&folder, "/ash").last().unwrap(), "");
}

#[test]
fn a_server_that_slows_down_is_given_a_rest() {
    let mock = site(&PAGES[..2], |hit| {
        sleep(Duration::from_secs(if hit.target == "/ash" { 2 } else { 0 }));
        None
    });
    crawl(&mock, "--no-sitemaps");
    assert!(pauses_after(&mock, "/ash")[0] >= 2.2);
}

#[test]
fn requests_in_flight_are_capped_for_each_site_and_overall() {
    for (sites, flags, expected) in [
        (1, "--concurrency 3", 3),
        (3, "--concurrency 4 --max-in-flight 2", 2),
        (1, "--concurrency 3 --max-per-address 1", 3),
    ] {
        let counts = Arc::new((AtomicUsize::new(0), AtomicUsize::new(0)));
        let start = |_| {
            let counts = counts.clone();
            site(PAGES, move |_| {
                let (now, most) = &*counts;
                most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
                sleep(Duration::from_millis(150 / sites));
                now.fetch_sub(1, SeqCst);
                None
            })
        };
        let mocks: Vec<_> = (0..sites).map(start).collect();
        let starts: Vec<_> = mocks.iter().map(|mock| mock.url.as_str()).collect();
        Folder::new().run(&command_line(&starts.join(" "), flags));
        assert_eq!(counts.1.load(SeqCst), expected, "{flags}");
    }
}

#[test]
fn cookies_and_extra_headers_go_to_their_own_site_only() {
    let other = Mock::start(|_| Reply::text(""));
    let moved = format!("{}/robots.txt", other.url);
    let mock = site(&["/shop/ash", "/birch"], move |hit| match hit.target.as_str() {
        "/robots.txt" => Some(Reply::redirect(&moved)),
        "/" => {
            let home = Reply::page("/", &["/shop/ash", "/birch"]);
            Some(
                home.with("Set-Cookie", "cart=1; Path=/shop")
                    .with("Set-Cookie", "old=1; Max-Age=0"),
            )
        }
        _ => None,
    });
    crawl(&mock, "--header X-Key:abc --header Cookie:lang=pt");
    let cookies = |target: &str| {
        let hit = mock.hits().into_iter().find(|hit| hit.target == target).unwrap();
        hit.header("cookie").unwrap().to_owned()
    };
    assert_eq!([cookies("/shop/ash"), cookies("/birch")], ["lang=pt; cart=1", "lang=pt"]);
    assert!(mock.hits().iter().all(|hit| hit.header("x-key") == Some("abc")));
    let stranger = &other.hits()[0];
    assert_eq!([stranger.header("x-key"), stranger.header("cookie")], [None, None]);
}

#[test]
fn cookies_never_outgrow_what_servers_accept() {
    let mock = site(PAGES, |hit| {
        let cookie = format!("seen{}={}", &hit.target[1..], "x".repeat(2000));
        let page = Reply::page(&hit.target, &["/"]).with("Set-Cookie", &cookie);
        PAGES.contains(&hit.target.as_str()).then_some(page)
    });
    crawl(&mock, "");
    let longest = mock.hits().iter().filter_map(|hit| hit.header("cookie").map(str::len)).max();
    assert!((6000..8000).contains(&longest.unwrap()));
}

#[test]
fn bad_settings_are_refused_before_any_request() {
    let (mock, folder) = (site(&[], |_| None), Folder::new());
    for (flags, words) in [
        ("--header X-Key", "Name: value"),
        ("--header X(Key:1", "not a header name"),
        ("--header User-Agent:me", "--user-agent"),
        ("--proxy socks5://127.0.0.1:1", "socks5"),
        ("--proxy http://[", "http://host:port"),
        ("--timeout 0", "--timeout"),
    ] {
        folder.refuses(&command_line(&mock.url, flags), &[words]);
    }
    assert!(mock.hits().is_empty());
}
