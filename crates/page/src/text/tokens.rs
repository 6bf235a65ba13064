use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Runs of letters and runs of digits, as written: `Apto3 à-venda` gives `Apto`, `3`, `à`, `venda`.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic() && !c.is_ascii_digit());
        let end = if rest.chars().next()?.is_ascii_digit() {
            rest.find(|c: char| !c.is_ascii_digit())
        } else {
            rest.find(|c: char| !c.is_alphabetic() && (c.is_ascii() || !is_combining_mark(c)))
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(token)
    })
}

/// Whether a token of [`tokens`] is a run of digits.
pub fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// Lower case without accents: `Imóvel` gives `imovel`.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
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
}
