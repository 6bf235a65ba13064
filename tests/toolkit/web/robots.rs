use super::*;

const LINKS: &[&str] = &["/open", "/private/ledger"];
const RULES: &str = "User-agent: *\nDisallow: /private/\n";

fn with_robots(robots: impl Fn(&Hit) -> Reply + Send + Sync + 'static) -> Mock {
    site(LINKS, move |hit| hit.target.starts_with("/robots").then(|| robots(hit)))
}

#[test]
fn the_group_is_chosen_by_the_user_agent_that_is_sent() {
    let file = "User-agent: *\nDisallow: /\n\nUser-agent: Garimpo\nDisallow: /private/\n\n\
                User-agent: survey\nDisallow: /open";
    for (flags, agent, pages) in [
        ("", "garimpo/", ["/", "/open"]),
        ("--user-agent Survey/2.0", "Survey/2.0", ["/", "/private/ledger"]),
    ] {
        let mock = with_robots(move |_| Reply::text(file));
        crawl(&mock, flags);
        assert_eq!(mock.pages(), pages);
        assert_eq!(mock.count("/robots.txt"), 1);
        assert!(mock.hits().iter().all(|hit| hit.header("user-agent").unwrap().starts_with(agent)));
    }
}

#[test]
fn rules_are_found_behind_redirects_and_brief_errors() {
    let elsewhere = Mock::start(|hit| match hit.target.len() {
        ..6 => Reply::redirect(&format!("{}x", hit.target)),
        _ => Reply::text(gzip(RULES.as_bytes())).with("Content-Encoding", "gzip"),
    });
    let moved = format!("{}/x", elsewhere.url);
    let mock = with_robots(move |hit| match hit.repeats {
        0 => Reply::status(503),
        1 => raw(""),
        _ => Reply::redirect(&moved),
    });
    crawl(&mock, "");
    assert_eq!(mock.pages(), ["/", "/open"]);
}

#[test]
fn a_file_that_is_not_there_allows_everything() {
    let endless: fn(&Hit) -> Reply = |_| Reply::redirect("/robots.txt");
    for robots in [endless, |_| Reply::status(403), |_| Reply::new(404, "text/plain", RULES)] {
        let mock = with_robots(robots);
        crawl(&mock, "");
        assert_eq!(mock.pages(), ["/", "/open", "/private/ledger"]);
    }
}

#[test]
fn a_file_that_cannot_be_reached_allows_nothing() {
    let cut_short: fn(&Hit) -> Reply = |_| raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser");
    for robots in
        [cut_short, |_| Reply::status(500), |_| Reply::status(429).with("Retry-After", "0")]
    {
        let mock = with_robots(robots);
        let message = Folder::new().run_expecting(1, &command_line(&mock.url, "")).stderr;
        assert!(message.contains("robots.txt could not be read"), "{message}");
        assert_eq!(mock.count("/robots.txt"), mock.hits().len());
    }
}

#[test]
fn the_first_500_kib_of_an_endless_file_are_obeyed() {
    let mock = with_robots(|_| {
        Reply::Raw(Box::new(|socket| {
            let filler = "# filler\n".repeat(500 * 1024 / 9 - 10);
            let _ = socket.write_all(format!("HTTP/1.1 200 OK\r\n\r\n{filler}{RULES}").as_bytes());
            while socket.write_all(filler.as_bytes()).is_ok() {}
        }))
    });
    crawl(&mock, "");
    assert_eq!(mock.pages(), ["/", "/open"]);
}

#[test]
fn a_redirect_does_not_lead_past_the_rules() {
    let mock = site(&["/go"], |hit| match hit.target.as_str() {
        "/robots.txt" => Some(Reply::text(RULES)),
        "/go" => Some(Reply::redirect("/%70rivate/ledger")),
        _ => None,
    });
    crawl(&mock, "");
    assert_eq!(mock.pages(), ["/", "/go"]);
}

#[test]
fn crawl_delay_spaces_every_request_whatever_the_concurrency() {
    let mock = with_robots(|_| Reply::text("User-agent: *\nCrawl-delay: 0.2"));
    crawl(&mock, "--concurrency 4");
    let gaps = gaps(&mock.hits());
    assert!(gaps.len() >= 3 && gaps.iter().all(|&gap| gap >= 0.15), "{gaps:?}");
}
