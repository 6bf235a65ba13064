//! The ways to write a currency, in text as written or [folded](super::plain).

use std::sync::LazyLock;

use super::plain;

/// Each sign or name with its ISO code. An empty code depends on the country.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("dollars", ""), ("dólares", "USD"), ("euros", "EUR"), ("reais", "BRL"), ("pesos", ""),
    ("euro", "EUR"), ("us $", "USD"), ("us$", "USD"), ("u$s", "USD"), ("u$d", "USD"),
    ("au$", "AUD"), ("ca$", "CAD"), ("nz$", "NZD"), ("hk$", "HKD"), ("mx$", "MXN"),
    ("ar$", "ARS"), ("rd$", "DOP"), ("nt$", "TWD"), ("r$", "BRL"), ("a$", "AUD"), ("c$", "CAD"),
    ("s$", "SGD"), ("$", ""), ("€", "EUR"), ("£", "GBP"), ("¥", ""), ("￥", "JPY"), ("₹", "INR"),
    ("₩", "KRW"), ("원", "KRW"), ("₽", "RUB"), ("₺", "TRY"), ("₪", "ILS"), ("฿", "THB"),
    ("บาท", "THB"), ("₫", "VND"), ("vnđ", "VND"), ("đ", "VND"), ("đồng", "VND"), ("₱", "PHP"),
    ("₦", "NGN"), ("₴", "UAH"), ("₸", "KZT"), ("〒", "KZT"), ("тг", "KZT"), ("тенге", "KZT"),
    ("₾", "GEL"), ("₼", "AZN"), ("֏", "AMD"), ("৳", "BDT"), ("₡", "CRC"), ("₲", "PYG"),
    ("₵", "GHS"), ("zł", "PLN"), ("kč", "CZK"), ("lei", "RON"), ("tl", "TRY"), ("грн", "UAH"),
    ("руб", "RUB"), ("рублей", "RUB"), ("р.", "RUB"), ("лв", "BGN"), ("сум", "UZS"),
    ("дин", "RSD"), ("円", "JPY"), ("元", "CNY"), ("ksh", "KES"), ("kr", ""), ("rs", ""),
    ("rp", "IDR"), ("rm", "MYR"), ("s/", "PEN"), ("uf", "CLF"), ("r", "ZAR"), ("fcfa", "XOF"),
    ("dhs", "MAD"), ("kd", "KWD"), ("د.ك", "KWD"), ("bd", "BHD"), ("د.ب", "BHD"), ("jd", "JOD"),
    ("د.أ", "JOD"), ("dt", "TND"), ("د.ت", "TND"), ("ر.ع", "OMR"), ("د.إ", "AED"),
    ("ر.س", "SAR"), ("ج.م", "EGP"), ("تومان", "IRT"),
];
/// Words or initials too, when they are on the other side of a number.
const ONLY_BEFORE: &[&str] = &["r", "rm", "rp", "rs", "s/", "bd"];
const ONLY_AFTER: &[&str] = &[
    "lei", "tl", "kč", "euros", "reais", "pesos", "dollars", "〒", "đ", "đồng", "원", "р.", "dt",
    "сум",
];
/// The ISO codes that pages write beside an amount.
const CODES: &[&str] = &[
    "AED", "ARS", "AUD", "AZN", "BDT", "BGN", "BHD", "BRL", "BYN", "CAD", "CHF", "CLP", "CNY",
    "COP", "CZK", "DKK", "DZD", "EGP", "EUR", "GBP", "GHS", "HKD", "HRK", "HUF", "IDR", "ILS",
    "INR", "IQD", "ISK", "JOD", "JPY", "KES", "KRW", "KWD", "KZT", "LKR", "LYD", "MXN", "MYR",
    "NGN", "NOK", "NZD", "OMR", "PKR", "PLN", "QAR", "RON", "RSD", "RUB", "SAR", "SEK", "SGD",
    "THB", "TND", "TWD", "UAH", "USD", "UYU", "UZS", "VND", "ZAR",
];
/// Their prices have three decimals.
pub(super) const IN_THOUSANDTHS: [&str; 6] = ["BHD", "JOD", "KWD", "LYD", "OMR", "TND"];

struct Sign {
    written: String,
    /// Its code, or else itself.
    code: &'static str,
}

/// The signs that follow an amount, by their first byte, and those that precede one, by their last.
/// The longest come first.
static BY_EDGE: LazyLock<[Vec<Vec<Sign>>; 2]> = LazyLock::new(|| {
    let mut tables = [(); 2].map(|()| Vec::from_iter((0..256).map(|_| Vec::<Sign>::new())));
    for (sign, code) in CODES.iter().map(|&code| (code, code)).chain(SIGNS.iter().copied()) {
        let code = if code.is_empty() { sign } else { code };
        let initial = sign.ceil_char_boundary(1);
        let capitalised = sign[..initial].to_uppercase() + &sign[initial..];
        let mut spellings = [sign.to_owned(), plain(sign), sign.to_uppercase(), capitalised];
        spellings.iter_mut().for_each(|spelling| spelling.make_ascii_lowercase());
        for written in std::collections::BTreeSet::from(spellings) {
            let edges =
                [(written.bytes().next(), ONLY_BEFORE), (written.bytes().last(), ONLY_AFTER)];
            for (table, (edge, barred)) in tables.iter_mut().zip(edges) {
                let sign =
                    (!barred.contains(&sign)).then(|| Sign { written: written.clone(), code });
                table[usize::from(edge.unwrap_or(0))].extend(sign);
            }
        }
    }
    for signs in tables.iter_mut().flatten() {
        signs.sort_by_key(|sign| std::cmp::Reverse(sign.written.len()));
    }
    tables
});

/// A letter of a script that puts spaces between words.
fn is_letter(sign: char) -> bool {
    sign.is_alphabetic() && sign < '\u{e00}' || ('\u{1e00}'..'\u{1f00}').contains(&sign)
}

/// The currency that `text` starts with, and its length.
pub fn leading_sign(text: &str) -> Option<(&'static str, usize)> {
    let edge = text.bytes().next()?.to_ascii_lowercase();
    BY_EDGE[0][usize::from(edge)].iter().find_map(|Sign { written, code }| {
        let (start, rest) = text.split_at_checked(written.len())?;
        let fits = start.eq_ignore_ascii_case(written)
            && !(written.ends_with(is_letter) && rest.starts_with(is_letter));
        fits.then_some((*code, written.len()))
    })
}

/// The currency that `text` ends with, and where it starts.
pub fn trailing_sign(text: &str) -> Option<(&'static str, usize)> {
    let whole = text.trim_ascii_end();
    let text = whole.trim_end_matches(['.', ':']).trim_ascii_end();
    let edge = text.bytes().last()?.to_ascii_lowercase();
    BY_EDGE[1][usize::from(edge)].iter().find_map(|Sign { written, code }| {
        let (rest, end) = text.split_at_checked(text.len().checked_sub(written.len())?)?;
        let ends_word = || {
            written.starts_with(is_letter)
                && rest.ends_with(|c: char| {
                    is_letter(c) || c.is_ascii_digit() || c == '-' && !written.contains('$')
                })
        };
        if !end.eq_ignore_ascii_case(written) || ends_word() || written == "r" && whole != text {
            return None;
        }
        // As in `CAD $5`.
        let named = if written == "$" { trailing_code(rest.trim_end()) } else { None };
        Some(named.unwrap_or((code, rest.len())))
    })
}

fn trailing_code(text: &str) -> Option<(&'static str, usize)> {
    let start = text.trim_end_matches(char::is_alphabetic).len();
    Some((CODES.iter().find(|code| code.eq_ignore_ascii_case(&text[start..]))?, start))
}

/// The ISO code of a sign that several currencies share, by the last label of the page's host.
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
