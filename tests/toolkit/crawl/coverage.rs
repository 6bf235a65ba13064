//! `coverage`, `doubts`, and ending by the evidence.

use super::agency::{Agency, framed};
use super::*;

const FLATS: usize = 24;

/// Expects this doubt in the summary, the terminal and the report, and gives `--check`'s exit code.
#[track_caller]
fn assert_doubt(
    kind: &str,
    remedy: &str,
    fault: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static,
) -> i32 {
    let site = Mock::start(move |hit| {
        fault(hit).unwrap_or_else(|| Agency::new(FLATS, 0).answer(&hit.target))
    });
    let folder = Folder::new();
    let output = folder.command(&command(&site, "--check")).output().unwrap();
    let summary = summary(&folder);
    let doubt = summary["doubts"].as_array().unwrap().iter().find(|doubt| doubt["kind"] == kind);
    let doubt = doubt.unwrap_or_else(|| panic!("no {kind} in {}", summary["doubts"]));
    assert!(
        doubt["message"].as_str().unwrap().contains(remedy)
            && doubt["url"].as_str().unwrap().starts_with(&site.url),
        "{doubt}"
    );
    assert_ne!(summary["coverage"], "complete");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains(remedy)
            && folder.read("out/report.html").contains(remedy)
    );
    output.status.code().unwrap()
}

fn is_late_flat(hit: &Hit) -> bool {
    hit.target.starts_with("/imovel/") && *hit.target >= *"/imovel/7012"
}

fn first_cards(rest: &str) -> Reply {
    Reply::html(framed("Imóveis", &(Agency::new(FLATS, 0).cards(0..6) + rest)))
}

#[test]
fn a_site_read_to_its_end_is_complete() {
    let (site, folder) =
        (Mock::start(|hit| Agency::new(FLATS, 3).answer(&hit.target)), Folder::new());
    assert!(folder.run(&command(&site, "--check")).stderr.contains("coverage: complete"));
    assert_eq!(
        (summary(&folder)["doubts"].take(), summary(&folder)["estimated_missing_range"].take()),
        (serde_json::json!([]), serde_json::json!([0, 0]))
    );
    assert!(
        folder
            .read("out/sites.csv")
            .lines()
            .zip([",coverage", ",complete"])
            .all(|(line, end)| line.ends_with(end))
    );
}

#[test]
fn refusals_and_failures_are_doubts_that_fail_the_check() {
    assert_eq!(
        assert_doubt("blocked", "--delay", |hit| is_late_flat(hit).then(|| Reply::status(403))),
        1
    );
    assert_eq!(
        assert_doubt("failures", "--refresh", |hit| is_late_flat(hit).then(|| Reply::status(501))),
        1
    );
    let challenge = "<title>Just a moment...</title><p>Checking your browser";
    for status in [200, 403] {
        assert_eq!(
            assert_doubt("challenge", "--user-agent", move |hit| is_late_flat(hit)
                .then(|| Reply::new(status, "text/html", challenge))),
            1
        );
    }
    assert_eq!(
        assert_doubt("parked", "new address", |_| Some(Reply::html(
            "<h1>This domain is for sale</h1>"
        ))),
        1
    );
    assert_eq!(
        assert_doubt("no_entities", "--examples", |hit| Some(Reply::page(
            &hit.target,
            &["/about"]
        ))),
        1
    );
}

#[test]
fn what_was_not_reached_is_a_doubt() {
    let robots = |text: &'static str| {
        move |hit: &Hit| (hit.target == "/robots.txt").then(|| Reply::text(text))
    };
    assert_doubt("robots", "owner", robots("User-agent: *\nDisallow: /imovel/701"));
    assert_doubt("robots", "owner", robots("User-agent: *\nDisallow: /*?pagina"));
    assert_doubt("sitemap", "--seeds", |hit| {
        (hit.target == "/sitemap.xml").then(|| Reply::status(501))
    });
    let list =
        |rest: &'static str| move |hit: &Hit| (hit.target == "/imoveis").then(|| first_cards(rest));
    assert_doubt("stated_total", "240", list("<p>240 imóveis encontrados"));
    assert_doubt("scripts", "--render", list("<button class=load-more>Carregar mais</button>"));
    assert_doubt(
        "form",
        "browser",
        list(
            "<form method=post action=/busca><select name=tipo><option>Casa</select><button>Buscar</button></form>",
        ),
    );
    assert_doubt("dead_links", "--header", |hit| is_late_flat(hit).then(|| Reply::redirect("/")));
}

#[test]
fn a_selection_on_the_start_page_vouches_for_nothing() {
    assert_doubt("no_witness", "fullest list", |hit| match &*hit.target {
        "/" => Some(first_cards("")),
        "/imoveis" => Some(Reply::status(404)),
        _ => None,
    });
}

#[test]
fn a_limit_is_no_failure_and_the_range_holds_what_is_missing() {
    let (_, folder) =
        crawl("--max-pages 8 --check", |hit| match Agency::new(60, 0).html(&hit.target) {
            Some(html) => {
                Reply::html(html.replace("<div class=cards>", "<p>60 imóveis</p><div class=cards>"))
            }
            None => Reply::status(404),
        });
    let summary = summary(&folder);
    let missing = 60 - summary["entities"].as_u64().unwrap();
    assert_eq!(
        (&summary["coverage"], &summary["estimated_missing"]),
        (&"partial".into(), &missing.into())
    );
    let range = |end: usize| summary["estimated_missing_range"][end].as_u64().unwrap();
    assert!((range(0)..=range(1)).contains(&missing));
}

/// Four filters, in the path or in the query, make 624 views of one stock.
fn with_filters(joint: &'static str) -> impl Fn(&Hit) -> Reply {
    move |hit| {
        let agency = Agency::new(FLATS, 0);
        let Some(rest) =
            hit.target.strip_prefix("/imoveis").filter(|rest| !rest.contains("pagina"))
        else {
            return agency.answer(&hit.target);
        };
        let chosen = BTreeSet::from_iter(
            rest.split(['/', '?', '&']).filter(|part| !part.is_empty()).map(String::from),
        );
        let is_open = |option: &String| chosen.iter().all(|other| other[..1] != option[..1]);
        let options = ["a", "b", "c", "d"]
            .into_iter()
            .flat_map(|name| (1..5).map(move |value| format!("{name}={value}")));
        let link = |option: String| {
            let parts =
                Vec::from_iter(chosen.iter().cloned().chain([option]).collect::<BTreeSet<_>>());
            format!(
                "<li><a href='/imoveis{}{}'>Filtro</a>",
                if joint == "/" { "/" } else { "?" },
                parts.join(joint)
            )
        };
        let menu = String::from_iter(options.filter(is_open).map(link));
        let lot = rest.bytes().map(usize::from).sum::<usize>();
        let cards =
            agency.cards((0..FLATS).filter(|flat| rest.is_empty() || (flat + lot) % 3 == 0));
        let words = String::from_iter(rest.bytes().map(|byte| char::from(b'a' + byte % 26)));
        Reply::html(framed(
            "Imóveis",
            &format!(
                "<ul>{menu}</ul><p>{}</p>{cards}",
                format!("Seleção {words} da semana. ").repeat(6)
            ),
        ))
    }
}

#[test]
fn filters_that_repeat_the_stock_are_left_unless_the_crawl_is_exhaustive() {
    for joint in ["/", "&"] {
        let (site, folder) = crawl("", with_filters(joint));
        assert_entities(&folder, Agency::new(FLATS, 0).targets());
        assert!(site.pages().len() < 100, "{}", site.pages().len());
        assert_eq!(summary(&folder)["coverage"], "complete");
        let first = site.pages().len();
        folder.run(&command(&site, "--refresh"));
        assert!(site.pages().len() - first < 100);
        folder.run(&command(&site, "--exhaustive"));
        assert!(site.pages().len() - first > 600, "{}", site.pages().len());
    }
}

#[test]
fn look_alikes_in_the_table_are_a_doubt() {
    let folder = Folder::new();
    folder.run("generate sites --out sites --sites 1 --listings 30");
    let site = folder.serve("sites/site-001");
    folder.run(&format!("crawl {} --delay 0 --out out", site.url));
    let found = summary(&folder);
    assert!(found["entities"].as_u64() > Some(40), "the model now tells this site's posts apart");
    assert_eq!(found["coverage"], "unknown");
    assert!(found["doubts"].as_array().unwrap().iter().any(|doubt| doubt["kind"] == "mixed"));
}
