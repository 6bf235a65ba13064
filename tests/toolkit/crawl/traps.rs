//! Every strategy leaves each kind of trap, and loses nothing by it.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::agency::{Agency, PER_PAGE, framed};
use super::*;

/// Crawls an agency with a trap behind `entrance`, which may cost at most `allowance` requests.
fn leaves(entrance: &'static str, allowance: usize, trap: fn(&str) -> String) {
    let (agency, prefix) = (Agency::new(8, 2), &entrance[..5]);
    for strategy in STRATEGIES {
        let (site, folder) = crawl(&format!("--strategy {strategy} --max-pages 400"), move |hit| {
            match &*hit.target {
                "/" => Reply::html(framed("Início", &format!("<a href='{entrance}'>Veja</a>"))),
                inside if inside.starts_with(prefix) => Reply::html(framed("Sol", &trap(inside))),
                other => agency.answer(other),
            }
        });
        assert_entities(&folder, agency.targets());
        assert!(
            (1..=allowance).contains(&site.count(prefix)),
            "{strategy}: {} requests",
            site.count(prefix)
        );
    }
}

fn links(hrefs: impl IntoIterator<Item = String>) -> String {
    hrefs.into_iter().map(|href| format!("<p><a href='{href}'>ver</a>")).collect()
}

#[test]
fn a_calendar_with_a_page_for_each_day() {
    leaves("/agenda/2030/6", 90, |target| {
        let numbers: Vec<i32> = target.split('/').filter_map(|part| part.parse().ok()).collect();
        let month = numbers[0] * 12 + numbers[1];
        let months =
            [month - 1, month + 1].map(|month| format!("/agenda/{}/{}", month / 12, month % 12));
        let days = (1..=28).map(|day| format!("/agenda/{}/{}/{day}", numbers[0], numbers[1]));
        format!("<h1>Nada em {numbers:?}</h1>{}{}", links(months), links(days))
    });
}

#[test]
fn a_soft_404_that_echoes_its_url() {
    leaves("/ajuda/", 40, |target| {
        format!(
            "<h1>{target} não existe</h1>{}",
            links(["a1/", "termos/", "mapa/", "fale/"].map(String::from))
        )
    });
}

#[test]
fn filters_that_combine_without_end() {
    leaves("/busca?x=1", 80, |target| {
        let filters = (0..12)
            .filter(|n| !target.contains(&format!("f{n}=")))
            .map(|n| format!("{target}&f{n}=sim"));
        Agency::new(8, 0).cards((0..8).filter(|flat| (flat + target.len()) % 3 > 0))
            + &links(filters)
    });
}

#[test]
fn a_query_that_grows() {
    leaves("/entrar?volta=a", 30, |target| {
        links([format!("/entrar?volta={}", target.replace(['?', '='], "-"))])
    });
}

#[test]
fn a_pager_that_never_ends() {
    leaves("/lista?pagina=1", 30, |target| {
        let page: usize = target["/lista?pagina=".len()..].parse().unwrap();
        format!("{}<a href='?pagina={}'>Próxima</a>", Agency::new(8, 0).cards(0..4), page + 1)
    });
}

#[test]
fn ids_that_change_on_every_visit() {
    let hrefs = regex::Regex::new("href='?(/[^'> ]*)'?").unwrap();
    let stamps = regex::Regex::new("[?&]visita=[0-9]+|^/s[0-9]+x7k[0-9]+q9z").unwrap();
    let in_query = |href: &str, id: usize| {
        format!("{href}{}visita={id}", if href.contains('?') { '&' } else { '?' })
    };
    let in_path = |href: &str, id: usize| format!("/s{id}x7k{id}q9z{href}");
    for (stamp, strategy) in
        [(in_query as fn(&str, usize) -> String, "bfs"), (in_query, "adaptive"), (in_path, "bfs")]
    {
        let (agency, visits) = (Agency::new(18, 4), AtomicUsize::new(10));
        let (hrefs, stamps) = (hrefs.clone(), stamps.clone());
        let (site, folder) = crawl(&format!("--strategy {strategy} --max-pages 400"), move |hit| {
            let Some(html) = agency.html(&stamps.replace(&hit.target, "")) else {
                return Reply::status(404);
            };
            let id = visits.fetch_add(1, Ordering::Relaxed);
            Reply::html(
                hrefs
                    .replace_all(&html, |href: &regex::Captures| {
                        format!("href='{}'", stamp(&href[1], id))
                    })
                    .into_owned(),
            )
        });
        assert_eq!(lines(&folder, "out/entities.jsonl").len(), 18, "{strategy}");
        assert!(site.pages().len() <= 2 * 28, "{strategy}: {:?}", site.pages());
    }
}

#[test]
fn a_parameter_that_is_idle_on_one_script_is_still_followed_on_another() {
    let agency = Agency { address: |flat| format!("/ver.php?id={flat}"), ..Agency::new(12, 0) };
    let (site, folder) = crawl("--strategy bfs", move |hit| match &*hit.target {
        "/" => {
            Reply::html(framed("Início", &links((0..40).map(|id| format!("/fale.php?id={id}")))))
        }
        form if form.starts_with("/fale.php") => {
            Reply::html(framed("Fale", "<h1>Fale conosco</h1>"))
        }
        other => agency.answer(other),
    });
    assert_entities(&folder, agency.targets());
    assert!(site.count("/fale.php") < 40, "{}", site.count("/fale.php"));
}

#[test]
fn a_real_pager_of_500_pages_is_no_trap() {
    for strategy in ["adaptive", "bfs"] {
        let (site, _) = crawl(&format!("--strategy {strategy}"), |hit| {
            let page =
                hit.target.strip_prefix("/lista?page=").map(|page| page.parse::<usize>().unwrap());
            match page {
                _ if hit.target.starts_with("/item/") => Reply::page(&hit.target, &["/"]),
                Some(500) => Reply::html("<a href=/item/500>Item</a>"),
                page => {
                    let page = page.unwrap_or(0);
                    Reply::html(format!(
                        "<a href=/item/{page}>Item</a><a href='/lista?page={}'>Next</a>",
                        page + 1
                    ))
                }
            }
        });
        assert_eq!((site.count("/lista"), site.count("/item/")), (500, 501), "{strategy}");
    }
}

#[test]
fn a_pager_over_known_adverts_is_followed_to_the_new_one_at_its_end() {
    let agency = Agency::new(30 * PER_PAGE + 1, 0);
    let (_, folder) = crawl("--strategy bfs", move |hit| match &*hit.target {
        "/" => Reply::html(framed("Início", &agency.cards(0..agency.flats - 1))),
        other => agency.answer(other),
    });
    assert_entities(&folder, agency.targets());
}

#[test]
fn with_guards_off_a_trap_takes_the_whole_budget() {
    let nest = |_: &Hit| Reply::page("lost", &["contato/"]);
    assert_eq!(crawl("--no-guards --max-pages 40", nest).0.pages().len(), 40);
    let (site, folder) = crawl("--max-pages 40", nest);
    assert_eq!((site.pages().len(), summary(&folder)["stopped"].take()), (3, "exhausted".into()));
}
