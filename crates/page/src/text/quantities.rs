//! Prices and areas in running text, in any language that writes them with digits.

use std::ops::Range;

const CURRENCY_SIGNS: &[char] =
    &['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₺', '₪', '฿', '₫', '₱', '₦', '₴'];
/// Written before or after the amount.
const CURRENCY_CODES: &[&str] = &[
    "aed", "ars", "aud", "brl", "cad", "chf", "clp", "cop", "czk", "dkk", "eur", "gbp", "huf",
    "idr", "inr", "jpy", "kr", "ksh", "mxn", "nok", "nzd", "pkr", "pln", "rp", "rs", "sar", "sek",
    "sgd", "uf", "usd", "zar",
];
const CURRENCY_NAMES: &[&str] = &[
    "crore", "dollars", "euro", "euros", "kč", "lakh", "lakhs", "lei", "pesos", "reais", "tl",
    "zł", "грн", "руб", "万円", "万元", "円", "元", "億", "원",
];
const AREA_UNITS: &[&str] = &[
    "m²", "m2", "m 2", "㎡", "м²", "м2", "mq", "qm", "sqm", "sqft", "sq", "ft²", "ft2", "square",
    "metros", "acres", "平米",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quantity {
    pub kind: QuantityKind,
    /// The digits with their separators, without the unit.
    pub amount: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuantityKind {
    Price,
    Area,
}

/// Where the amount of each price stands in `text`, in order.
pub fn prices(text: &str) -> impl Iterator<Item = Range<usize>> {
    quantities(text).filter(|found| found.kind == QuantityKind::Price).map(|found| found.amount)
}

/// Every price and area, in order. An amount of zero, as an empty cart shows, is none.
pub fn quantities(text: &str) -> impl Iterator<Item = Quantity> {
    // A sign that closes one price does not also open the next number.
    let mut claimed = 0;
    amounts(text).filter_map(move |amount| {
        let before = text[claimed.min(amount.start)..amount.start].trim_end();
        let after = text[amount.end..].trim_start_matches([' ', '\u{a0}', ',', '-']);
        let kind = if ends_with_currency(before) {
            QuantityKind::Price
        } else if let Some(length) = leading_currency(after) {
            // In `3 $450` the sign is the next number's.
            if after[length..].starts_with(|c: char| c.is_ascii_digit()) {
                return None;
            }
            claimed = text.len() - after.len() + length;
            QuantityKind::Price
        } else {
            leading_word(after, AREA_UNITS).map(|_| QuantityKind::Area)?
        };
        let is_zero = !text[amount.clone()].contains(|c| matches!(c, '1'..='9'));
        (!is_zero).then_some(Quantity { kind, amount })
    })
}

/// Numbers such as `7`, `1.250,00` and `450 000`.
fn amounts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let digits_at = |at: usize| bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        end = start + digits_at(start);
        let mut is_punctuated = false;
        loop {
            match bytes.get(end) {
                Some(b'.' | b',' | b'\'') if digits_at(end + 1) > 0 => {
                    is_punctuated |= bytes[end] != b'\'';
                    end += 1 + digits_at(end + 1);
                }
                Some(b' ') if digits_at(end + 1) == 3 && !is_punctuated => {
                    end += 4;
                }
                _ => return Some(start..end),
            }
        }
    })
}

fn ends_with_currency(text: &str) -> bool {
    let text = text.strip_suffix('.').unwrap_or(text);
    let word = &text[text.trim_end_matches(char::is_alphabetic).len()..];
    text.ends_with(CURRENCY_SIGNS)
        || CURRENCY_CODES.iter().any(|code| word.eq_ignore_ascii_case(code))
}

/// The length of the currency that `text` starts with.
fn leading_currency(text: &str) -> Option<usize> {
    match text.chars().next()? {
        // Nearly always written before its amount, as in `2 $ 450`, unless nothing follows.
        '$' | '£' | '₹' if amounts(text).next().is_some_and(|next| next.start <= 4) => None,
        sign if CURRENCY_SIGNS.contains(&sign) => Some(sign.len_utf8()),
        _ => leading_word(text, CURRENCY_CODES).or_else(|| leading_word(text, CURRENCY_NAMES)),
    }
}

fn leading_word(text: &str, words: &[&str]) -> Option<usize> {
    let starts_with = |word: &&&str| {
        text.split_at_checked(word.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(word) && !rest.starts_with(|c: char| c.is_ascii_alphabetic())
        })
    };
    words.iter().find(starts_with).map(|word| word.len())
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;

    fn found(text: &str) -> Vec<&str> {
        prices(text).map(|amount| &text[amount]).collect()
    }

    #[test]
    fn prices_are_found_on_either_side_of_their_currency() {
        assert_eq!(found("3 quartos R$ 1.250,00 2 vagas"), ["1.250,00"]);
        assert_eq!(found("450 000 zł, 900 € 3 Zimmer, CHF 1'200"), ["450 000", "900", "1'200"]);
        assert_eq!(found("Beds 3 $450 or 2 $ 99, Rs. 40, 3980万円"), ["450", "99", "40", "3980"]);
        assert!(found("cart $0.00, 24 hours 5, 12 european rooms").is_empty());
    }

    #[test]
    fn areas_are_not_prices() {
        let kinds: Vec<_> = quantities("72m² 1,200 sq ft 5 squirrels").map(|q| q.kind).collect();
        assert_eq!(kinds, [QuantityKind::Area; 2]);
    }

    #[test]
    fn amounts_of_any_text_are_in_order_and_start_with_a_digit() {
        let pieces = ["1", "000", " ", ".", ",", "$", "€", "zł", "m2", "円", "é", "-", "usd"];
        let mut rng = garimpo_base::seed::rng(1, "quantities");
        for _ in 0..2_000 {
            let text: String = (0..12).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let amounts: Vec<_> = quantities(&text).map(|found| found.amount).collect();
            assert!(amounts.is_sorted_by(|a, b| a.end <= b.start), "{text}");
            assert!(amounts.into_iter().all(|at| crate::text::is_number(&text[at])), "{text}");
        }
    }
}
