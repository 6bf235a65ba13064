//! What the words around a sum of money say it is.

use garimpo_page::text::{self, Words, bare, leading_area_unit, numbers, word_count};

use crate::RentPeriod;
use crate::cells::Cells;

/// No monthly fee is this large, so "Condomínio" before such a sum is a place's name.
const LARGEST_FEE: f64 = 50_000.0;

pub static PRICE: Words = Words::new(
    "price, asking, you pay, valor, preco, precio, prix, prezzo, preis, prijs, cena, pris, цена, ціна, \
     стоимость, 価格, מחיר, السعر, 가격, gia, harga, fiyat, hinta, hind, kaina, pret, τιμη, investimento, offers over, offers in excess of, oiro",
);
/// Labels that name the price even after a word for something else.
pub static ASKED: Words = Words::new(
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
     loan, income, rendimento, est, estimat*, zestimate, average, avg, median, medio, media, \
     assess*, market price, market value, avaliacao, last sold, sold for, sold price, shipping, delivery, postage, frete, \
     envio, entrega, versand*, livraison, orders, order, spend, compras, pedido*, acima de, \
     subtotal, total, pacote, cart, basket, carrinho, carrito, save, saving*, economi*, ahorr*, \
     desconto, discount, cashback, coupon, cupom, credit, gift, reward*, \
     invoice, trade-in, per item, each from, grundpreis, lowest price, najnizsza, \
     min, max, minimo, maximo, ate, hasta, up to, under, unit price, m2, sqft, sq ft, sq. ft, \
     square f*, metro quadrado, za metr, warranty, garantia, protection, stellplatz, \
     管理費, 積立, ローン, 賃料等,  想定, 敷金, 礼金, 単価, 支払, 年間",
);
/// What follows a sum that is a rate, a saving or a fee.
pub static OTHER_AFTER: Words = Words::new(
    "m2, m 2, sqm, sqft, sq, square, ft2, metro, м2, mq, qm, acre, ha, kg, oz, lb, ml, off, \
     de desconto, desconto, discount, value, cashback, credit, gift, bonus, sem juros, s/ juros, \
     de entrada, de condominio, condominio, de iptu, iptu, expensas, de gastos, nebenkosten, \
     deposit, down, shipping, delivery, de frete, or more, and above, and up, hoa, in rewards, \
     instant savings, savings",
);
static PER: Words = Words::new("per, por, pro, par, el, o, le, al, za, a");
static PERIODS: [(RentPeriod, Words); 4] = [
    (
        RentPeriod::Month,
        Words::new(
            "month, monthly, mo, mth, calendar month, pcm, pm, p.m, p/m, mes, mensal, mensual*, mois, mese, monat*, mtl, maand, mnd, mies*, mc, месяц, мес, 月",
        ),
    ),
    (
        RentPeriod::Week,
        Words::new(
            "week, weekly, wk, pw, p/w, p.w, pppw, semana*, semaine, settimana, woche, tydzien, неделю",
        ),
    ),
    (
        RentPeriod::Day,
        Words::new(
            "night, nightly, day, daily, diaria, dia, noite, noche, nuit, jour, notte, nacht, doba, сутки",
        ),
    ),
    (
        RentPeriod::Year,
        Words::new(
            "year, yearly, yr, annum, annual*, pa, p.a, ano, anual, an, anno, jahr, jaar, rok, год",
        ),
    ),
];
/// Labels of the price that the asking price is set against.
pub static FORMER: Words = Words::new(
    "was, old, original, previous*, before, regular, normal, anterior, antes, antigo, list price, \
     statt, compare at, prix barre, puvodni, bezna, старая",
);
/// The maker's price, which is the one asked where the page has no other.
pub static RECOMMENDED: Words =
    Words::new("retail, msrp, rrp, srp, uvp, prix conseille, listino, adviesprijs");
pub static FROM: Words = Words::new("from, ab, vanaf");
pub static WITHOUT_TAX: Words = Words::new(
    "excl, excluding, ex vat, ex. vat, ex tax, ex gst, without vat, before tax, plus vat, + vat, +vat, + iva, +iva, \
     sin iva, sem iva, s/ iva, senza iva, iva esclusa, ht, hors taxe*, netto, zzgl. mwst, zzgl mwst, exkl, ekskl, \
     ohne mwst, bez dph, bez vat, bez pdv, bez pvn, brez ddv, fara tva, без ндс, 税抜",
);
pub static WITH_TAX: Words = Words::new(
    "incl, including, inc vat, inc. vat, inc gst, with vat, con iva, com iva, iva incl*, ttc, brutto, inkl, s dph, \
     z vat, z ddv, cu tva, с ндс, 税込",
);
/// A price that not every buyer gets.
pub static RESTRICTED: Words = Words::new(
    "member*, club, clube, loyalty, subscri*, socio*, assinante*, mitglied*, adherent*, with card, con tarjeta, \
     with code, with coupon, wholesale, trade price, atacado, mayorista, used, refurbished",
);
/// Where these are written, `$` is as likely to be a peso.
static SPANISH: Words =
    Words::new("precio, venta, alquiler, arriendo, banos, recamaras, carrito, descripcion");
pub static ON_REQUEST: Words = Words::new(
    "sob consulta, a consultar, consulte, consulte-nos, consultar, a combinar, on request, \
     upon request, on application, poa, call for price, contact for price, auf anfrage, \
     op aanvraag, sur demande, nous consulter, su richiesta, trattativa riservata, \
     consultar precio, zapytaj o cene",
);
pub static PRICE_NAMES: Words =
    Words::new("price*, preco*, valor*, precio*, prix, prezzo, preis, prijs, cena");
pub static OLD_NAMES: Words = Words::new(
    "old price, price old, oldprice, was price, price was, list price, compare at, compare price, \
     price compare, strike*, line through, crossed, original price, price original, previous, \
     preco de, preco antigo, valor antigo, rrp, barred, erased, price standard, standard price, full price",
);
pub static OTHER_NAMES: Words = Words::new(
    "saving*, installment*, parcela*, mortgage*, shipping, delivery, unit price, price tax, per unit",
);
pub static NOW_NAMES: Words =
    Words::new("sale*, special, final, current, now, actual, offer price, discounted");

pub fn last_clause(text: &str) -> &str {
    let text = text.trim_end().trim_end_matches(['-', '|', '–', '.']);
    let cut = [" - ", " | ", "! ", "; ", ", ", " · ", " • ", " – "]
        .map(|mark| Some(text.rfind(mark)? + mark.len()));
    &text[cut.into_iter().flatten().max().unwrap_or(0)..]
}

/// What follows `/` or `per`, or else the sum itself.
pub fn unit_after(after: &str) -> &str {
    let after =
        after.trim_start_matches([' ', '/', '(', '*', '.']).trim_start_matches(",-").trim_start();
    PER.leading(after).map_or(after, |length| after[length..].trim_start())
}

/// Whether the label makes the sum a fee, a tax, a saving or a rate.
pub fn names_other_sum(label: &str, value: f64, in_heading: bool) -> bool {
    let fee = CONDOMINIUM.last_end(label).filter(|_| value < LARGEST_FEE);
    let Some(end) = OTHER_SUM.last_end(label).max(fee) else { return false };
    // In `70 m² R$ 900` the unit is the area's, not a rate's.
    let is_area = numbers(label).any(|(_, digits)| {
        let rest = label[digits.end..].trim_start();
        leading_area_unit(rest).is_some_and(|(_, length)| label.len() - rest.len() + length >= end)
    });
    let is_overruled = ASKED.last_end(label).is_some_and(|asked| asked > end)
        && (word_count(label) > 3 || bare(&label[end..]) == "por");
    !(is_area || is_overruled || in_heading && word_count(&label[end..]) > 0)
}

/// `12x R$ 99`, `10 x de R$ 99`, `+ 7,90 €` and `-$5`.
pub fn is_instalment_or_extra(before: &str) -> bool {
    let text = before.trim_end();
    let times = text.trim_end_matches("de").trim_end().trim_end_matches("sem juros").trim_end();
    let count = times.strip_suffix(['x', '×']).map(str::trim_end);
    count.is_some_and(|count| count.ends_with(|c: char| c.is_ascii_digit()))
        || text.ends_with('+')
        || text == "-" && before == text
}

/// The period that `text` starts with.
pub fn period_at(text: &str) -> Option<RentPeriod> {
    PERIODS.iter().find(|(_, words)| words.leading(text).is_some()).map(|(period, _)| *period)
}

/// The period that a label names. Two-letter words are too often something else there.
pub fn period_in(label: &str) -> Option<RentPeriod> {
    let names = |words: &Words| words.find_all(label).any(|found| found.len() > 2);
    PERIODS.iter().find(|(_, words)| names(words)).map(|(period, _)| *period)
}

/// The ISO code that a sign stands for on this page.
pub fn currency(cells: &Cells, sign: &'static str) -> Option<&'static str> {
    let own = cells.page.url.as_ref().or(cells.page.declared.canonical.as_ref());
    let country = own.and_then(|url| url.host_str()?.rsplit('.').next()).unwrap_or("");
    let is_shared = matches!(sign, "$" | "pesos" | "dollars");
    text::currency(
        sign,
        country,
        is_shared
            && *cells.is_spanish.get_or_init(|| {
                cells.near(200).any(|(_, cell)| cell.words < 20 && SPANISH.are_in(&cell.text))
            }),
    )
}
