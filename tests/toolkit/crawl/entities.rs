//! Verdicts by template, and one line for each entity.

use super::agency::{Agency, advert, framed, title};
use super::*;

#[test]
fn copies_are_one_entity_and_twin_flats_are_two() {
    let (_, folder) = crawl("--no-guards", |hit| {
        let agency = Agency::new(4, 0);
        let views = "<a href='?utm_source=mail'>Compartilhar</a><a href='/imprimir.php?id=7001'>Imprimir</a>\
                     <a href=/imovel/7900>Outra unidade</a>";
        match &*hit.target {
            "/imovel/7001" | "/imovel/7001?utm_source=mail" => {
                Reply::html(framed(&title(1), &(advert(1) + views)))
            }
            "/imprimir.php?id=7001" => {
                Reply::html(format!("<title>{}</title>{}", title(1), advert(1)))
            }
            "/imovel/7900" => Reply::html(framed(
                &title(1),
                &(advert(1).replace("Unidade 102", "Unidade 902") + views),
            )),
            "/imovel/7900?utm_source=mail" => Reply::redirect("/imovel/7900"),
            other => agency.answer(other),
        }
    });
    assert_entities(&folder, Agency::new(4, 0).targets().chain(["/imovel/7900".to_owned()]));
    assert_eq!(summary(&folder)["copies"], 2);
}

#[test]
fn adverts_with_opaque_urls_and_one_title_are_all_found_once_despite_nested_copies() {
    let agency = Agency {
        address: |flat| format!("/detalhe-imovel.php?id={}", 3511 + flat),
        ..Agency::new(14, 3)
    };
    for strategy in STRATEGIES {
        let (site, folder) = crawl(&format!("--strategy {strategy} --max-pages 500"), move |hit| {
            // As on the sites of the thesis: any folder serves the same script, and one link is relative.
            let target = hit.target.replace("/contato/", "/").replace("/contato", "");
            let Some(html) = agency.html(&target) else { return Reply::status(404) };
            let file = target.trim_start_matches('/');
            let (_, rest) = html.split_once("</title>").unwrap();
            Reply::html(format!(
                "<title>Imobiliária Sol</title>{rest}<a href='contato/{file}'>Contato</a>"
            ))
        });
        assert_entities(&folder, agency.targets());
        assert!(site.pages().len() <= 3 * 23, "{strategy}: {}", site.pages().len());
    }
}

#[test]
fn an_advert_that_says_little_is_decided_with_its_template() {
    let answer = |hit: &Hit| match &*hit.target {
        "/imovel/7000" => Reply::html(framed(
            "Imobiliária Sol",
            "<div class=advert><h1>Em breve</h1><p class=price></p><div class=gallery><img></div><ul class=facts><li></ul>\
             <h2></h2><p>Leia as notícias da cidade e conheça a nossa equipe.</p><form><input><textarea></textarea><button></button></form></div>",
        )),
        other => Agency::new(12, 4).answer(other),
    };
    let (_, folder) = crawl("--strategy bfs --detector page", answer);
    assert_entities(&folder, Agency::new(12, 4).targets().skip(1));
    let (_, folder) = crawl("--strategy bfs", answer);
    assert_entities(&folder, Agency::new(12, 4).targets());
}

#[test]
fn a_site_with_no_entities_reports_none() {
    let (site, folder) = crawl("", |hit| Agency::new(0, 25).answer(&hit.target));
    assert_eq!(site.count("/noticias/"), 25);
    assert_entities(&folder, []);
}

#[test]
fn text_from_a_site_stays_text_in_the_report() {
    let (_, folder) =
        crawl("", |hit| Reply::page(&hit.target, &["/%3Cscript%3E/a", "/?%3Ciframe%3E=1"]));
    let report = folder.read("out/report.html");
    assert!(
        report.contains("&lt;script&gt;")
            && !report.contains("<script")
            && !report.contains("<iframe")
    );
}

#[test]
fn a_print_view_in_other_words_is_known_by_its_fields_and_is_not_the_main_page() {
    let agency = Agency::new(6, 0);
    let (_, folder) = crawl("--detector page --exhaustive", move |hit| {
        let Some(number) = hit.target.strip_prefix("/p/") else {
            let link =
                format!("<a href=/p/{}>Imprimir</a></main>", hit.target.replace("/imovel/", ""));
            let link = if hit.target.starts_with("/imovel/") { &link } else { "</main>" };
            let html = agency.html(&hit.target).map(|html| html.replace("</main>", link));
            return html.map_or_else(|| Reply::status(404), Reply::html);
        };
        let html = agency.html(&format!("/imovel/{number}")).unwrap();
        Reply::html(
            html.replace("com ", "de ")
                .replace("à venda", "(ficha para imprimir)")
                .replace("<img", "<hr"),
        )
    });
    assert_entities(&folder, agency.targets());
    assert_eq!(summary(&folder)["copies"], 6);
}
