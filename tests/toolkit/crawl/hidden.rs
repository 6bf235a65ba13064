//! Lists that are not links, and links that must not be followed.

use super::agency::{Agency, PER_PAGE, advert, framed, price, title};
use super::*;

const FLATS: usize = 18;

/// An agency whose list is at `/imoveis`, in the form that `list` gives it.
fn agency(list: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static) -> (Mock, Folder) {
    crawl("", move |hit| list(hit).unwrap_or_else(|| Agency::new(FLATS, 0).answer(&hit.target)))
}

fn page(body: &str) -> Reply {
    Reply::html(framed("Imóveis", body))
}

fn number(hit: &Hit, name: &str) -> Option<usize> {
    hit.target.split_once(name)?.1.split('&').next()?.parse().ok()
}

fn json(flats: std::ops::Range<usize>) -> String {
    let record =
        |flat| serde_json::json!({"title": title(flat), "url": format!("/imovel/{}", 7000 + flat)});
    serde_json::json!({"results": Vec::from_iter(flats.map(record))})
        .to_string()
        .replace('/', "\\/")
}

#[track_caller]
fn assert_whole(folder: &Folder) {
    assert_entities(folder, Agency::new(FLATS, 0).targets());
    assert_eq!(summary(folder)["coverage"], "complete", "{}", summary(folder)["doubts"]);
}

#[test]
fn a_search_form_is_submitted_with_each_choice_and_no_other_form_is() {
    let (site, folder) = agency(|hit| match &*hit.target {
        "/imoveis" => Some(page(
            "<form action=/busca><input type=radio name=deal value=0 checked><input type=radio name=deal value=1>\
             <select name=beds><option value=''>Todos<option>2</select><button>Buscar</button></form>\
             <form action=/msg><input name=nome><textarea name=t></textarea></form>\
             <form action=/news><input name=your_email><button>OK</button></form>\
             <form action=/in><input name=u><input type=password name=p></form>\
             <form action=/take><input type=hidden name=id value=4><button>Add to cart</button></form>",
        )),
        _ => number(hit, "deal=")
            .map(|deal| page(&Agency::new(FLATS, 0).cards(deal * 9..deal * 9 + 9))),
    });
    assert_whole(&folder);
    let sent = Vec::from_iter(site.pages().into_iter().filter(|target| target.contains('?')));
    assert!(sent.len() == 3 && sent.iter().all(|target| target.starts_with("/busca?")), "{sent:?}");
}

#[test]
fn cards_with_a_handler_or_a_data_attribute_are_followed() {
    let card = |flat: usize| {
        let way = ["onclick=\"location.href='{}'\"", "data-href='{}'"][flat % 2]
            .replace("{}", &format!("/imovel/{}", 7000 + flat));
        format!(
            "<div class=card {way}><img src=t.jpg><h3>{}</h3>{}</div>",
            title(flat),
            price(flat)
        )
    };
    let (_, folder) = agency(move |hit| {
        (hit.target == "/imoveis").then(|| page(&String::from_iter((0..FLATS).map(card))))
    });
    assert_whole(&folder);
}

#[test]
fn pagination_made_of_other_controls_is_turned() {
    for pager in [
        "<form><button name=page value=2>2</button><button name=page value=3>3</button></form>",
        "<select onchange='location=this.value'><option value='?page=2'>2<option value='?page=3'>3</select>",
        "<div class=pagination><button data-page=2>2</button><button data-page=3>3</button></div>",
    ] {
        let (_, folder) = agency(move |hit| {
            let first = (number(hit, "page=").unwrap_or(1) - 1) * PER_PAGE;
            hit.target
                .starts_with("/imoveis")
                .then(|| page(&(Agency::new(FLATS, 0).cards(first..first + PER_PAGE) + pager)))
        });
        assert_whole(&folder);
    }
}

#[test]
fn a_list_in_embedded_json_is_followed() {
    let body =
        format!("<div id=__next></div><script type=application/json>{}</script>", json(0..FLATS));
    let (_, folder) = agency(move |hit| (hit.target == "/imoveis").then(|| page(&body)));
    assert_whole(&folder);
}

#[test]
fn a_json_list_that_a_script_fetches_is_read_to_its_end() {
    const CODE: &str =
        "fetch('/api/flats?page=' + page).then(show); fetch('/api/seen', {method: 'POST'});";
    for script in [format!("<script>{CODE}</script>"), "<script src=/app.js></script>".to_owned()] {
        let (site, folder) =
            agency(move |hit| match (&*hit.target, number(hit, "/api/flats?page=")) {
                ("/imoveis", _) => Some(page(&format!("<div id=results></div>{script}"))),
                ("/app.js", _) => Some(Reply::new(200, "text/javascript", CODE)),
                (_, Some(number)) => Some(Reply::new(
                    200,
                    "application/json",
                    json((number - 1) * PER_PAGE..FLATS.min(number * PER_PAGE)),
                )),
                _ => None,
            });
        assert_whole(&folder);
        assert!(!site.pages().contains(&"/api/seen".to_owned()));
    }
}

#[test]
fn no_strategy_follows_a_link_that_changes_anything() {
    let actions = "<a href='/?add-to-cart=4'>+</a> <a href=/wishlist/index/add/4>♥</a> <a href=/account/logout>Bye</a> \
        <a href='/do?x=4'>Add to basket</a> <a href='/?currency=EUR'>€</a> <a href=/hop>Oferta</a>";
    for strategy in STRATEGIES {
        let (site, folder) =
            crawl(&format!("--strategy {strategy}"), move |hit| match &*hit.target {
                "/" => page(&format!("{actions} <a href=/garden-cart>Garden Cart</a>")),
                "/hop" => Reply::redirect("/cart/add?id=4"),
                other => Reply::page(other, &["/"]),
            });
        assert_eq!(
            BTreeSet::from_iter(site.pages()),
            ["/", "/garden-cart", "/hop", "/imoveis", "/noticias", "/sobre"]
                .map(String::from)
                .into()
        );
        assert_eq!(summary(&folder)["drops"]["action"], 6);
    }
}

#[test]
fn a_choice_that_a_link_keeps_in_a_cookie_does_not_reach_later_pages() {
    let (site, _) = crawl("--strategy bfs", |hit| match &*hit.target {
        "/" => Reply::page("home", &["/view?as=grid", "/imovel/7000"])
            .with("Set-Cookie", "visit=a1b2c3"),
        "/view?as=grid" => Reply::redirect("/").with("Set-Cookie", "shown=grid"),
        _ => Reply::html(advert(0)),
    });
    assert_eq!(site.hits().last().unwrap().header("cookie"), Some("visit=a1b2c3"));
}

#[test]
fn a_sitemap_on_another_host_and_of_20_mb_is_read() {
    let origin = std::sync::Arc::new(std::sync::OnceLock::<String>::new());
    let known = origin.clone();
    let elsewhere = Mock::start(move |hit| {
        let urls = Agency::new(FLATS, 0)
            .targets()
            .map(|target| format!("<url><loc>{}{target}</loc></url>", known.wait()));
        let xml = format!("<urlset>{}{}</urlset>", " ".repeat(20 << 20), String::from_iter(urls));
        if hit.target == "/map.xml" {
            Reply::new(200, "application/xml", xml)
        } else {
            Reply::status(404)
        }
    });
    let robots = format!("Sitemap: {}/map.xml", elsewhere.url);
    let (_, folder) = agency(move |hit| {
        origin.get_or_init(|| format!("http://{}", hit.header("host").unwrap()));
        match &*hit.target {
            "/robots.txt" => Some(Reply::text(&*robots)),
            "/imoveis" => Some(page("Em breve")),
            _ => None,
        }
    });
    assert_whole(&folder);
}
