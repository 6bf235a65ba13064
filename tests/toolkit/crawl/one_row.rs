//! One row for each entity, however many languages and views show it.

use super::agency::{Agency, advert, framed, price, title};
use super::*;

const FLATS: usize = 30;
const LANGUAGES: [&str; 4] = ["pt", "en", "de", "fr"];

/// The last flat is in German alone. With `hreflang`, addresses are translated too.
fn translated(has_hreflang: bool) -> impl Fn(&Hit) -> Reply {
    let address = move |language: &str, flat: usize| match has_hreflang {
        true => format!(
            "/{language}/imovel/{language}-{}",
            char::from(b'a' + (flat % 26) as u8).to_string().repeat(3 + flat / 26)
        ),
        false => format!("/{language}/imovel/{}", 7000 + flat),
    };
    move |hit| {
        let Some(language) =
            LANGUAGES.into_iter().find(|language| hit.target.starts_with(&format!("/{language}/")))
        else {
            return if hit.target == "/" { Reply::redirect("/pt/") } else { Reply::status(404) };
        };
        let flats = || 0..FLATS + usize::from(language == "de");
        let (mut head, shown) =
            (String::new(), flats().find(|flat| address(language, *flat) == hit.target));
        let body = if let Some(flat) = shown {
            let alternate = |other| {
                format!("<link rel=alternate hreflang={other} href={}>", address(other, flat))
            };
            head.extend(
                LANGUAGES.map(alternate).into_iter().filter(|_| has_hreflang && flat < FLATS),
            );
            advert(flat)
                .replace("bem iluminado", &format!("{language} {language}x {language}y"))
                .replace("<h1>", &format!("<h1>{language}: "))
        } else {
            let card = |flat| {
                format!(
                    "<div class=card><a href={}><img src=t.jpg><h3>{}</h3></a>{}</div>",
                    address(language, flat),
                    title(flat),
                    price(flat)
                )
            };
            format!("<h1>Imóveis</h1><div>{}</div>", String::from_iter(flats().map(card)))
        };
        let menu =
            String::from_iter(LANGUAGES.map(|other| format!("<a href=/{other}/>{other}</a> ")));
        Reply::html(format!(
            "<html lang={language}><title>{}</title>{head}<nav>{menu}</nav><main>{body}</main>",
            shown.map_or("Imóveis".into(), title)
        ))
    }
}

fn rows_by_language(folder: &Folder) -> [usize; 4] {
    let rows = targets(folder, "out/entities.jsonl");
    LANGUAGES
        .map(|language| rows.iter().filter(|row| row.starts_with(&format!("/{language}/"))).count())
}

#[test]
fn translations_give_one_row_in_the_preferred_language_and_few_requests() {
    for has_hreflang in [false, true] {
        let (site, folder) = crawl("", translated(has_hreflang));
        assert_eq!(rows_by_language(&folder), [FLATS, 0, 1, 0]);
        assert!(site.pages().len() < 2 * FLATS, "{}", site.pages().len());

        let (site, folder) = crawl("--language en", translated(has_hreflang));
        assert_eq!(rows_by_language(&folder), [0, FLATS, 1, 0]);
        folder.run("crawl --refresh --delay 0 --out out");
        assert_eq!(
            (rows_by_language(&folder), &*folder.read("out/changes.jsonl")),
            ([0, FLATS, 1, 0], "")
        );
        folder.refuses(&command(&site, "--language Deutsch!"), &["--language", "pt-BR"]);
    }
}

#[test]
fn one_picture_one_code_and_one_canonical_url_for_all_merge_nothing() {
    let agency = Agency::new(FLATS, 0);
    let (_, folder) = crawl("", move |hit| {
        match agency.targets().position(|target| target == hit.target) {
            Some(flat) => Reply::html(
                framed(
                    &title(flat),
                    &advert(flat).replace(&format!("Código {}", 7000 + flat), "Código 1"),
                ) + "<link rel=canonical href=/imovel/7000><meta property=og:image content=/none.jpg>",
            ),
            None => agency.answer(&hit.target),
        }
    });
    assert_entities(&folder, agency.targets());
}

#[test]
fn tag_pages_with_one_card_and_second_views_are_no_rows() {
    let agency = Agency::new(FLATS, 0);
    let (site, folder) = crawl("", move |hit| {
        let flat_after = |start: &str| {
            hit.target.strip_prefix(start).and_then(|number| number.parse::<usize>().ok())
        };
        match (flat_after("/imovel/"), flat_after("/tag/t"), flat_after("/oferta/imovel/")) {
            (Some(code), ..) | (.., Some(code)) => {
                let links = format!(
                    "<p><a href=/tag/t{}>Tag</a> <a href=/oferta/imovel/{code}>Oferta</a>",
                    code - 7000
                );
                Reply::html(framed(&title(code - 7000), &(advert(code - 7000) + &links)))
            }
            (_, Some(flat), _) => Reply::html(framed(&title(flat), &agency.cards(flat..flat + 1))),
            _ => agency.answer(&hit.target),
        }
    });
    assert_entities(&folder, agency.targets());
    assert!(
        site.pages().iter().filter(|target| target.starts_with("/oferta/")).count() < FLATS / 2
    );
}
