//! Ways of writing and declaring values that mislead a reader.

use super::*;

fn kettle(offers: Value) -> String {
    json_ld(json!({ "@type": "Product", "name": "Steel kettle", "offers": offers }))
}

#[test]
fn split_short_and_foreign_sums_are_read_whole() {
    check(
        KETTLE,
        "price currency",
        &[
            ("<p>1.837,<sup>32</sup> €", "1837.32 EUR"),
            ("<p>$.75", "0.75 USD"),
            ("<div>$229<div>99</div></div>", "229.99 USD"),
            ("<p>KWD 12.750", "12.75 KWD"),
            ("<p>$20.00 – $35.00", "20 USD"),
            ("<p>250.000 VNĐ", "250000 VND"),
            ("<p>12 500 тг.", "12500 KZT"),
            ("<p>39,000원", "39000 KRW"),
            (
                &(kettle(json!({ "price": "19.990", "priceCurrency": "EUR" })) + "<p>€19.99"),
                "19.99 EUR",
            ),
        ],
    );
}

#[test]
fn the_price_is_what_an_ordinary_buyer_pays_for_the_whole_thing() {
    let beside = |other: Value| kettle(json!({ "priceSpecification": [other, { "price": 30 }] }));
    let sold_out = json!({ "price": 24, "availability": "OutOfStock" });
    check(
        KETTLE,
        "price list_price",
        &[
            (&beside(json!({ "price": 6, "referenceQuantity": { "unitCode": "KGM" } })), "30 -"),
            (&beside(json!({ "@type": "DeliveryChargeSpecification", "price": 5 })), "30 -"),
            (&beside(json!({ "price": 27, "validForMemberTier": "gold" })), "30 -"),
            (&beside(json!({ "price": 40, "priceType": "StrikethroughPrice" })), "30 40"),
            (&beside(json!({ "price": 25, "valueAddedTaxIncluded": false })), "30 -"),
            (
                &kettle(
                    json!([sold_out, sold_out, sold_out, sold_out, sold_out, sold_out, { "price": 30, "availability": "InStock" }]),
                ),
                "30 -",
            ),
            (&(kettle(json!({ "price": 40 })) + "<p><del>$40</del> $30"), "30 40"),
            ("<p>£25.00 excl. VAT<p>£30.00 incl. VAT", "30 -"),
            ("<p>MSRP: $30<p>Market price: $28", "30 -"),
            ("<p>RRP £40<p>£30", "30 40"),
            ("<div><b>$30</b> <a href=/loan>Work out the loan</a></div>", "30 -"),
        ],
    );
}

#[test]
fn declared_data_is_read_however_it_is_written() {
    let plain = kettle(json!({ "price": 30, "name": "A cook's own" }));
    let variant = json!({
        "@type": "Product", "name": "Steel kettle",
        "isVariantOf": { "@type": "ProductGroup", "offers": { "price": 30 } },
    });
    check(
        KETTLE,
        "price",
        &[
            (&plain.replace("\"offers\"", "/* the theme */ // sets this\n\"offers\""), "30"),
            (&plain.replace("cook's", r"cook\'s \ud83d"), "30"),
            (&plain.replace("ld+json", "ld+json; charset=utf-8"), "30"),
            (&kettle(json!({ "priceSpecification": { "0": { "price": 30 } } })), "30"),
            (&json_ld(variant), "30"),
            (
                "<div itemscope itemtype=https://schema.org/Product itemref=far><meta itemprop=name content='Steel kettle'></div>\
                 <p id=far itemprop=offers itemscope><meta itemprop=price content=30>",
                "30",
            ),
            (
                "<div vocab=https://schema.org/ typeof=Product><meta property=name content='Steel kettle'>\
                 <p property=offers typeof=Offer><meta property=price content=30></div>",
                "30",
            ),
        ],
    );
}

#[test]
fn what_the_visitor_sees_outranks_what_only_looks_like_it() {
    let flat = |more: Value| {
        let mut flat = json!({ "@type": "Apartment", "name": "Apartamento no Centro" });
        flat.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json_ld(flat)
    };
    let sale = flat(json!({ "offers": { "price": 500_000, "businessFunction": "gr:Sell" } }));
    check(FLAT, "deal", &[(&(sale + "<p>Aluguel garantido"), "sale")]);
    check(KETTLE, "availability", &[("<p>$30<p>This item is sold and shipped by Acme.", "-")]);
    let gallery = "<div class=image-popup><a href=/large.jpg><img src=/kettle.jpg></a></div><p>$30";
    check(KETTLE, "image", &[(gallery, "http://acme.test/kettle.jpg")]);
    check(FLAT, "address", &[("<div class=location>Gallery</div>", "-")]);
    check(
        FLAT,
        "reference",
        &[(&(flat(json!({ "identifier": "88213" })) + "<p>Ref. AP0061"), "AP0061")],
    );
    let logo =
        "<header><h1><a href=/>Acme</a></h1></header><main><h2>Steel kettle</h2><p>$30</main>";
    check("<title>Steel kettle | Acme</title>", "title", &[(logo, "Steel kettle")]);
}

#[test]
fn the_further_fields_of_products_and_homes_are_read() {
    check(
        KETTLE,
        "brand gtin",
        &[(
            "<table><tr><th>Brand<td>Acme<tr><th>EAN<td>4006381333931</table>",
            "Acme 4006381333931",
        )],
    );
    check(
        "<title>Flat to rent</title><h1>Flat to rent</h1>",
        "price rent_period bathrooms parking property_type latitude longitude",
        &[(
            "<p>£310 per week<ul><li>2 bedrooms<li>1 bathroom<li>2 parking spaces</ul><div data-lat=53.8 data-lng=-1.55></div>",
            "310 week 1 2 apartment 53.8 -1.55",
        )],
    );
}

#[test]
fn explain_shows_the_candidates_and_the_winner_first() {
    let told = read([format!("{KETTLE}<p><del>$40</del> $30")], "--explain").remove(0);
    let prices = told["candidates"]["price"].as_array().unwrap();
    assert_eq!(Vec::from_iter(prices.iter().map(|each| each["value"].clone())), [30.0, 40.0]);
    assert!(prices[1]["signals"].to_string().contains("struck out"), "{prices:?}");
}

#[test]
fn a_value_that_is_on_every_page_of_a_template_loses_the_vote() {
    let page = |n| {
        format!(
            "<title>Flat {n}</title><h1>Flat {n} for sale, 2 beds</h1><p>70 m²<p>12 Mill Road, Leeds"
        )
    };
    assert_eq!(read([page(0)], "")[0]["address"], "12 Mill Road, Leeds");
    assert!(read((0..8).map(page), "").iter().all(|fields| fields["address"].is_null()));
}
