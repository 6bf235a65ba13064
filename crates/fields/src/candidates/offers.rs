//! The prices that a page declares.

use garimpo_page::text::{Words, leading_sign, plain, prices};
use serde_json::Value;

use super::area::unit_of;
use super::availability::declared_state;
use super::deal::declared_transaction;
use super::price::{FOR_MEMBERS, FORMER_SIGNS, NET, OTHER_SUM};
use super::price_words::{currency, period_in};
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::Declared;
use crate::declared::values::{
    all as each, has_type, last_part, number, number_in, text_in, text_of,
};
use crate::{Availability, RentPeriod, Source};

pub const LISTED: &str = "declared as a list price";
const SOLD_OUT: &str = "a sold-out offer";
pub const OUTDONE: &str = "another offer is open to any buyer, with tax";
const MAX_OFFERS: usize = 30;

static LIST_TYPES: Words = Words::new(
    "listprice, list price, strikethroughprice, msrp, srp, regularprice, minimumadvertisedprice",
);
/// The `priceType`, `priceComponentType` or `name` of a sum that is not the price.
static OTHER_TYPES: Words = Words::new(
    "invoiceprice, installment, downpayment, activationfee, cleaningfee, condominio, iptu, taxa, fee, deposit, shipping, delivery",
);
/// In these, a full stop before three digits groups thousands, whatever the standard says.
const WITHOUT_CENTS: [&str; 10] =
    ["ARS", "CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "VND"];

/// `shown` has the sums of the page's text.
pub fn all(
    cells: &Cells,
    declared: &Declared,
    shown: &[Candidate],
    is_property: bool,
) -> Vec<Candidate> {
    let mut all = Vec::new();
    let named_currency = |node: &Value| code(cells, &text_in(node, "priceCurrency")?);
    let any_currency = declared.nodes().find_map(|(_, node)| named_currency(node));
    let offers = declared.nodes().filter_map(|(source, node)| {
        let mut prices = ["price", "lowPrice", "minPrice"]
            .into_iter()
            .flat_map(|name| each(node, name))
            .peekable();
        prices.peek().is_some().then_some((source, node, prices))
    });
    for (nth, (source, node, prices)) in offers.take(MAX_OFFERS).enumerate() {
        let is_specification = each(node, "@type")
            .filter_map(Value::as_str)
            .any(|kind| kind.ends_with("Specification"));
        let keys = ["priceType", "priceComponentType"]
            .into_iter()
            .chain(is_specification.then_some("name"));
        let kinds = String::from_iter(
            keys.filter_map(|key| Some(plain(last_part(&text_in(node, key)?)) + " ")),
        );
        let period = period_of(node);
        let is_rate = period.is_none()
            && (unit_of(node).is_some() || each(node, "referenceQuantity").any(is_measure));
        let is_restricted = ["validForMemberTier", "eligibleCustomerType"]
            .iter()
            .any(|key| each(node, key).next().is_some())
            || each(node, "eligibleQuantity").any(|quantity| {
                each(quantity, "minValue").filter_map(number).any(|least| least > 1.0)
            });
        let is_net = each(node, "valueAddedTaxIncluded").any(|value| {
            *value == false || value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("false"))
        });
        let state = text_in(node, "availability").and_then(|term| declared_state(&term, false));
        for price in prices.take(3) {
            let unit = named_currency(node)
                .or_else(|| any_currency.clone())
                .or_else(|| code(cells, price.as_str()?));
            for (value, is_unusual) in readings(price, unit.as_deref(), is_property) {
                let mut candidate = Candidate::new(value, source, "a declared offer", 3.5)
                    .under(&kinds)
                    .in_unit(unit.as_ref())
                    .when("the less likely reading of its separator", is_unusual, -1.5)
                    .by("a later offer", (nth as f64).ln_1p(), -0.3)
                    .when(LISTED, LIST_TYPES.are_in(&kinds), -7.0)
                    .when(
                        OTHER_SUM,
                        is_rate
                            || OTHER_TYPES.are_in(&kinds)
                            || has_type(node, &["DeliveryChargeSpecification"]),
                        -9.0,
                    )
                    .when(FOR_MEMBERS, is_restricted, -5.0)
                    .when(NET, is_net, -1.0)
                    .when(SOLD_OUT, state == Some(Availability::OutOfStock), -1.2);
                (candidate.choice.period, candidate.deal) = (period, declared_transaction(node));
                all.push(candidate);
            }
        }
    }
    let flaws = [LISTED, OTHER_SUM, FOR_MEMBERS, NET, SOLD_OUT];
    if all.iter().any(|offer| !flaws.iter().any(|flaw| offer.has(flaw))) {
        for offer in all.iter_mut().filter(|offer| offer.has(NET) || offer.has(SOLD_OUT)) {
            offer.add(OUTDONE, 1.0, -3.0);
        }
    }
    let unit = declared
        .meta(&["product:price:currency", "og:price:currency", "product:sale_price:currency"])
        .find_map(|text| code(cells, text));
    if let Some(written) = declared
        .meta(&["product:sale_price:amount", "product:price:amount", "og:price:amount"])
        .find(|text| number_in(text).is_some())
    {
        all.extend(readings(&written.into(), unit.as_deref(), is_property).map(
            |(value, is_unusual)| {
                let candidate =
                    Candidate::new(value, Source::OpenGraph, "an Open Graph price", 3.0)
                        .in_unit(unit.as_ref());
                candidate.when("the less likely reading of its separator", is_unusual, -1.5)
            },
        ));
    }
    all.iter_mut().for_each(|offer| check_against(offer, shown, is_property));
    all
}

/// What the visitor sees of a declared price.
fn check_against(offer: &mut Candidate, shown: &[Candidate], is_property: bool) {
    let value = offer.choice.datum.number().unwrap_or(0.0);
    let main =
        || shown.iter().filter(|sum| !sum.has("beside the main content") && !sum.has("in a link"));
    let twins = || main().filter(|sum| sum.choice.datum.number() == Some(value));
    let is_shown = twins().next().is_some();
    let is_shown_only_as =
        |signs: &[&str]| is_shown && twins().all(|twin| signs.iter().any(|sign| twin.has(sign)));
    // Cents given as units, or `450.000` given as a JSON number.
    let is_scaled = |sum: &Candidate| {
        [100.0, 1e3, 1e-3].iter().any(|scale| {
            sum.choice
                .datum
                .number()
                .is_some_and(|shown| (value / shown / scale - 1.0).abs() < 1e-9)
        })
    };
    let is_nines =
        value >= 9_999_999.0 && value.to_string().bytes().all(|byte| b"9.".contains(&byte));
    let is_token = value <= 0.01 || value <= 1.0 && (is_property || main().next().is_some());
    let signals = [
        ("shown as a former price", is_shown_only_as(&FORMER_SIGNS), -5.0),
        (
            "shown as another sum",
            is_shown_only_as(&[OTHER_SUM, FOR_MEMBERS, "beside the same price with tax"]),
            -4.0,
        ),
        (
            "not shown, though other prices are",
            !is_shown && main().any(|sum| sum.has("with few words around it")),
            -1.0,
        ),
        ("shown at another scale", !is_shown && main().any(is_scaled), -7.0),
        ("a placeholder", !is_shown && (is_nines || is_token), -9.0),
    ];
    signals.into_iter().for_each(|(name, holds, prior)| offer.add(name, holds.into(), prior));
}

/// The values that a price may stand for, each with whether it is the less likely one. `19.990` has two.
fn readings(
    price: &Value,
    currency: Option<&str>,
    is_property: bool,
) -> impl Iterator<Item = (f64, bool)> + use<> {
    let (usual, written) = (number(price), text_of(price).unwrap_or_default());
    let decimal = written.parse::<f64>().ok().filter(|decimal| {
        *decimal > 0.0 && usual.is_some_and(|usual| usual == (decimal * 1e3).round())
    });
    let has_cents = !is_property && currency.is_none_or(|code| !WITHOUT_CENTS.contains(&code));
    decimal
        .map(|value| (value, !has_cents))
        .into_iter()
        .chain(usual.map(|value| (value, decimal.is_some() && has_cents)))
}

fn is_measure(quantity: &Value) -> bool {
    let unit = text_in(quantity, "unitCode").or_else(|| text_in(quantity, "unitText"));
    unit.is_some_and(|unit| {
        !["C62", "H87", "EA", "ct", "item", "piece"]
            .iter()
            .any(|piece| unit.eq_ignore_ascii_case(piece))
    })
}

/// From a UN/CEFACT code, or as people write it.
fn period_of(node: &Value) -> Option<RentPeriod> {
    let holders = [node].into_iter().chain(each(node, "referenceQuantity"));
    let mut units = holders
        .flat_map(|holder| ["unitCode", "unitText"].map(|key| text_in(holder, key)))
        .flatten();
    units.find_map(|unit| match &*unit {
        "DAY" => Some(RentPeriod::Day),
        "WEE" => Some(RentPeriod::Week),
        "MON" => Some(RentPeriod::Month),
        "ANN" => Some(RentPeriod::Year),
        written => period_in(&plain(written)),
    })
}

/// The ISO code of `brl`, `R$` or `R$ 900`.
fn code(cells: &Cells, written: &str) -> Option<String> {
    if written.len() == 3 && written.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return Some(written.to_ascii_uppercase().replace("RUR", "RUB"));
    }
    let sign = prices(written).next().and_then(|sum| sum.sign());
    currency(cells, sign.or_else(|| Some(leading_sign(written)?.0))?).map(str::to_owned)
}
