//! The one lexer of money and measures, for text as written or [folded](super::plain).

use std::ops::Range;

use garimpo_base::named_enum;

use super::currencies::{IN_THOUSANDTHS, leading_sign, trailing_sign};
use super::numbers::{numbers, spans, starts_with_digit, value_of, value_with_point};

#[rustfmt::skip]
const MULTIPLIERS: &[(&str, f64)] = &[
    ("millions", 1e6), ("million", 1e6), ("millones", 1e6), ("milhoes", 1e6), ("milhões", 1e6),
    ("milhao", 1e6), ("milhão", 1e6), ("mio", 1e6), ("mln", 1e6), ("млн", 1e6), ("mil", 1e3),
    ("tys", 1e3), ("тыс", 1e3), ("mi", 1e6), ("crores", 1e7), ("crore", 1e7), ("cr", 1e7),
    ("lakhs", 1e5), ("lakh", 1e5), ("lacs", 1e5), ("lac", 1e5), ("億", 1e8), ("万", 1e4),
    ("억", 1e8), ("만", 1e4), ("k", 1e3), ("m", 1e6),
];
/// One that ends in `*` takes in the rest of its word.
#[rustfmt::skip]
const AREA_UNITS: &[(AreaUnit, &[&str])] = &[
    (AreaUnit::SquareMetres, &[
        "m2", "m²", "m 2", "㎡", "mt2", "mts2", "mts²", "mq", "qm", "sqm", "sq m", "sq. m", "sq.m",
        "square met*", "metros quadrados", "metros cuadrados", "м2", "м²", "кв. м", "кв.м", "平米",
    ]),
    (AreaUnit::SquareFeet, &[
        "sqft", "sq ft", "sq. ft", "sq.ft", "ft2", "ft²", "sf", "square feet", "square foot*", "sq feet",
    ]),
    (AreaUnit::Hectares, &["ha", "hectare*", "hectárea*"]),
    (AreaUnit::Acres, &["acre", "acres"]),
];

named_enum! {
    /// The unit of an area.
    pub enum AreaUnit("unit of area") {
        /// Square metres, `m2` in output.
        SquareMetres = "m2",
        /// Square feet, `ft2` in output.
        SquareFeet = "ft2",
        /// Hectares, `ha` in output.
        Hectares = "ha",
        /// Acres, `acre` in output.
        Acres = "acre",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    pub value: f64,
    pub unit: Unit,
    /// The digits with their separators.
    pub amount: Range<usize>,
    /// The amount with its unit.
    pub whole: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// An ISO code, or a sign that several currencies share.
    Money(&'static str),
    Area(AreaUnit),
}

impl Quantity {
    /// None for an area.
    pub fn sign(&self) -> Option<&'static str> {
        match self.unit {
            Unit::Money(sign) => Some(sign),
            Unit::Area(_) => None,
        }
    }

    pub fn is_price(&self) -> bool {
        self.sign().is_some()
    }
}

pub fn prices(text: &str) -> impl Iterator<Item = Quantity> {
    quantities(text).filter(Quantity::is_price)
}

/// Every sum of money and every area, in order. An amount of zero, as an empty cart shows, is none.
pub fn quantities(text: &str) -> impl Iterator<Item = Quantity> {
    // A sign that closes one sum does not also open the next.
    let mut claimed = 0;
    spans(text).filter_map(move |amount| {
        let before = text.get(claimed..amount.start)?;
        let found = money(text, before, amount.clone()).or_else(|| area(text, amount))?;
        claimed = found.whole.end;
        (found.value > 0.0).then_some(found)
    })
}

fn area(text: &str, amount: Range<usize>) -> Option<Quantity> {
    let rest = text[amount.end..].trim_ascii_start();
    let ((unit, length), written) = (leading_area_unit(rest)?, &text[amount.clone()]);
    // In English `2.123 acres` is a little over two.
    let value =
        written.parse().ok().filter(|_| unit == AreaUnit::Acres).or_else(|| value_of(written))?;
    let whole = amount.start..text.len() - rest.len() + length;
    Some(Quantity { value, unit: Unit::Area(unit), amount, whole })
}

/// `before` is the text before the amount that no other quantity has claimed.
fn money(text: &str, before: &str, amount: Range<usize>) -> Option<Quantity> {
    let written = &text[amount.clone()];
    let mut value = None;
    let mut end = amount.end;
    if multiplier(&text[end..]).is_some() {
        (value, end) = multiplied(text, value_of(written)?, end);
    }
    let after = sign_after(text, end);
    let (sign, whole) = match trailing_sign(before).filter(|(sign, _)| is_sum(sign, written)) {
        Some((sign, start)) => {
            // As in `$5 CAD`.
            let code = after.filter(|(code, end)| {
                let is_spelt_out = end.checked_sub(3).and_then(|start| text.get(start..*end));
                is_spelt_out.is_some_and(|word| word.eq_ignore_ascii_case(code))
                    && !starts_with_digit(text[*end..].trim_ascii_start())
            });
            let (sign, end) = code.unwrap_or((sign, end));
            (sign, amount.start - before.len() + start..end)
        }
        None if before.ends_with(|sign: char| sign.is_ascii_alphabetic()) => return None,
        None => {
            let (sign, end) = after?;
            (!opens_next(text, end, value.or(value_of(written))?))
                .then_some((sign, amount.start..end))?
        }
    };
    let value = value.or_else(|| {
        let has_only_cents = before
            .strip_suffix('.')
            .is_some_and(|rest| rest.trim_ascii_end().ends_with(['$', '£', '€']));
        match written.rfind(['.', ',']) {
            None if has_only_cents && written.len() <= 2 => value_of(&format!("0.{written}")),
            Some(at)
                if IN_THOUSANDTHS.contains(&sign) && !written[..at].contains(&written[at..=at]) =>
            {
                value_with_point(written, Some(at))
            }
            _ => value_of(written),
        }
    })?;
    Some(Quantity { value, unit: Unit::Money(sign), amount, whole })
}

/// `R` before a small, plain number is an initial or a tyre's size more often than it is rand.
fn is_sum(sign: &str, amount: &str) -> bool {
    sign != "ZAR" || amount.contains(['.', ',', ' '])
}

/// The currency that follows an amount which ends at `end`, and where it ends.
fn sign_after(text: &str, end: usize) -> Option<(&'static str, usize)> {
    let rest = text[end..].trim_start_matches([' ', ',', '.', '-', '–']);
    let (sign, length) = leading_sign(rest)?;
    let gap = &text[end..text.len() - rest.len()];
    let is_joined = gap.trim().is_empty()
        || gap.starts_with([',', '.']) && gap.contains(['-', '–'])
        || gap == ". " && !text[..end].ends_with(|c: char| c.is_ascii_digit());
    is_joined.then_some((sign, text.len() - rest.len() + length))
}

/// In `3 $ 45`, `3 €450` and `2 € 450 000`, the sign that ends at `end` is the next number's.
fn opens_next(text: &str, end: usize, value: f64) -> bool {
    let next = &text[end..];
    starts_with_digit(next.trim_ascii_start())
        && spans(next).next().is_some_and(|at| {
            let has_own = leading_sign(next[at.end..].trim_ascii_start()).is_some();
            at.start == 0
                || text[..end].ends_with(['$', '£', '₹'])
                || !has_own && value_of(&next[at]).is_some_and(|greater| greater > 100.0 * value)
        })
}

/// The word of [`MULTIPLIERS`] that `text` starts with, its factor, and where it ends.
fn multiplier(text: &str) -> Option<(&'static str, f64, usize)> {
    let rest = text.trim_ascii_start();
    let first = rest.bytes().next()?.to_ascii_lowercase();
    let (word, factor) = MULTIPLIERS.iter().find(|(word, _)| {
        word.as_bytes()[0] == first
            && after_word(rest, word)
                .is_some_and(|after| !word.is_ascii() || !after.starts_with(char::is_alphanumeric))
    })?;
    Some((word, *factor, text.len() - rest.len() + word.len()))
}

/// Applies `mil`, `k` or `crore`, and adds up the parts of `2億9,800万`. Also gives where that ends.
fn multiplied(text: &str, mut value: f64, mut end: usize) -> (Option<f64>, usize) {
    let mut total = None;
    for _ in 0..3 {
        // `$450,000 M` is not in millions.
        let fitting = multiplier(&text[end..]).filter(|(word, ..)| {
            !word.is_ascii() || value < 1e3 && (word.len() > 1 || !text[end..].starts_with(' '))
        });
        let Some((word, factor, length)) = fitting else { break };
        *total.get_or_insert(0.0) += (value * factor).round();
        (value, end) = (0.0, end + length);
        if word.chars().count() == 1
            && !word.is_ascii()
            && starts_with_digit(text[end..].trim_ascii_start())
            && let Some((part, digits)) = numbers(&text[end..]).next()
        {
            (value, end) = (part, end + digits.end);
        }
    }
    (total.map(|total| total + value), end)
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// The unit of area that `text` starts with, and its length.
pub fn leading_area_unit(text: &str) -> Option<(AreaUnit, usize)> {
    let first = text.bytes().next()?.to_ascii_lowercase();
    AREA_UNITS.iter().find_map(|(unit, words)| {
        let rest =
            words.iter().filter(|word| word.as_bytes()[0] == first).find_map(|word| match word
                .strip_suffix('*')
            {
                Some(stem) => Some(after_word(text, stem)?.trim_start_matches(char::is_alphabetic)),
                None => after_word(text, word)
                    .filter(|rest| !word.is_ascii() || !rest.starts_with(char::is_alphanumeric)),
            })?;
        Some((*unit, text.len() - rest.len()))
    })
}

/// The first unit of area that starts a word.
pub fn area_unit_in(text: &str) -> Option<AreaUnit> {
    let starts_word = |at: &usize| !text[..*at].ends_with(char::is_alphabetic);
    let mut starts = text.char_indices().map(|(at, _)| at).filter(starts_word);
    starts.find_map(|at| Some(leading_area_unit(&text[at..])?.0))
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;

    fn found(text: &str) -> Vec<&str> {
        prices(text).map(|found| &text[found.amount]).collect()
    }

    #[test]
    fn prices_are_found_on_either_side_of_their_currency() {
        assert_eq!(found("3 quartos R$ 1.250,00 2 vagas"), ["1.250,00"]);
        assert_eq!(found("450 000 zł, 900 € 3 Zimmer, CHF 1'200"), ["450 000", "900", "1'200"]);
        assert_eq!(found("Beds 3 $450 or 2 $ 99, Rs. 40, 3980万円"), ["450", "99", "40", "3980"]);
        assert!(found("cart $0.00, 24 hours 5, 12 european rooms").is_empty());
    }

    #[test]
    fn a_sum_has_one_value_as_written_and_folded() {
        for (text, value, sign) in [
            ("$.75", 0.75, "$"),
            ("Rs.75", 75.0, "rs"),
            ("12.500 KD", 12.5, "KWD"),
            ("OMR 1,250.500", 1_250.5, "OMR"),
            ("12.500 €", 12_500.0, "EUR"),
            ("1.290.000 VNĐ", 1_290_000.0, "VND"),
            ("45 900 тг.", 45_900.0, "KZT"),
            ("39,000원", 39_000.0, "KRW"),
            ("R$ 1,2 Milhões", 1_200_000.0, "BRL"),
            ("2億9,800万円", 298_000_000.0, "JPY"),
            ("$5 CAD", 5.0, "CAD"),
            ("899,- Kč", 899.0, "CZK"),
        ] {
            for text in [text.to_owned(), crate::text::plain(text)] {
                let found = Vec::from_iter(prices(&text).map(|sum| (sum.value, sum.unit)));
                assert_eq!(found, [(value, Unit::Money(sign))], "{text}");
            }
        }
    }

    #[test]
    fn areas_are_not_prices() {
        let kinds: Vec<_> = quantities("72m² 1,200 sq ft 5 squirrels").map(|q| q.unit).collect();
        assert_eq!(kinds, [AreaUnit::SquareMetres, AreaUnit::SquareFeet].map(Unit::Area));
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
