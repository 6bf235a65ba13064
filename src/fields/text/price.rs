//! Which of the sums on a page is the entity's price.

use super::content::{Cell, Content};
use super::status::transaction_in;
use crate::fields::Transaction;
use crate::fields::amounts::{self, Money};
use crate::fields::words::{Words, bare, share_in, tail, word_count};

/// A sum needs this much evidence, after its distance from the heading is taken off.
const LEAST_MERIT: f64 = 0.3;
/// No monthly fee is this large, so "Condomínio" before such a sum is a place's name.
const LARGEST_FEE: f64 = 50_000.0;

static PRICE: Words = Words::new(
    "price, asking, valor, preco, precio, prix, prezzo, preis, prijs, cena, pris, цена, ціна, \
     стоимость, 価格, investimento, offers over, offers in excess of, oiro",
);
/// Labels that name the price even after a word for something else.
static ASKED: Words = Words::new(
    "por, por apenas, now, venda, aluguel, locacao, arrendamento, rent, sale price, for sale, \
     our price, your price, current price, venta, alquiler, arriendo, renta, loyer, affitto, \
     kaufpreis, kaltmiete, nettokaltmiete, miete, mietpreis, huurprijs, vraagprijs, koopprijs, \
     a partir de, starting from, starting at, desde, 販売価格, 賃料",
);
static CONDOMINIUM: Words = Words::new("condominio, condo");
static OTHER_SUM: Words = Words::new(
    "cond, iptu, itr, imi, taxa*, tax, taxes, fee, fees, hoa, dues, maint*, service charge*, \
     ground rent, rates, levy, levies, expensas, gastos, comunidad, ibi, administracion, \
     mantenimiento, charges, honoraires, taxe, spese, nebenkosten, heizkosten, betriebskosten, \
     hausgeld, warmmiete, servicekosten, kosten, czynsz, opłat*, seguro, insurance, deposit, \
     bond, caucao, fianza, kaution, kaucja, borg, waarborg, provision, commission, comissao, \
     entrada, sinal, down payment, parcela*, prestac*, mensais, cuota*, installment*, \
     instalment*, payment*, pay in, mortgage, financ*, hipoteca*, hypothe*, kredyt*, rata, raty, \
     loan, income, rendimento, est, estimate*, zestimate, average, avg, median, medio, media, \
     assess*, avaliacao, last sold, sold for, sold price, shipping, delivery, postage, frete, \
     envio, entrega, versand*, livraison, orders, order, spend, compras, pedido*, acima de, \
     subtotal, total, pacote, cart, basket, carrinho, carrito, save, saving*, economi*, ahorr*, \
     desconto, discount, cashback, coupon, cupom, credit, gift, reward*, was, old, original, \
     previous, anterior, antes, antigo, list price, retail, msrp, rrp, uvp, statt, compare at, \
     min, max, minimo, maximo, ate, hasta, up to, under, unit price, m2, sqft, sq ft, sq. ft, \
     square f*, metro quadrado, za metr, warranty, garantia, protection, stellplatz, \
     管理費, 積立, ローン, 賃料等,  想定, 敷金, 礼金, 単価, 支払, 年間",
);
/// What follows a sum that is a rate, a saving or a fee.
static OTHER_AFTER: Words = Words::new(
    "m2, m 2, sqm, sqft, sq, square, ft2, metro, м2, mq, qm, acre, ha, kg, oz, lb, ml, off, \
     de desconto, desconto, discount, value, cashback, credit, gift, bonus, sem juros, s/ juros, \
     de entrada, de condominio, condominio, de iptu, iptu, expensas, de gastos, nebenkosten, \
     deposit, down, shipping, delivery, de frete, or more, and above, and up, hoa, in rewards, \
     instant savings, savings",
);
static PER: Words = Words::new("per, por, pro, par, el, o, le, al, za, a");
static PERIOD: Words = Words::new(
    "month, monthly, mo, mth, pcm, pm, p.m, p/m, pw, week, wk, night, mes, mensal, mensual*, \
     diaria, dia, noite, mois, mese, monat, mtl, maand, mnd, mies*, mc, месяц, 月",
);
static REGULAR: Words = Words::new("regular, normal");
static ON_REQUEST: Words = Words::new(
    "sob consulta, a consultar, consulte, consulte-nos, consultar, a combinar, on request, \
     upon request, on application, poa, call for price, contact for price, auf anfrage, \
     op aanvraag, sur demande, nous consulter, su richiesta, trattativa riservata, \
     consultar precio, zapytaj o cene",
);
static PRICE_NAMES: Words =
    Words::new("price*, preco*, valor*, precio*, prix, prezzo, preis, prijs, cena");
pub static OLD_NAMES: Words = Words::new(
    "old price, price old, oldprice, was price, price was, list price, compare at, compare price, \
     price compare, saving*, strike*, line through, crossed, original price, price original, previous, \
     preco de, preco antigo, valor antigo, rrp, msrp, installment*, parcela*, mortgage*",
);

#[derive(Debug, Clone)]
pub struct Price {
    pub value: f64,
    /// As [`Money::sign`]; a labelled number may have none.
    pub sign: Option<&'static str>,
    /// What its label or its period says.
    pub transaction: Option<Transaction>,
    pub cell: usize,
    /// With at most a few words on either side.
    is_alone: bool,
    /// With at most one word, which no slogan is.
    is_bare: bool,
    merit: f64,
}

pub fn read(content: &Content, is_property: bool) -> Option<Price> {
    let mut prices = Vec::new();
    for (at, cell) in content.cells.iter().enumerate() {
        if cell.is_struck || cell.is_link || !cell.text.contains(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let sums = amounts::sums(&cell.text);
        prices.extend((0..sums.len()).filter_map(|nth| weigh(content, at, &sums, nth)));
        if sums.is_empty() {
            prices.extend(unsigned(content, at));
        }
    }
    // A property at 1 is a placeholder.
    prices.retain(|price| price.value > if is_property { 9.0 } else { 0.0 });
    // `R` and `RS` are initials more often than they are rand and rupees.
    prices.retain(|price| match price.sign {
        Some("ZAR") => price.is_alone && price.value >= 1e3,
        Some("rs") => content.cells[price.cell].written.contains("Rs"),
        _ => true,
    });
    drop_old_prices(content, &mut prices, is_property);

    let in_title = amounts::sums(&content.title);
    let merit = |price: &Price| {
        let is_echo = |other: &Price| other.value == price.value && other.cell != price.cell;
        let is_in_title = in_title.iter().any(|sum| sum.value == price.value);
        let is_only = price.is_bare
            && prices.iter().all(|other| !other.is_alone || other.value == price.value);
        price.merit
            + weight(is_only, 1.6)
            + weight(prices.iter().any(is_echo), 0.7)
            + weight(is_in_title, 2.0)
    };
    let merits = prices.iter().take(500).map(|price| (merit(price), price));
    match merits.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((merit, best)) if merit >= LEAST_MERIT => {
            (!is_on_request(content, best.cell)).then(|| best.clone())
        }
        _ => from_title(content, &in_title),
    }
}

/// The one sum in a `<title>`, where a page that draws its price with a script often has it.
fn from_title(content: &Content, sums: &[Money]) -> Option<Price> {
    let [sum] = sums else { return None };
    let label = tail(last_clause(&content.title[..sum.at.start]), 5);
    let is_price = !names_other_sum(label, sum.value, true)
        && !label.ends_with(" de")
        && !label.ends_with("from")
        && OTHER_AFTER.leading(unit_after(&content.title[sum.at.end..])).is_none()
        && share_in(&content.heading_text(), &content.title) >= 0.3
        && !matches!(sum.sign, "ZAR" | "rs");
    let (value, sign) = (sum.value, Some(sum.sign));
    is_price.then_some(Price {
        value,
        sign,
        transaction: None,
        cell: 0,
        is_alone: true,
        is_bare: false,
        merit: 0.0,
    })
}

/// Whether the page shows this sum struck out, or marked as an old price.
pub fn is_former(content: &Content, value: f64) -> bool {
    content.near(40).into_iter().map(|at| &content.cells[at]).any(|cell| {
        amounts::sums(&cell.text).iter().any(|sum| sum.value == value)
            && !cell.is_hidden
            && (cell.is_struck || content.is_named(cell.element, &OLD_NAMES))
    })
}

fn weight(holds: bool, weight: f64) -> f64 {
    if holds { weight } else { 0.0 }
}

/// The `nth` sum of a cell with its evidence, unless the words around it name something else.
fn weigh(content: &Content, at: usize, sums: &[Money], nth: usize) -> Option<Price> {
    let (cell, sum) = (&content.cells[at], &sums[nth]);
    let before = &cell.text[nth.checked_sub(1).map_or(0, |last| sums[last].at.end)..sum.at.start];
    let after = &cell.text[sum.at.end..sums.get(nth + 1).map_or(cell.text.len(), |s| s.at.start)];
    let is_range_end = nth > 0 && matches!(before.trim(), "-" | "–" | "a" | "to" | "~");
    let in_heading = content.heading_cells.contains(&at);

    // Prose goes on around a sum that is only set in bold.
    let flows = |other: usize| {
        let other = content.cells.get(other)?;
        let is_inline =
            matches!(&*content.page.elements[cell.element].tag, "b" | "strong" | "span" | "em");
        (is_inline && content.holds(other.element, cell.element)).then_some(&*other.text)
    };
    let lead = if word_count(before) == 0 && nth == 0 { flows(at.wrapping_sub(1)) } else { None };
    let before = lead.unwrap_or(before);
    let after = if after.is_empty() { flows(at + 1).unwrap_or(after) } else { after };
    let label = match content.label(at) {
        Some(label) if word_count(before) == 0 && nth == 0 => &label.text,
        _ => tail(last_clause(before), 5),
    };
    let unit = unit_after(after);
    let leads_on =
        nth + 1 < sums.len() && word_count(after) <= 2 || after.trim_end().ends_with(':');
    // In `R$ 900 Condomínio R$ 80` the word is the next sum's label.
    let is_its_own = !leads_on || after.contains('/');
    let is_other = names_other_sum(label, sum.value, in_heading)
        || OTHER_AFTER.leading(unit).is_some() && is_its_own
        || is_instalment_or_extra(before)
        || bare(tail(label, 1)) == "de" && has_later_price(content, at, sums.len() > nth + 1)
        || content.is_named(cell.element, &OLD_NAMES) && !ASKED.are_in(label);
    if is_other || is_range_end {
        return None;
    }
    let is_periodic = PERIOD.leading(unit).is_some();
    let is_alone = word_count(before) <= 3 && word_count(after) <= 3;
    let is_bare = word_count(before) + word_count(after) <= 1;
    let is_reduced = bare(label) == "por"
        && content.cells[at.saturating_sub(3)..=at]
            .iter()
            .any(|cell| cell.text.starts_with("de:") || cell.is_struck);
    let merit = weight(is_alone, 2.5)
        + weight(is_reduced, 1.5)
        + weight(PRICE.are_in(label) || ASKED.are_in(tail(label, 3)), 2.0)
        + weight(is_alone && content.is_named(cell.element, &PRICE_NAMES), 2.0)
        + weight(is_periodic && !is_alone, 1.0)
        + weight(in_heading, 2.0)
        - weight(REGULAR.are_in(label), 2.0)
        - remoteness(content, at);
    let transaction = transaction_in(label).or(is_periodic.then_some(Transaction::Rent));
    Some(Price {
        value: sum.value,
        sign: Some(sum.sign),
        transaction,
        cell: at,
        is_alone,
        is_bare,
        merit,
    })
}

/// A number with no currency is a price only when it is labelled as one, as in `Price: 450,000`.
fn unsigned(content: &Content, at: usize) -> Option<Price> {
    let text = &content.cells[at].text;
    let (value, digits) = amounts::numbers(text).next()?;
    let label = match &text[..digits.start] {
        "" => &content.label(at)?.text,
        before => before,
    };
    let is_price = digits.end == text.len()
        && text[digits].contains(['.', ',', ' '])
        && word_count(label) <= 3
        && PRICE.leading(label).is_some()
        && !names_other_sum(label, value, false);
    is_price.then(|| Price {
        value,
        sign: amounts::trailing_sign(label.trim_end_matches([' ', ':', ')'])).map(|sign| sign.0),
        transaction: transaction_in(label),
        cell: at,
        is_alone: true,
        is_bare: false,
        merit: 3.5 - remoteness(content, at),
    })
}

fn remoteness(content: &Content, at: usize) -> f64 {
    let Cell { is_hidden, is_control, .. } = content.cells[at];
    let distance = content.distance(at) as f64;
    let is_above = at < content.heading_cells.start;
    (1.0 + distance / 2.0).ln() * if is_above { 1.2 } else { 0.9 }
        + weight(is_hidden, 1.5)
        + weight(is_control, 1.5)
}

fn last_clause(text: &str) -> &str {
    let text = text.trim_end().trim_end_matches(['-', '|', '–', '.']);
    let cut = [" - ", " | ", "! ", "; ", ", ", " · ", " • ", " – "]
        .map(|mark| Some(text.rfind(mark)? + mark.len()));
    &text[cut.into_iter().flatten().max().unwrap_or(0)..]
}

/// What follows `/` or `per`, or else the sum itself.
fn unit_after(after: &str) -> &str {
    let after =
        after.trim_start_matches([' ', '/', '(', '*', '.']).trim_start_matches(",-").trim_start();
    PER.leading(after).map_or(after, |length| after[length..].trim_start())
}

fn names_other_sum(label: &str, value: f64, in_heading: bool) -> bool {
    let fee = CONDOMINIUM.last_end(label).filter(|_| value < LARGEST_FEE);
    let Some(end) = OTHER_SUM.last_end(label).max(fee) else { return false };
    // In `70 m² R$ 900` the unit is the area's, not a rate's.
    let is_area = amounts::numbers(label).any(|(_, digits)| {
        let rest = label[digits.end..].trim_start();
        amounts::leading_area_unit(rest)
            .is_some_and(|(_, length)| label.len() - rest.len() + length >= end)
    });
    let is_overruled = ASKED.last_end(label).is_some_and(|asked| asked > end)
        && (word_count(label) > 3 || bare(&label[end..]) == "por");
    !(is_area || is_overruled || in_heading && word_count(&label[end..]) > 0)
}

/// `12x R$ 99`, `10 x de R$ 99`, `+ 7,90 €` and `-$5`.
fn is_instalment_or_extra(before: &str) -> bool {
    let text = before.trim_end();
    let times = text.trim_end_matches("de").trim_end().trim_end_matches("sem juros").trim_end();
    let count = times.strip_suffix(['x', '×']).map(str::trim_end);
    count.is_some_and(|count| count.ends_with(|c: char| c.is_ascii_digit()))
        || text.ends_with('+')
        || text == "-" && before == text
}

/// Whether `de R$ 800` is followed by `por R$ 500`.
fn has_later_price(content: &Content, at: usize, is_in_cell: bool) -> bool {
    let mut later = content.cells[at + 1..].iter().take(2);
    is_in_cell || later.any(|cell| cell.text.starts_with("por"))
}

/// Of two prices side by side, with nothing to tell them apart, the higher is the old one.
fn drop_old_prices(content: &Content, prices: &mut Vec<Price>, is_property: bool) {
    let deepest_cut = if is_property { 0.7 } else { 0.25 };
    let mut old = Vec::new();
    for (at, pair) in prices.windows(2).enumerate() {
        let [a, b] = pair else { continue };
        let (first, second) = (&content.cells[a.cell], &content.cells[b.cell]);
        let is_pair = b.cell - a.cell <= 2
            && a.is_alone
            && b.is_alone
            && a.sign == b.sign
            && first.is_hidden == second.is_hidden
            && !second.is_control
            && (b.transaction.is_none() || a.transaction == b.transaction)
            && content.page.elements[content.common(first, second)].text.len() <= 120;
        let is_reduced = |old: &Price, new: &Price| {
            new.value < old.value && new.value >= old.value * deepest_cut
        };
        let is_next = b.cell - a.cell <= 1 || b.merit >= a.merit - 0.5;
        if is_pair && is_next && is_reduced(a, b) {
            old.push(at);
        } else if is_pair && is_reduced(b, a) {
            old.push(at + 1);
        }
    }
    let mut places = 0..;
    prices.retain(|_| places.next().is_some_and(|at| old.binary_search(&at).is_err()));
}

/// Whether the page says "price on request" nearer to the heading than the best sum stands.
fn is_on_request(content: &Content, best: usize) -> bool {
    let says_so = |at: usize| {
        let cell = &content.cells[at];
        let label = content.label(at).map_or("", |label| &label.text);
        let is_of_price = PRICE.are_in(&cell.text)
            || PRICE.are_in(label)
            || content.is_named(cell.element, &PRICE_NAMES)
            || ON_REQUEST.are_all_of(&cell.text) && word_count(&cell.text) > 1;
        let is_of_fee = [label, &cell.text].iter().any(|text| names_other_sum(text, 0.0, false));
        is_of_price && !is_of_fee && !cell.is_hidden && !cell.is_control && !cell.is_link
    };
    let is_phrase = |text: &str| word_count(text) <= 5 && ON_REQUEST.are_in(text);
    let is_labelled = content.label(best).is_some_and(|label| ASKED.are_in(&label.text));
    let rivals = content.near(30).into_iter().filter(|&at| at != best);
    !is_labelled
        && rivals
            .filter(|&at| {
                at > best && best < content.heading_cells.start
                    || content.distance(at) < content.distance(best)
            })
            .any(|at| is_phrase(&content.cells[at].text) && says_so(at))
}
