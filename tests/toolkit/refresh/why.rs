//! `toolkit why`.

use super::*;

#[test]
fn why_tells_what_became_of_each_kind_of_url_and_requests_nothing() {
    let (site, folder) = (Site::new(), Folder::new());
    site.answer(|hit| match &*hit.target {
        "/robots.txt" => Some(Reply::text("User-agent: *\nDisallow: /imovel/7003")),
        "/sobre" => Some(Reply::page("about", &["/copy", "/plan.pdf", "/lost"])),
        "/copy" => Some(Reply::html(advert(1) + "<link rel=canonical href=/imovel/7001>")),
        _ => None,
    });
    site.visit(&folder, "--exclude 7002 --exhaustive");
    site.list(1..FLATS);
    site.visit(&folder, "--exclude 7002 --exhaustive");
    let asked = site.mock.hits().len();
    for (target, words) in [
        (
            "/imovel/7001?utm_source=mail",
            &[
                "/imoveis, by the link",
                "status 200",
                "template",
                "an entity page",
                "in the table",
                "307000, from the page's text (",
            ][..],
        ),
        ("/copy", &["copy of", "/imovel/7001"]),
        ("/imovel/7000", &["not found (404)", ", gone;"]),
        ("/imovel/7002", &["/imoveis, by the link", "--exclude"]),
        ("/imovel/7003", &["robots.txt forbids it"]),
        ("/plan.pdf", &["/sobre", "not_a_page"]),
        ("/sobre", &["score", "not an entity page"]),
        ("/never", &["no page that was read links to it"]),
    ] {
        let told = folder.run(&format!("why out {}{target}", site.mock.url)).stdout;
        words.iter().for_each(|word| assert!(told.contains(word), "no {word:?} in\n{told}"));
    }
    assert_eq!(site.mock.hits().len(), asked);
    folder.refuses("why out http://127.0.0.1:1/", &["has no site"]);
    folder.refuses("why nowhere /", &["holds no crawl"]);

    site.visit(&folder, "--max-pages 2");
    assert!(folder.run("why out /sobre").stdout.contains("waiting when --max-pages was reached"));
}
