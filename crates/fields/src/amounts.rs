//! The values of numbers, sums of money and areas in folded text.
//!
//! `text::quantities` only spots them, and stays as it is because models are trained on it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::AreaUnit;
use super::words::Words;

/// Each sign or name with its ISO code, longest first. An empty code depends on the country.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("dollars", ""), ("dolares", "USD"), ("euros", "EUR"), ("reais", "BRL"), ("pesos", ""),
    ("euro", "EUR"), ("us $", "USD"), ("us$", "USD"), ("u$s", "USD"), ("u$d", "USD"),
    ("au$", "AUD"), ("ca$", "CAD"), ("nz$", "NZD"), ("hk$", "HKD"), ("mx$", "MXN"),
    ("ar$", "ARS"), ("rd$", "DOP"), ("nt$", "TWD"), ("r$", "BRL"), ("a$", "AUD"), ("c$", "CAD"),
    ("s$", "SGD"), ("$", ""), ("€", "EUR"), ("£", "GBP"), ("¥", ""), ("₹", "INR"), ("₩", "KRW"),
    ("₽", "RUB"), ("₺", "TRY"), ("₪", "ILS"), ("฿", "THB"), ("₫", "VND"), ("₱", "PHP"),
    ("₦", "NGN"), ("₴", "UAH"), ("₸", "KZT"), ("〒", "KZT"), ("zł", "PLN"), ("kc", "CZK"),
    ("lei", "RON"), ("tl", "TRY"), ("грн", "UAH"), ("руб", "RUB"), ("лв", "BGN"), ("円", "JPY"),
    ("元", "CNY"), ("ksh", "KES"), ("kr", ""), ("rs", ""), ("rp", "IDR"), ("rm", "MYR"),
    ("s/", "PEN"), ("uf", "CLF"), ("r", "ZAR"),
];
/// Words or initials too, when they are on the other side of a number.
const ONLY_BEFORE: &[&str] = &["r", "rm", "rp", "rs", "s/"];
const ONLY_AFTER: &[&str] = &["lei", "tl", "kc", "euros", "reais", "pesos", "dollars", "〒"];
/// The ISO codes that pages write beside an amount.
const CODES: &[&str] = &[
    "AED", "ARS", "AUD", "BGN", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP",
    "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "JPY", "KES", "KRW", "MXN", "MYR", "NGN",
    "NOK", "NZD", "PKR", "PLN", "QAR", "RON", "RUB", "SAR", "SEK", "SGD", "THB", "UAH", "USD",
    "UYU", "VND", "ZAR",
];
#[rustfmt::skip]
const MULTIPLIERS: &[(&str, f64)] = &[
    ("millions", 1e6), ("million", 1e6), ("millones", 1e6), ("milhoes", 1e6), ("milhao", 1e6),
    ("mio", 1e6), ("mln", 1e6), ("млн", 1e6), ("mil", 1e3), ("tys", 1e3), ("тыс", 1e3),
    ("mi", 1e6), ("crores", 1e7), ("crore", 1e7), ("cr", 1e7), ("lakhs", 1e5), ("lakh", 1e5),
    ("lacs", 1e5), ("lac", 1e5), ("億", 1e8), ("万", 1e4), ("k", 1e3), ("m", 1e6),
];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let spaced = r"(?-u:\b)[0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]{1,2})?(?-u:\b)";
    Regex::new(&format!("{spaced}|[0-9]+(?:[.,][0-9]+)*")).expect("a valid pattern")
});
static AREA_UNITS: [(AreaUnit, Words); 4] = [
    (
        AreaUnit::SquareMetres,
        Words::new(
            "m2, m 2, mt2, mts2, mq, qm, sqm, sq m, sq. m, sq.m, square met*, metros quadrados, \
             metros cuadrados, м2, кв. м, кв.м, 平米",
        ),
    ),
    (
        AreaUnit::SquareFeet,
        Words::new("sqft, sq ft, sq. ft, sq.ft, ft2, sf, square feet, square foot*, sq feet"),
    ),
    (AreaUnit::Hectares, Words::new("ha, hectare*, hectarea*")),
    (AreaUnit::Acres, Words::new("acre, acres")),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Money {
    pub value: f64,
    /// An ISO code, or a sign that several currencies share.
    pub sign: &'static str,
    /// The amount with its sign.
    pub at: Range<usize>,
}

/// The value of `1.400,00`, `1,400.00`, `1 400` or `12,50,000`. A lone separator before three
/// digits groups thousands.
pub fn value_of(written: &str) -> Option<f64> {
    let (whole, decimals) = match written.rfind(['.', ',']) {
        Some(at) => {
            let (before, mark, after) = (&written[..at], &written[at..=at], &written[at + 1..]);
            let may_group = before.contains(mark)
                || (1..=3).contains(&before.len()) && !before.starts_with('0');
            if after.len() == 3 && may_group { (written, "") } else { (before, after) }
        }
        None => (written, ""),
    };
    let groups: Vec<_> = whole.split(['.', ',', ' ', '\'', '’']).collect();
    // A date or a version is no number.
    let is_grouped = groups.len() == 1
        || groups[groups.len() - 1].len() == 3
            && groups[1..].iter().all(|group| matches!(group.len(), 2 | 3));
    let value: f64 = format!("{}.{decimals}0", groups.concat()).parse().ok()?;
    (is_grouped && value < 1e15).then_some(value)
}

pub fn numbers(text: &str) -> impl Iterator<Item = (f64, Range<usize>)> {
    NUMBER.find_iter(text).filter_map(|found| Some((value_of(found.as_str())?, found.range())))
}

/// Every sum with a currency, in order.
pub fn sums(text: &str) -> Vec<Money> {
    let mut found: Vec<Money> = Vec::new();
    for (value, digits) in numbers(text) {
        // A sign that closes one sum does not also open the next.
        let claimed = found.last().map_or(0, |last| last.at.end);
        if digits.start < claimed {
            continue;
        }
        let (value, end) = multiplied(text, value, digits.end);
        let rest = text[end..].trim_start_matches([' ', ',', '.', '-', '–']);
        let gap = &text[end..text.len() - rest.len()];
        let after = leading_sign(rest).filter(|_| {
            gap.trim().is_empty()
                || gap.starts_with([',', '.']) && gap.contains(['-', '–'])
                || gap == ". " && !text[..end].ends_with(|c: char| c.is_ascii_digit())
        });
        let after = after.map(|(sign, length)| (sign, text.len() - rest.len() + length));
        let is_code = |(sign, end): &(&str, usize)| text[..*end].ends_with(&sign.to_lowercase());
        if let Some((sign, start)) = trailing_sign(&text[claimed..digits.start]) {
            let (sign, end) = after
                .filter(|after| after.0.len() == 3 && is_code(after))
                .filter(|(_, end)| !starts_with_digit(text[*end..].trim_start()))
                .unwrap_or((sign, end));
            found.push(Money { value, sign, at: claimed + start..end });
        } else if let Some((sign, end)) = after {
            // In `3 $ 45`, `3 € 450` and `m2 € 450` the sign is the next number's.
            let next = &text[end..];
            let following = numbers(next).next().filter(|_| starts_with_digit(next.trim_start()));
            let leads = following.is_some_and(|(greater, at)| {
                let has_own = leading_sign(next[at.end..].trim_start()).is_some();
                at.start == 0
                    || text[..end].ends_with(['$', '£'])
                    || greater > 100.0 * value && !has_own
            });
            if !leads && !text[..digits.start].ends_with(|c: char| c.is_ascii_alphabetic()) {
                found.push(Money { value, sign, at: digits.start..end });
            }
        }
    }
    found
}

/// Applies `mil`, `k` or `crore`, and adds up the parts of `2億9,800万`.
fn multiplied(text: &str, mut value: f64, mut end: usize) -> (f64, usize) {
    let mut total = 0.0;
    for _ in 0..3 {
        let rest = text[end..].trim_start();
        let fits = |(word, _): &&(&str, f64)| {
            rest.strip_prefix(word).is_some_and(|after| {
                !word.is_ascii() || !after.starts_with(|c: char| c.is_ascii_alphanumeric())
            })
        };
        // `$450,000 M` is not in millions.
        let fitting = MULTIPLIERS.iter().find(fits).filter(|(word, _)| {
            !word.is_ascii() || value < 1e3 && (word.len() > 1 || !text[end..].starts_with(' '))
        });
        let Some((word, factor)) = fitting else { break };
        total += (value * factor).round();
        (value, end) = (0.0, text.len() - rest.len() + word.len());
        if !word.is_ascii()
            && starts_with_digit(text[end..].trim_start())
            && let Some((part, digits)) = numbers(&text[end..]).next()
        {
            (value, end) = (part, end + digits.end);
        }
    }
    (total + value, end)
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// Each way to write a currency, with its code or else itself.
fn signs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let named = SIGNS.iter().map(|&(sign, code)| (sign, if code.is_empty() { sign } else { code }));
    CODES.iter().map(|&code| (code, code)).chain(named)
}

/// The currency that `text` starts with, and its length.
pub fn leading_sign(text: &str) -> Option<(&'static str, usize)> {
    signs().find_map(|(sign, code)| {
        let (start, rest) = text.split_at_checked(sign.len())?;
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let fits = start.eq_ignore_ascii_case(sign)
            && !(sign.ends_with(is_letter) && rest.starts_with(is_letter))
            && !ONLY_BEFORE.contains(&sign);
        fits.then_some((code, sign.len()))
    })
}

/// The currency that `text` ends with, and where it starts.
pub fn trailing_sign(text: &str) -> Option<(&'static str, usize)> {
    let written = text.trim_end();
    let text = written.trim_end_matches(['.', ':']).trim_end();
    signs().find_map(|(sign, code)| {
        let (rest, end) = text.split_at_checked(text.len().checked_sub(sign.len())?)?;
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let fits = end.eq_ignore_ascii_case(sign)
            && !(sign.starts_with(is_letter)
                && rest
                    .ends_with(|c: char| c.is_alphanumeric() || c == '-' && !sign.contains('$')))
            && !ONLY_AFTER.contains(&sign)
            && (sign != "r" || written == text);
        if !fits {
            return None;
        }
        // As in `CAD $5`.
        let named = if sign == "$" { trailing_code(rest.trim_end()) } else { None };
        Some(named.unwrap_or((code, rest.len())))
    })
}

fn trailing_code(text: &str) -> Option<(&'static str, usize)> {
    let start = text.trim_end_matches(char::is_alphabetic).len();
    Some((CODES.iter().find(|code| code.eq_ignore_ascii_case(&text[start..]))?, start))
}

/// The ISO code of a [`Money::sign`], by the last label of the page's host where it is shared.
pub fn currency(sign: &'static str, country: &str, is_spanish: bool) -> Option<&'static str> {
    Some(match (sign, country) {
        ("$" | "pesos", "ar") => "ARS",
        ("$" | "pesos", "mx") => "MXN",
        ("$" | "pesos", "cl") => "CLP",
        ("$" | "pesos", "uy") => "UYU",
        ("$" | "pesos", "co") if is_spanish => "COP",
        ("$", "br") => "BRL",
        ("$" | "dollars", "au") => "AUD",
        ("$" | "dollars", "ca") => "CAD",
        ("$" | "dollars", "nz") => "NZD",
        ("$" | "dollars", "sg") => "SGD",
        ("$" | "dollars", "hk") => "HKD",
        ("$" | "元" | "CNY", "tw") => "TWD",
        ("$" | "dollars", _) if !is_spanish => "USD",
        ("¥", "cn") => "CNY",
        ("¥", _) => "JPY",
        ("kr", "se") => "SEK",
        ("kr", "no") => "NOK",
        ("kr", "dk") => "DKK",
        ("kr", "is") => "ISK",
        ("rs", "pk") => "PKR",
        ("rs", "lk") => "LKR",
        ("rs", "np") => "NPR",
        ("rs", _) => "INR",
        ("$" | "dollars" | "pesos" | "kr", _) => return None,
        (code, _) => code,
    })
}

/// The unit of area that `text` starts with, and its length.
pub fn leading_area_unit(text: &str) -> Option<(AreaUnit, usize)> {
    AREA_UNITS.iter().find_map(|(unit, words)| Some((*unit, words.leading(text)?)))
}

pub fn area_unit_in(text: &str) -> Option<AreaUnit> {
    AREA_UNITS.iter().find(|(_, words)| words.are_in(text)).map(|(unit, _)| *unit)
}
