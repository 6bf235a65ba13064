//! `--render`, in a real Chromium.

use std::ops::Range;

use super::*;

const PER_PAGE: usize = 2;
const LAST_PAGE: usize = 4;
const FLATS: Range<usize> = 0..PER_PAGE * LAST_PAGE;
const CONTACT: &str = "<input type=email name=email><textarea name=message></textarea>";

fn cards(page: usize) -> String {
    let card = |flat| format!("<p><a href='/flat/{flat}'>Flat {flat}</a>");
    FLATS.skip((page - 1) * PER_PAGE).take(PER_PAGE).map(card).collect()
}

/// The number after `marker` in a request's target or body.
fn number_after(hit: &Hit, marker: &str) -> Option<usize> {
    let text = format!("{} {}", hit.target, hit.body);
    text.split_once(marker)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The first page of a list, then `rest`. Its script has `load(page)`, which gives a page's cards.
fn list(rest: &str) -> String {
    format!(
        "<title>Flats</title><div id=flats>{}</div><script>let page = 1; const load = (n) => \
         fetch('/cards?page=' + n).then((response) => response.text())</script>{rest}",
        cards(1)
    )
}

fn agency(home: impl Fn(&Hit) -> String + Send + Sync + 'static) -> Mock {
    site(&[], move |hit| match hit.target.split('?').next()? {
        "/" => Some(Reply::html(home(hit))),
        "/cards" => Some(Reply::html(cards(number_after(hit, "page=")?))),
        _ => None,
    })
}

#[track_caller]
fn assert_every_flat_once(mock: &Mock) {
    let flats: Vec<_> =
        mock.pages().into_iter().filter(|page| page.starts_with("/flat/")).collect();
    assert_eq!(flats, FLATS.map(|flat| format!("/flat/{flat}")).collect::<Vec<_>>());
}

/// Crawls an agency with this home page, unless Chromium is missing.
fn render(home: impl Fn(&Hit) -> String + Send + Sync + 'static) -> Option<Mock> {
    has("chromium").then(|| {
        let mock = agency(home);
        crawl(&mock, "--render");
        assert_every_flat_once(&mock);
        mock
    })
}

#[test]
fn a_script_pager_gives_every_generated_advert_once() {
    if !has("chromium") {
        return;
    }
    let folder = Folder::new();
    folder.run(&format!("generate corpus --out made --sites 1 --pages {}", 2 * FLATS.len()));
    let mut manifest = csv::Reader::from_path(folder.path("made/manifest.csv")).unwrap();
    let rows = manifest.deserialize::<std::collections::HashMap<String, String>>().flatten();
    let adverts = rows.filter(|row| row["label"] == "1");
    let adverts: Vec<_> =
        adverts.map(|row| folder.read(&format!("made/{}", row["path"]))).collect();
    let home = list(
        "<div class=carousel><button onclick=\"fetch('/slide')\">Next</button></div>\
         <a href=# onclick='load(++page).then((html) => flats.innerHTML = html)'>Próxima »</a>",
    );
    let mock =
        Mock::start(move |hit| match (number_after(hit, "page="), number_after(hit, "/flat/")) {
            _ if hit.target == "/" => Reply::html(home.clone()),
            (Some(page), _) => Reply::html(cards(page)),
            (_, Some(flat)) if hit.target == format!("/flat/{flat}") => {
                Reply::html(adverts[flat].clone())
            }
            _ => Reply::status(404),
        });
    let found = |folder: &Folder| -> Vec<_> {
        let entities = lines(folder, "out/entities.jsonl");
        entities.iter().map(|line| line["url"].as_str().unwrap().replace(&mock.url, "")).collect()
    };
    let every: Vec<_> = FLATS.map(|flat| format!("/flat/{flat}")).collect();
    assert_eq!(found(&crawl(&mock, "--render")), every);
    assert_eq!(mock.pages().iter().filter(|page| *page == "/").count(), 1);
    assert_eq!(mock.count("/slide"), 0);
    let plain = crawl(&mock, "--detector page");
    assert_eq!(found(&plain), every[..PER_PAGE]);
    assert!(plain.read("out/report.html").contains("--render"));
}

#[test]
fn postbacks_turn_pages_and_leave_the_contact_form_alone() {
    let Some(mock) = render(|hit| {
        let page = number_after(hit, "Page%24").unwrap_or(1);
        let link = |to, label: &str| {
            format!("<td><a href=\"javascript:__doPostBack('grid','Page${to}')\">{label}</a>")
        };
        let pager = match page {
            1 => format!("<td>1{}{}", link(2, "2"), link(3, "...")),
            2 => format!("{}<td>2{}", link(1, "1"), link(3, "...")),
            3 => format!("{}<td>3{}", link(2, "..."), link(4, "4")),
            _ => format!("{}{}<td>4", link(2, "..."), link(3, "3")),
        };
        format!(
            "<form method=post action='/'><input type=hidden name=__VIEWSTATE value=v>\
             <input type=hidden name=__EVENTARGUMENT>{}<table><tr>{pager}</table>\
             {CONTACT}<input type=submit name=send value=Next></form><script>\
             function __doPostBack(target, argument) {{ const form = document.forms[0];\
             form.__EVENTARGUMENT.value = argument; form.submit() }}</script>",
            cards(page)
        )
    }) else {
        return;
    };
    assert!(mock.hits().iter().all(|hit| !hit.body.contains("send=")));
}

#[test]
fn load_more_is_pressed_until_it_goes() {
    render(|_| {
        let unfolders = "<p class=card><button>Ver mais</button></p>".repeat(12);
        list(&format!(
            "{unfolders}<button onclick='setTimeout(async () => {{ flats.innerHTML += await load(++page);\
             this.hidden = page == {LAST_PAGE} }}, 300)'>Carregar mais</button>"
        ))
    });
}

#[test]
fn endless_scroll_is_scrolled() {
    render(|_| {
        list(
            "<div id=end></div><script>new IntersectionObserver(async ([seen]) => {\
             if (seen.isIntersecting) flats.innerHTML += await (await fetch('/cards?page=' + ++page)).text()\
             }).observe(end)</script>",
        )
    });
}

#[test]
fn an_empty_shell_is_filled_and_script_navigation_becomes_links() {
    render(|hit| {
        let page = number_after(hit, "at=").unwrap_or(1);
        let next = format!("<button onclick=\"go({})\">Next</button>", LAST_PAGE.min(page + 1));
        format!(
            "<div id=app></div>{next}<script>alert('Welcome'); const go = (n) => location.search = 'at=' + n;\
             fetch('/cards', {{method: 'POST', body: 'page={page}'}}).then((response) => response.text())\
             .then((html) => app.innerHTML = html)</script>"
        )
    });
}

#[test]
fn the_browser_keeps_the_crawls_manners() {
    if !has("chromium") {
        return;
    }
    let other = Mock::start(|_| Reply::status(404));
    let away = other.url.clone();
    let home = format!(
        "<div id=app></div><img src=/photo.jpg><iframe src={away}/frame></iframe>\
         <link rel=prefetch href={away}/early><script src=/private/code.js></script>\
         <form method=post action=/send>{CONTACT}<button>Next</button></form><script>\
         document.forms[0].submit(); document.forms[0].requestSubmit();\
         fetch('/send', {{method: 'POST', body: JSON.stringify({{email: 'a@b.test'}})}});\
         fetch('/erase', {{method: 'DELETE'}}); fetch('{away}/track', {{method: 'POST'}});\
         navigator.sendBeacon('/beacon'); new WebSocket('{}/socket');\
         document.cookie = 'theme=dark';\
         Promise.all([1, 2, 3, 4].map((n) => fetch('/cards?page=' + n).then((r) => r.text())))\
         .then((pages) => {{ app.innerHTML = pages.join(''); location.href = '{away}/landing' }})</script>",
        away.replace("http", "ws")
    );
    let mock = site(&[], move |hit| match number_after(hit, "page=") {
        Some(2) if hit.repeats == 0 => Some(Reply::status(503)),
        Some(page) => Some(Reply::html(cards(page))),
        None if hit.target == "/" => Some(Reply::html(home.clone()).with("Set-Cookie", "visit=7")),
        None => {
            (hit.target == "/robots.txt").then(|| Reply::text("User-agent: *\nDisallow: /private"))
        }
    });
    crawl(&mock, "--render --delay 0.1 --no-sitemaps");
    assert_every_flat_once(&mock);
    let hits = mock.hits();
    assert_eq!(2 + mock.count("/cards") + FLATS.len(), hits.len(), "{:?}", mock.pages());
    assert!(other.hits().is_empty(), "{:?}", other.pages());
    assert!(hits.iter().all(|hit| hit.method == "GET"));
    assert!(gaps(&hits).iter().all(|&gap| gap >= 0.1));
    assert!(hits.iter().all(|hit| hit.header("user-agent").unwrap().starts_with("garimpo/")));
    assert_eq!(hits[2].header("cookie"), Some("visit=7; theme=dark"));
}

#[test]
fn the_budget_bounds_a_list_that_never_ends() {
    if !has("chromium") {
        return;
    }
    let mock = agency(|_| {
        list(
            "<button onclick='load(++page).then(() => flats.innerHTML += `<a href=/flat/x${page}>x</a>`)'>\
             Load more</button>",
        )
    });
    crawl(&mock, "--render --max-pages 6");
    assert!(mock.count("/cards") >= 2 && mock.pages().len() <= 6, "{:?}", mock.pages());
}

#[test]
fn chromium_is_needed_at_once_but_started_only_for_a_page_that_needs_it() {
    let (mock, folder) = (site(&["/ash"], |_| None), Folder::new());
    let run = || {
        let mut command = folder.command(&command_line(&mock.url, "--render"));
        command.env("PATH", folder.path("bin")).output().unwrap()
    };
    let refusal = run();
    assert_eq!(refusal.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("install `chromium`"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        folder.write("bin/chromium", "#!/bin/sh\n: > started\n");
        std::fs::set_permissions(folder.path("bin/chromium"), PermissionsExt::from_mode(0o755))
            .unwrap();
        assert!(run().status.success());
        assert_eq!(mock.pages(), ["/", "/ash"]);
        assert!(!folder.path("started").exists());
    }
}

#[test]
fn each_hash_route_is_a_page() {
    let application = "<div id=app></div><script>app.innerHTML = location.hash ? \
        `<h1>Flat ${location.hash}</h1>` : '<a href=\"#/flat/1\">One</a> <a href=\"#!/flat/2\">Two</a> <a href=#top>Top</a>'</script>";
    if !has("chromium") {
        return;
    }
    let (mock, folder) = (agency(move |_| application.into()), Folder::new());
    folder.run(&format!("crawl {}/ --render --strategy bfs --delay 0 --out out", mock.url));
    let pages = crate::crawl::lines(&folder, "out/pages.jsonl");
    let urls = Vec::from_iter(
        pages.iter().map(|page| page["url"].as_str().unwrap().replace(&mock.url, "")),
    );
    assert_eq!(urls, ["/", "/#/flat/1", "/#!/flat/2"]);
}

#[test]
fn links_in_a_closed_shadow_tree_are_found() {
    let all = String::from_iter((1..=LAST_PAGE).map(cards)).replace("href='", "href='\" + \"");
    let script = format!(
        "<flat-list></flat-list><script>customElements.define('flat-list', class extends HTMLElement {{ \
         connectedCallback() {{ this.attachShadow({{mode: 'closed'}}).innerHTML = \"{all}\" }} }})</script>"
    );
    render(move |_| script.clone()).inspect(assert_every_flat_once);
}

#[test]
fn a_page_caught_loading_gets_a_second_try() {
    if !has("chromium") {
        return;
    }
    let home = "<p id=flats>Loading…</p><script>fetch('/all').then((answer) => answer.ok && answer.text()).then((html) => { if (html) flats.innerHTML = html })</script>";
    let mock = site(&[], move |hit| match &*hit.target {
        "/" => Some(Reply::html(home)),
        "/all" if hit.repeats == 0 => Some(Reply::status(404)),
        "/all" => Some(Reply::html(String::from_iter((1..=LAST_PAGE).map(cards)))),
        _ => None,
    });
    Folder::new().run(&format!("crawl {}/ --render --strategy bfs --delay 0 --out out", mock.url));
    assert_every_flat_once(&mock);
}

#[test]
fn a_load_more_request_may_carry_the_themes_own_wording() {
    render(|_| {
        list(&format!(
            "<button onclick=\"fetch('/cards', {{method: 'POST', body: 'not_found_message=None&\
             page=' + ++page + '&comments_per_page=50'}}).then((answer) => answer.text()).then((html) => {{\
             flats.innerHTML += html; this.hidden = page == {LAST_PAGE} }})\">Load more</button>"
        ))
    });
}

#[test]
fn a_latin_1_page_keeps_the_encoding_of_its_queries() {
    if !has("chromium") {
        return;
    }
    let page = b"<div id=app></div><script>app.innerHTML = '<a href=\"/find?city=S\xe3o\">One</a>'</script>";
    let mock = site(&[], |hit| {
        (hit.target == "/").then(|| Reply::new(200, "text/html; charset=iso-8859-1", *page))
    });
    crawl(&mock, "--render");
    assert_eq!(mock.pages(), ["/", "/find?city=S%E3o"]);
}

#[cfg(unix)]
#[test]
fn a_chromium_that_cannot_start_or_is_too_old_ends_the_crawl_with_its_reason() {
    use std::os::unix::fs::PermissionsExt;

    let (mock, folder) =
        (agency(|_| "<div id=app></div><script>app.innerHTML = 1</script>".into()), Folder::new());
    let old =
        r#"head -c1 <&3; printf '{"id":1,"result":{"product":"Chrome/119.0"}}\0' >&4; cat <&3"#;
    for (script, words) in
        [("echo libnss3.so is missing >&2; exit 127", "libnss3.so"), (old, "version 120")]
    {
        folder.write("mine", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(folder.path("mine"), PermissionsExt::from_mode(0o755)).unwrap();
        let said =
            folder.run_expecting(1, &command_line(&mock.url, "--render --chromium mine")).stderr;
        assert!(said.contains(words) && said.contains("--chromium"), "{said}");
    }
    folder.refuses(&command_line(&mock.url, "--render --chromium none"), &["no such program"]);
}
