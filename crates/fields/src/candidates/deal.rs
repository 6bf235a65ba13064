//! Whether a property is for sale or to let.

use garimpo_page::text::{Words, plain, title_parts};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::title::own_part;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::Declared;
use crate::declared::values::{has_type, last_part, text_in};
use crate::{Fields, Source, Transaction};

static SALE: Words = Words::new(
    "venda, vende, vende-se, vendo, comprar, for sale, to buy, sell, venta, vente, ventes, a vendre, vendita, \
     kaufen, kauf, kaufpreis, verkauf, te koop, vraagprijs, koopprijs, sprzedaz, sprzedam, prodej, prodaja, \
     продаж*, продам, 販売価格, 中古, 購入",
);
static RENT: Words = Words::new(
    "aluguel, alugar, aluga, aluga-se, alugo, locacao, arrendar, arrendamento, temporada, rent, \
     rental, to let, for lease, alquiler, arriendo, renta, a louer, loyer, locations, a la location, affitto, \
     izdavanje, miete, mieten, \
     kaltmiete, mietpreis, vermieten, te huur, huren, huurprijs, wynajem, wynajecia, pronajem, \
     аренд*, оренд*, 賃貸物件, 賃貸マンション, 賃貸アパート",
);
/// Other links that say "for sale" are a menu's.
static TAG_NAMES: Words = Words::new("breadcrumb*, status, label, labels, badge*");
static LABEL: Words = Words::new(
    "status, property status, listing status, listing type, purpose, offer type, finalidade, negocio, tipo de negocio, \
     transacao, operacion, tipo de operacion, contratto, transaction, vermarktungsart, transakcja",
);
/// In these currencies, next to no monthly rent is this high and next to no home costs less.
const DEAR: (&[&str], f64) =
    (&["AUD", "BRL", "CAD", "CHF", "EUR", "GBP", "NZD", "PLN", "USD"], 60_000.0);

/// Sale or rent, if `text` has words for only one of them.
pub fn transaction_in(text: &str) -> Option<Transaction> {
    match (SALE.are_in(text), RENT.are_in(text)) {
        (true, false) => Some(Transaction::Sale),
        (false, true) => Some(Transaction::Rent),
        _ => None,
    }
}

pub fn declared_transaction(node: &Value) -> Option<Transaction> {
    let function =
        text_in(node, "businessFunction").map(|term| last_part(&term).to_ascii_lowercase());
    if has_type(node, &["RentAction", "OfferForLease"]) || function.as_deref() == Some("leaseout") {
        Some(Transaction::Rent)
    } else {
        let is_sale = has_type(node, &["BuyAction", "SellAction", "OfferForPurchase"]);
        (is_sale || function.as_deref() == Some("sell")).then_some(Transaction::Sale)
    }
}

pub fn all(
    cells: &Cells,
    declared: &Declared,
    price: Option<&Candidate>,
    so_far: &Fields,
) -> Vec<Candidate> {
    let mut all = Vec::from_iter(declared.nodes().filter_map(|(source, node)| {
        Some(Candidate::new(declared_transaction(node)?.name(), source, "declared", 3.0))
    }));
    let is_tag = |part: &&str| SALE.are_all_of(part) || RENT.are_all_of(part);
    let path = cells.page.url.as_ref().map(|url| {
        plain(&percent_decode_str(url.path()).decode_utf8_lossy()).replace(['-', '_'], " ")
    });
    let tags = cells.near(12).map(|(_, cell)| cell).filter(|cell| {
        cell.words <= if cell.place.is_link { 7 } else { 4 }
            && !(cell.place.is_control || cell.place.is_hidden)
            && (!cell.place.is_link || cells.is_named(cell.element, &TAG_NAMES))
    });
    let is_dear = so_far.price >= Some(DEAR.1)
        && so_far.currency.as_deref().is_some_and(|code| DEAR.0.contains(&code));
    let said = [
        (price.and_then(|price| price.deal), "by the price's label or period", 4.0),
        (transaction_in(&cells.heading_text), "in the heading", 3.0),
        (transaction_in(own_part(cells)), "in the title", 2.5),
        (cells.pairs(&LABEL).find_map(|pair| transaction_in(&plain(pair.value))), "labelled", 2.4),
        (
            title_parts(&cells.title).into_iter().filter(is_tag).find_map(transaction_in),
            "a part of the title",
            2.0,
        ),
        (path.and_then(|path| transaction_in(&path)), "in the URL", 1.5),
        (
            transaction_in(&Vec::from_iter(tags.map(|cell| &*cell.text)).join("\n")),
            "a tag by the heading",
            1.0,
        ),
        (is_dear.then_some(Transaction::Sale), "too dear for a rent", 0.5),
        (transaction_in(&cells.title), "anywhere in the title", -0.4),
    ];
    all.extend(said.into_iter().filter_map(|(deal, origin, prior)| {
        Some(Candidate::new(deal?.name(), Source::Text, origin, prior))
    }));
    for candidate in
        all.iter_mut().filter(|candidate| candidate.choice.datum.text() == Some("rent"))
    {
        candidate.add(
            "a rent that dear, with no period",
            (is_dear && so_far.rent_period.is_none()).into(),
            -2.0,
        );
    }
    all
}
