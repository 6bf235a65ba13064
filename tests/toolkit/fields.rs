mod faults;
mod teaching;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::Folder;

const FLAT: &str = "<title>Apartamento no Centro | Acme</title><h1>Apartamento no Centro</h1>\
    <ul><li>3 quartos<li>70 m²</ul>";
const KETTLE: &str = "<title>Steel kettle | Acme</title><h1>Steel kettle</h1>";

/// The fields of each page, as if it were at `http://acme.test/imovel/1`.
fn read(pages: impl IntoIterator<Item = String>, flags: &str) -> Vec<Value> {
    let folder = Folder::new();
    let mut manifest = String::from("path,url\n");
    for (at, page) in pages.into_iter().enumerate() {
        folder.write(&format!("{at}.html"), page);
        manifest += &format!("{at}.html,http://acme.test/imovel/{}\n", at + 1);
    }
    folder.write("manifest.csv", &manifest);
    let output = folder.run(&format!("fields manifest.csv {flags}")).stdout;
    let lines = Vec::from_iter(output.lines().map(|line| serde_json::from_str(line).unwrap()));
    assert_eq!(lines.len() + 1, manifest.lines().count());
    lines
}

/// Each case is what follows `start`, and the values of `names` parted by spaces, `-` for none.
fn check(start: &str, names: &str, cases: &[(&str, &str)]) {
    let found = read(cases.iter().map(|(rest, _)| format!("{start}{rest}")), "");
    let shown = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        number => number.as_f64().unwrap().to_string(),
    };
    let wrong = cases.iter().zip(&found).filter_map(|((rest, expected), fields)| {
        let values = Vec::from_iter(names.split(' ').map(|name| shown(&fields[name]))).join(" ");
        (values != *expected).then(|| format!("{rest}\n  gave {values}, not {expected}\n"))
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

fn json_ld(value: Value) -> String {
    format!("<script type='application/ld+json'>{value}</script>")
}

#[test]
fn an_advert_that_declares_nothing_gives_every_field() {
    let page = "<title>Casa para alugar no Poço | Acme</title><header><img src=/logo.png></header>\
        <main><h1>Casa para alugar no Poço</h1><p>Rua das Flores, 12 - Recife</p>\
        <div><img src=data:, data-src=../fotos/1.jpg><img src=/fotos/2.jpg></div>\
        <p>Cód. AP0061</p><dl><dt>Terreno<dd>360 m²<dt>Área útil<dd>70,5 m<sup>2</sup>\
        <dt>Banheiros<dd>2<dt>Quartos<dd>3<dt>Condomínio<dd>R$ 450,00<dt>Aluguel<dd>R$ 1.400,00</dl>\
        </main><footer>Av. Central, 1</footer>";
    let mut fields = read([page.to_owned()], "").remove(0);
    assert!(fields["sources"].take().as_object().unwrap().values().all(|source| source == "text"));
    let expected = json!({
        "path": "0.html", "url": "http://acme.test/imovel/1", "title": "Casa para alugar no Poço",
        "price": 1400.0, "currency": "BRL", "deal": "rent", "area": 70.5, "area_unit": "m2",
        "bedrooms": 3, "address": "Rua das Flores, 12 - Recife", "reference": "AP0061",
        "image": "http://acme.test/fotos/1.jpg", "sku": null, "availability": null, "brand": null,
        "description": null, "images": ["http://acme.test/fotos/1.jpg", "http://acme.test/fotos/2.jpg"],
        "list_price": null, "gtin": null, "rent_period": null, "bathrooms": 2.0, "parking": null,
        "land_area": 360.0, "property_type": "house", "latitude": null, "longitude": null,
        "custom": {}, "sources": null,
    });
    assert_eq!(fields, expected);
}

#[test]
fn a_short_advert_above_one_card_is_no_card_itself() {
    let page = "<div>Seu imóvel em Recife</div><div><h2>Casa com 2 quartos</h2><img src=/1.jpg>\
        <p>R$ 300.000<p>Sala ampla para dois ambientes, cozinha planejada, quintal com árvores, \
        garagem coberta e depósito.</p><div><a href=/imovel/9><img src=/9.jpg></a>R$ 90.000</div></div>\
        <p>Acme Corretora, aberta de segunda a sábado.";
    check(
        "<title>Acme - Seu imóvel em Recife</title>",
        "title price",
        &[(page, "Casa com 2 quartos 300000")],
    );
}

#[test]
fn prices_are_read_in_the_common_formats() {
    check(
        FLAT,
        "price currency",
        &[
            ("<p>R$ 1.400,00", "1400 BRL"),
            ("<p>$1,400", "1400 USD"),
            ("<p>CAD $1,400.50", "1400.5 CAD"),
            ("<p>450&nbsp;000 zł", "450000 PLN"),
            ("<p>1.070,- €", "1070 EUR"),
            ("<p>70 m² € 450.000", "450000 EUR"),
            ("<p>Kamers <b>3</b> <b>€ 950</b>", "950 EUR"),
            ("<p>CHF 1'250'000", "1250000 CHF"),
            ("<p>R$ 1,2 milhão", "1200000 BRL"),
            ("<p><b>2</b>億<b>9,000</b>万円", "290000000 JPY"),
            ("<p>R$ 450 mil", "450000 BRL"),
            ("<p>₹ 12,50,000", "1250000 INR"),
            ("<p>Rs. 3.3 Cr", "33000000 INR"),
            ("<p>2億9,800<span>万円</span>", "298000000 JPY"),
            ("<p><i>R$</i><b>549</b><sup>90</sup>", "549.9 BRL"),
            ("<p>Precio: $ 8.000", "8000 -"),
            ("<p>Valor: 350.000,00", "350000 -"),
            ("<p>CRECI-RS 72.386", "- -"),
        ],
    );
}

#[test]
fn other_sums_are_not_the_price() {
    check(
        FLAT,
        "price",
        &[
            ("<p>Condomínio: R$ 900 IPTU: R$ 80 Venda: R$ 500.000", "500000"),
            ("<p>Condomínio R$ 900,00. IPTU R$ 80,00.", "-"),
            (
                "<table><tr><td>Valor do condomínio<td>R$ 900<tr><td>Valor<td>R$ 2.000</table>",
                "2000",
            ),
            (
                "<div><b>201 €</b><i>Nebenkosten</i></div><div><b>959 €</b><i>Kaltmiete</i></div>",
                "959",
            ),
            ("<p>R$ 7.100/m²<p>R$ 497.000", "497000"),
            ("<p>Preço por m²: R$ 7.100", "-"),
            ("<p>Entrada de R$ 50.000<p>120x de R$ 2.000", "-"),
            ("<p><del>R$ 550.000</del> R$ 500.000", "500000"),
            ("<p>De R$ 800,00 por R$ 500,00", "500"),
            ("<p>Valor: sob consulta<p>R$ 900", "-"),
            (
                "<form><select><option>R$ 100.000</select></form><div class=filters>R$ 50.000</div>",
                "-",
            ),
            (
                "<h2>Imóveis semelhantes</h2><p>Casa na praia <b>R$ 300.000</b>, com vista para o mar",
                "-",
            ),
            ("<p><a href=/imovel/900>Casa na praia</a> R$ 300.000", "-"),
            ("<div class=banner>Só R$ 199.000</div>", "-"),
        ],
    );
    check("<h1>House for sale, 3 beds</h1>", "price deal", &[("<p>$3,007 per month", "- sale")]);
    let slogan =
        "<title>Loft, 2 beds | Acme, houses and apartments for sale</title><h1>Loft, 2 beds</h1>";
    check(slogan, "price deal", &[("<p>$900 per month", "900 rent"), ("<p>$900", "900 -")]);
    check(
        KETTLE,
        "price",
        &[
            ("<p>Free shipping over $50<p>Cart total: $12.00<p>$29.90", "29.9"),
            ("<p><span>$40.00</span> <span>$29.90</span><p>or 4 payments of $7.48", "29.9"),
            ("<p>MIPS 74Kc", "-"),
            ("<p>Save $10<p>Spend <b>$75</b> for a gift", "-"),
        ],
    );
}

#[test]
fn measures_and_codes_go_with_their_labels() {
    let start = "<title>House for sale</title><h1>House for sale</h1>";
    check(
        start,
        "bedrooms area area_unit reference",
        &[
            ("<p>Baths: 2 Beds: 4 Size: 1,176 sq. ft. MLS# 81643", "4 1176 ft2 81643"),
            ("<p><b>2</b><i>baths</i><b>3</b><i>beds</i><b>1</b><i>garage</i>", "3 - - -"),
            ("<p><i>Baths</i><b>2</b><i>Beds</i><b>3</b><i>Garages</i><b>1</b>", "3 - - -"),
            ("<p>200 sqft<p>Lot area: 200 sqft<p>Home area: 185 sqft", "- 185 ft2 -"),
            ("<p>On a plot of 835 m² in town<p>130 m²", "- 130 m2 -"),
            ("<p>2 to 4 bedrooms<p>60 - 120 m²", "- - - -"),
            ("<p>Balcony: 8 m²<p>Lot: 2.5 acres<p>Ref: to follow", "- 2.5 acre -"),
        ],
    );
    let product =
        "<p>Heats a 20 m² bedroom.<p>SKU: <b>kt-20B</b><p>In stock<button>Add to cart</button>";
    check(KETTLE, "sku availability area deal", &[(product, "kt-20B in_stock - -")]);
}

#[test]
fn the_agencys_address_is_not_the_propertys() {
    let agency =
        json_ld(json!({ "@type": "RealEstateAgent", "name": "Acme", "address": "Rua A, 1" }));
    check(
        FLAT,
        "address",
        &[
            (&agency, "-"),
            ("<div class=agent-box><p>Rua Central, 10</div>", "-"),
            ("<p>Rua Central, 10</p><footer>Acme, Rua Central, 10</footer>", "-"),
            ("<p>Endereço: Boa Viagem, Recife", "Boa Viagem, Recife"),
        ],
    );
}

#[test]
fn declared_data_comes_first_if_it_is_about_this_entity() {
    let product =
        |name: &str, offers: Value| json!({ "@type": "Product", "name": name, "offers": offers });
    let own = |offers: Value| json_ld(product("Steel kettle", offers));
    let other = product("Glass teapot", json!({ "price": 5, "priceCurrency": "EUR" }));
    let graph = json!({ "@graph": [
        other,
        product("Steel kettle", json!({ "@id": "#offer" })),
        { "@type": "Offer", "@id": "#offer", "price": "1.400,00", "priceCurrency": "brl" },
    ] });
    let specifications = json!([{ "priceSpecification": [
        { "price": 40, "priceType": "https://schema.org/ListPrice" },
        { "price": 30, "priceCurrency": "GBP" },
    ] }]);
    let microdata = "<div itemscope itemtype=https://schema.org/Product>\
        <meta itemprop=name content='Steel kettle'><p itemprop=offers itemscope>\
        <meta itemprop=price content=21.50><meta itemprop=priceCurrency content=EUR></div>";
    let cases = [
        (json_ld(graph), 1400.0, "BRL", "json-ld"),
        (own(specifications), 30.0, "GBP", "json-ld"),
        (
            own(json!({ "lowPrice": 9, "priceCurrency": "EUR" })).replace("}}", ",\n}}"),
            9.0,
            "EUR",
            "json-ld",
        ),
        (microdata.to_owned(), 21.5, "EUR", "microdata"),
        ("<meta property=og:price:amount content=25>".to_owned(), 25.0, "USD", "open-graph"),
        (own(json!({ "price": "0.00", "priceCurrency": "EUR" })), 25.0, "USD", "text"),
        (own(json!({ "price": 1 })), 25.0, "USD", "text"),
        (own(json!({ "price": 2500 })), 25.0, "USD", "text"),
        (json_ld(json!([other])), 25.0, "USD", "text"),
        (json_ld(json!({ "@type": "ItemList", "itemListElement": [other] })), 25.0, "USD", "text"),
    ];
    let shown = |price| if price == 25.0 { "<p>$25</p>" } else { "" };
    let pages = || cases.iter().map(|case| format!("{KETTLE}{}{}", shown(case.1), case.0));
    for (fields, (markup, price, currency, source)) in read(pages(), "").iter().zip(&cases) {
        let found = json!([fields["price"], fields["currency"], fields["sources"]["price"]]);
        assert_eq!(found, json!([price, currency, source]), "{markup}");
    }
    let in_text = read(pages(), "--text-only");
    assert!(in_text[..4].iter().all(|fields| fields["price"].is_null()));
    assert!(in_text[4..].iter().all(|fields| fields["price"] == 25.0));
    assert_eq!(read(pages(), "--declared-only")[9]["price"], Value::Null);
}

#[test]
fn an_advert_has_ended_only_when_the_page_clearly_says_so() {
    let declared = |state: &str| {
        let offers = json!({ "availability": format!("https://schema.org/{state}") });
        json_ld(json!({ "@type": "Apartment", "name": "Apartamento no Centro", "offers": offers }))
    };
    check(
        FLAT,
        "availability",
        &[
            (&(declared("InStock") + "<p>Este imóvel já foi vendido."), "sold"),
            (&declared("SoldOut"), "sold"),
            ("<div class=banner>Sorry, this listing is no longer available.</div>", "withdrawn"),
            ("<span>ALUGADO!</span>", "sold"),
            ("<p>Status: Under offer", "reserved"),
            ("<span style='display:none'>Vendido</span>", "-"),
            ("<a href=/vendidos>Vendido</a>", "-"),
            (
                "<p>Vendido por Acme<p>O apartamento é vendido mobiliado.<p>The house is sold as seen.",
                "-",
            ),
            ("<p>Este imóvel já foi vendido? Avise-nos.", "-"),
            ("<p>Denunciar anúncio<p>O imóvel já foi vendido", "-"),
            ("<div><b>120</b><span>Sold</span></div>", "-"),
            ("<div class=similar><span>Vendido</span></div>", "-"),
        ],
    );
}

#[test]
fn what_rotates_moves_no_field() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for own in ["", "<p>R$ 420.000<p>Ref. 55<img src=/own.jpg>"] {
        let mut page = |_| {
            let n = rng.gen_range(100..999);
            let caption = ["Veja também", "Por perto"].choose(&mut rng).unwrap();
            let card = |k| {
                format!(
                    "<li><a href=/imovel/{n}{k}><img src=/{n}.jpg></a><p>Vendido<p>Rua Sol, {n}\
                         <p>Cód. {n}<p>{k} quartos, {n} m² para alugar<p>R$ {n}.000"
                )
            };
            let cards = String::from_iter((0..rng.gen_range(0..5)).map(card));
            format!(
                "<div class=top-banner><img src=/{n}.png>Casas à venda por R$ {n}.000</div>\
                 <main>{FLAT}<p>{n} visitas</p>{own}<h3>{caption}</h3><ul>{cards}</ul></main>"
            )
        };
        let mut pages = read((0..20).map(&mut page), "");
        pages.iter_mut().for_each(|fields| (fields["path"], fields["url"]) = (json!(0), json!(0)));
        pages.dedup();
        assert_eq!(pages.len(), 1, "{pages:#?}");
        assert_eq!(pages[0]["price"].as_f64(), (!own.is_empty()).then_some(420_000.0));
    }
}

#[test]
fn any_jumble_of_markup_is_read_without_a_crash() {
    let pieces: Vec<_> = "<h1>|</h1>|<p>|<b>|</b>|<sup>|<label>|<div itemscope itemprop=offers>|</div>|\
        <i itemprop=price>|<a href=/imovel/7>|</a>|R$|€|$|万|円|億|1|000|25|.|,|:|-|/| | | |m²|㎡|quartos|\
        Cód.|Ref|é|İ|ß|½|Vendido|Endereço|Rua |de |mil|Preço|imóvel casa |veja também"
        .split('|')
        .collect();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let page = |_| String::from_iter((0..120).map(|_| *pieces.choose(&mut rng).unwrap()));
    for fields in read((0..300).map(page).chain(["<frameset>".to_owned()]), "") {
        assert!(fields["price"].as_f64().is_none_or(|price| price > 0.0), "{fields}");
        assert_eq!(fields["area"].is_null(), fields["area_unit"].is_null(), "{fields}");
    }
}

#[test]
fn unreadable_pages_are_named() {
    let folder = Folder::new();
    folder.write("good.html", KETTLE);
    folder.write("bad.html", [0; 100]);
    let output = folder.run("fields good.html bad.html");
    assert!(output.stdout.contains("Steel kettle") && output.stderr.contains("bad.html"));
    folder.refuses("fields bad.html", &["bad.html"]);
}
