use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// Runs of letters and runs of digits, as written: `Apto3 à-venda` gives `Apto`, `3`, `à`, `venda`.
#[inline]
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start;
        (start, end) = next_token(text, end)?;
        Some(&text[start..end])
    })
}

/// Only bytes outside ASCII are decoded.
fn next_token(text: &str, mut start: usize) -> Option<(usize, usize)> {
    let bytes = text.as_bytes();
    let char_at = |at: usize| text[at..].chars().next();
    let end_of = |at: usize, fits: fn(&u8) -> bool| {
        at + bytes[at..].iter().take_while(|byte| fits(byte)).count()
    };
    loop {
        match *bytes.get(start)? {
            b'0'..=b'9' => return Some((start, end_of(start, u8::is_ascii_digit))),
            b'a'..=b'z' | b'A'..=b'Z' => break,
            ..0x80 => start += 1,
            _ => match char_at(start)? {
                letter if is_letter(letter) => break,
                other => start += other.len_utf8(),
            },
        }
    }
    let mut end = end_of(start, u8::is_ascii_alphabetic);
    while bytes.get(end).is_some_and(|byte| !byte.is_ascii())
        && let Some(next) = char_at(end).filter(|&next| is_letter(next) || is_combining_mark(next))
    {
        end = end_of(end + next.len_utf8(), u8::is_ascii_alphabetic);
    }
    Some((start, end))
}

/// The Latin and Cyrillic letters skip Unicode's table.
#[inline]
pub(super) fn is_letter(sign: char) -> bool {
    matches!(sign, 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ɏ' | 'Ѐ'..='ҁ') || sign.is_alphabetic()
}

/// Whether a token of [`tokens`] is a run of digits.
#[inline]
pub fn is_number(token: &str) -> bool {
    token.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// Lower case without accents: `Imóvel` gives `imovel`.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for sign in text.chars() {
        if sign.is_ascii() {
            folded.push(sign.to_ascii_lowercase());
            continue;
        }
        decompose_canonical(sign, |part| {
            if !is_combining_mark(part) {
                folded.extend(part.to_lowercase());
            }
        });
    }
    folded
}

/// Lower case with composed accents, as stop lists, stemmers and thesauri have their words.
pub(super) fn lower(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word.into();
    }
    word.nfkc().collect::<String>().to_lowercase().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_and_digits_part() {
        let found: Vec<_> = tokens("Apto3 à-venda_R$ 1.400 Sa\u{303}o").collect();
        assert_eq!(found, ["Apto", "3", "à", "venda", "R", "1", "400", "Sa\u{303}o"]);
    }

    #[test]
    fn folding_drops_case_and_accents() {
        assert_eq!(fold("IMÓVEL em Sa\u{303}o José"), "imovel em sao jose");
    }

    #[test]
    fn folding_agrees_with_unicode_normalisation_on_every_character() {
        for sign in '\0'..=char::MAX {
            let text = format!("É{sign}\u{323}\u{334}B");
            let bare = text.nfd().filter(|part| !is_combining_mark(*part));
            assert_eq!(fold(&text), String::from_iter(bare.flat_map(char::to_lowercase)));
        }
    }
}
