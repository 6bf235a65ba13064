//! What counts as new, changed and gone.

use super::*;

fn notice(text: &str) -> Reply {
    Reply::html(agency::framed("Imobiliária Sol", &format!("<h1>{text}</h1><p>Veja outros.")))
}

#[test]
fn a_first_visit_is_all_new_and_an_unchanged_site_has_no_changes() {
    let (site, folder) = visited();
    assert_changes(&folder, &Vec::from_iter((0..FLATS).map(|flat| ("new", flat))));
    let before = entities(&folder);
    assert_eq!(before[&path(1)]["price"], 307_000.0);
    site.answer(|hit| {
        let banner =
            format!("<div class=banner>Feirão: a partir de R$ {}.000</div><nav>", hit.repeats);
        Some(Reply::html(advert(flat_of(hit)?).replace("<nav>", &banner)))
    });
    site.visit(&folder, "--check");
    assert_changes(&folder, &[]);
    for (target, now) in entities(&folder) {
        let then = &before[&target];
        assert_eq!((&now["id"], &now["first_seen"]), (&then["id"], &then["first_seen"]));
        assert!(now["last_seen"].as_str() > then["last_seen"].as_str());
    }
    assert_eq!(lines(&folder, "out/changes/0001.jsonl").len(), FLATS);
}

#[test]
fn each_way_of_ending_an_advert_is_gone_once() {
    let (site, folder) = visited();
    site.list((7..FLATS).chain([20]));
    site.answer(|hit| match flat_of(hit)? {
        1 => Some(Reply::status(410)),
        2 => Some(Reply::redirect("/")),
        3 => Some(Reply::redirect("/imoveis")),
        4 => Some(notice("Ops, nada por aqui")),
        5 => Some(Reply::html(advert(5).replace("</h1>", "</h1><p>Este imóvel foi vendido</p>"))),
        6 => Some(Reply::redirect(&path(20))),
        8 => Some(repriced(8)),
        _ => None,
    });
    site.visit(&folder, "");
    let gone = (0..7).map(|flat| ("gone", flat));
    assert_changes(
        &folder,
        &Vec::from_iter([("changed", 8)].into_iter().chain(gone).chain([("new", 20)])),
    );
    let found = lines(&folder, "out/changes.jsonl");
    let reasons = Vec::from_iter(found.iter().filter_map(|line| line["reason"].as_str()));
    assert_eq!(
        reasons,
        ["http_404", "http_410", "redirect", "redirect", "other_page", "ended", "redirect"]
    );
    let price = serde_json::json!({ "price": { "old": 356_000.0, "new": 299_000.0 } });
    assert_eq!(found[7]["fields"], price);
    assert_eq!(entities(&folder).len(), 6);
    assert!(folder.read("out/report.html").contains("price 356000 BRL → 299000 BRL"));

    // The ended adverts are linked again, and still answer as before.
    site.list((1..FLATS).chain([20]));
    site.visit(&folder, "");
    assert_changes(&folder, &[]);
}

#[test]
fn an_advert_that_nothing_links_to_is_asked_for_and_stays() {
    let (site, folder) = visited();
    site.list(2..FLATS);
    site.answer(|hit| Some(repriced(flat_of(hit).filter(|flat| *flat == 1)?)));
    site.visit(&folder, "");
    assert_changes(&folder, &[("changed", 1), ("gone", 0)]);
}

#[test]
fn an_id_survives_a_move_a_new_main_page_and_a_return() {
    let (site, folder) = visited();
    let before = entities(&folder);
    site.list(4..FLATS);
    site.answer(|hit| match hit.target.as_str() {
        "/imovel/7000" => Some(Reply::redirect("/imovel/moved")),
        "/imovel/moved" => Some(Reply::html(advert(0))),
        "/imovel/silently-moved" => Some(Reply::html(advert(1))),
        "/imovel/7002" | "/imovel/2" => {
            Some(Reply::html(advert(2) + "<link rel=canonical href=/imovel/2>"))
        }
        "/sobre" => Some(Reply::page("about", &["/imovel/silently-moved", "/imovel/2"])),
        _ => None,
    });
    site.visit(&folder, "");
    assert_changes(&folder, &[("gone", 3)]);
    let now = entities(&folder);
    for (flat, target) in
        ["/imovel/moved", "/imovel/silently-moved", "/imovel/2"].iter().enumerate()
    {
        assert_eq!(now[*target]["id"], before[&path(flat)]["id"], "{target}");
    }

    site.list(3..FLATS);
    site.visit(&folder, "");
    assert_changes(&folder, &[("new", 3)]);
    let (back, first) = (&entities(&folder)[&path(3)], &before[&path(3)]);
    assert_eq!((&back["id"], &back["first_seen"]), (&first["id"], &first["first_seen"]));
}

#[test]
fn an_advert_whose_layout_is_misread_is_not_gone() {
    let (site, folder) = visited();
    site.answer(|hit| {
        let body = format!(
            "<h1>Destaque</h1><p>{}<div class=menu>{}</div>",
            "Fale conosco. ".repeat(9),
            agency::advert(0).replace("h1>", "p>")
        );
        (hit.target == path(0)).then(|| Reply::html(agency::framed("Sol", &body)))
    });
    site.visit(&folder, "");
    assert_changes(&folder, &[("changed", 0)]);
}

#[test]
fn a_failed_or_refused_request_makes_nothing_gone() {
    let (site, folder) = visited();
    let before = entities(&folder);
    site.answer(|hit| match flat_of(hit) {
        Some(0) => Some(Reply::status(500)),
        Some(1) => Some(Reply::status(403)),
        Some(2) => Some(Reply::Raw(Box::new(|_| {}))),
        Some(3) => Some(Reply::html("")),
        _ => (hit.target == "/robots.txt")
            .then(|| Reply::text("User-agent: *\nDisallow: /imovel/7004")),
    });
    site.visit(&folder, "");
    assert_changes(&folder, &[]);
    let now = entities(&folder);
    (0..5).for_each(|flat| assert_eq!(now[&path(flat)], before[&path(flat)]));
    assert_eq!(sites(&folder)[0]["unconfirmed"], "5");
}

#[test]
fn an_unfinished_site_makes_nothing_gone_until_it_is_finished() {
    let (site, folder) = visited();
    site.list(1..FLATS);
    let warning = site.visit(&folder, "--max-pages 7 --check").stderr;
    assert!(warning.contains("raise the limit"), "{warning}");
    assert_eq!(site.mock.count(&path(0)), 2);
    assert_changes(&folder, &[]);
    assert_eq!((entities(&folder).len(), &*sites(&folder)[0]["state"]), (FLATS, "unfinished"));

    folder.run(&site.command("").replace("--refresh", ""));
    assert_changes(&folder, &[("gone", 0)]);
}
