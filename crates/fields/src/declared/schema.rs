//! Fields from the schema.org nodes of one entity.

use serde_json::Value;

use super::subject::{Subject, is_thing};
use super::values::{self, all, has_type, last_part, number, text_in, text_of};
use crate::text::Content;
use crate::{AreaUnit, Availability, Fields, Transaction};
use garimpo_page::text::{Words, plain};

/// The `priceType`, `priceComponentType` or `name` of a sum that is not the price.
static NOT_THE_PRICE: Words = Words::new(
    "listprice, strikethroughprice, msrp, srp, invoiceprice, minimumadvertisedprice, installment, \
     downpayment, activationfee, cleaningfee, condominio, iptu, taxa, fee, deposit",
);

pub fn read(subject: &Subject, content: &Content, is_property: bool) -> Fields {
    let nodes = &subject.nodes;
    let text = |names: &[&str]| {
        names.iter().find_map(|name| nodes.iter().find_map(|node| text_in(node, name)))
    };
    let every = |name| nodes.iter().flat_map(move |node| all(node, name));
    let offer = nodes.iter().enumerate().find_map(|(at, node)| Some((at, price(node)?)));
    let mut fields = Fields {
        title: nodes.iter().filter(|node| is_thing(node)).find_map(|node| text_in(node, "name")),
        price: offer.and_then(|(_, price)| number(price)),
        currency: offer.and_then(|(at, price)| {
            let named = nodes[at..]
                .iter()
                .chain(nodes)
                .find_map(|node| all(node, "priceCurrency").find_map(Value::as_str));
            let mut written = named.into_iter().chain(price.as_str());
            written.find_map(|written| values::currency(written.trim(), content))
        }),
        image: every("image").chain(every("photo")).find_map(|image| {
            let mut urls = all(image, "contentUrl").chain(all(image, "url")).chain([image]);
            values::picture(urls.find_map(Value::as_str)?, content.page)
        }),
        sku: text(&["sku"]).filter(|sku| !matches!(&**sku, "0" | "1")),
        availability: availability(every("availability"), is_property),
        ..Fields::default()
    };
    if is_property {
        let offered = offer.and_then(|(at, _)| transaction(&nodes[at]));
        fields.transaction = offered.or_else(|| nodes.iter().find_map(transaction));
        (fields.area, fields.area_unit) = every("floorSize").find_map(area).unzip();
        // `numberOfRooms` counts bedrooms in some countries and all rooms in others.
        let bedrooms = every("numberOfBedrooms").find_map(number);
        fields.bedrooms = bedrooms.filter(|n| n.fract() == 0.0 && *n < 1e3).map(|n| n as u32);
        fields.address = every("address").find_map(address);
        fields.reference =
            text(&["identifier", "productID"]).filter(|id| id.len() <= 40 && !id.contains("//"));
    }
    fields
}

fn price(node: &Value) -> Option<&Value> {
    let is_specification = has_type(node, &["PriceSpecification", "UnitPriceSpecification"]);
    let name = is_specification.then_some("name");
    let mut kinds = ["priceType", "priceComponentType"]
        .into_iter()
        .chain(name)
        .filter_map(|key| text_in(node, key));
    let is_per_area = unit(node).is_some();
    if is_per_area || kinds.any(|kind| NOT_THE_PRICE.are_in(&plain(last_part(&kind)))) {
        return None;
    }
    ["price", "lowPrice", "minPrice"]
        .into_iter()
        .flat_map(|name| all(node, name))
        .find(|price| number(price).is_some())
}

/// A product is in stock while any of its variants is.
fn availability<'a>(
    terms: impl Iterator<Item = &'a Value>,
    is_property: bool,
) -> Option<Availability> {
    let terms = terms.filter_map(|term| term.as_str().or_else(|| term.get("@id")?.as_str()));
    let states: Vec<_> = terms.filter_map(|term| values::availability(term, is_property)).collect();
    Availability::ALL.iter().copied().find(|state| states.contains(state))
}

fn transaction(node: &Value) -> Option<Transaction> {
    let function =
        text_in(node, "businessFunction").map(|term| last_part(&term).to_ascii_lowercase());
    if has_type(node, &["RentAction", "OfferForLease"]) || function.as_deref() == Some("leaseout") {
        Some(Transaction::Rent)
    } else {
        let is_sale = has_type(node, &["BuyAction", "SellAction", "OfferForPurchase"]);
        (is_sale || function.as_deref() == Some("sell")).then_some(Transaction::Sale)
    }
}

fn area(size: &Value) -> Option<(f64, AreaUnit)> {
    let written = || {
        garimpo_page::text::area_unit_in(
            plain(&text_of(size)?).trim_start_matches(|c: char| !c.is_alphabetic()),
        )
    };
    let value = all(size, "value").chain([size]).find_map(number)?;
    Some((value, unit(size).or_else(written)?))
}

/// From a UN/CEFACT code, or as people write it.
fn unit(node: &Value) -> Option<AreaUnit> {
    let mut names = ["unitCode", "unitText"].into_iter().filter_map(|name| text_in(node, name));
    names.find_map(|name| match &*plain(&name) {
        "mtk" => Some(AreaUnit::SquareMetres),
        "ftk" | "sqf" => Some(AreaUnit::SquareFeet),
        "har" => Some(AreaUnit::Hectares),
        "acr" => Some(AreaUnit::Acres),
        name => garimpo_page::text::area_unit_in(name),
    })
}

fn address(address: &Value) -> Option<String> {
    if !address.is_object() {
        return text_of(address);
    }
    let mut parts: Vec<String> = Vec::new();
    for name in ["streetAddress", "addressLocality", "addressRegion", "postalCode"] {
        let Some(part) = text_in(address, name) else { continue };
        let part = part.trim_matches([' ', ',', '-']);
        let is_repeat = parts.iter().flat_map(|known| known.split(", ")).any(|known| known == part);
        parts.extend((!is_repeat).then(|| part.to_owned()));
    }
    Some(parts.join(", ")).filter(|address| address.contains(char::is_alphabetic))
}
