//! What the shape of a URL tells: its pattern, and whether it is a page of a pager.

use std::borrow::Cow;

use garimpo_page::text::{is_number, tokens};
use percent_encoding::percent_decode_str;
use url::Url;

const PAGE_ENDINGS: [&str; 9] =
    ["html", "htm", "php", "asp", "aspx", "jsp", "cfm", "shtml", "xhtml"];

/// The path's segments, decoded, without empty ones, `;parameters` or a final `index.html`.
pub fn segments(url: &Url) -> Vec<Cow<'_, str>> {
    let mut segments: Vec<_> = (url.path().split('/'))
        .filter_map(|segment| segment.split(';').next().filter(|name| !name.is_empty()))
        .map(|segment| percent_decode_str(segment).decode_utf8().unwrap_or(segment.into()))
        .collect();
    segments.pop_if(|last| {
        let name = without_ending(last);
        name != last && ["index", "default"].iter().any(|index| name.eq_ignore_ascii_case(index))
    });
    segments
}

/// `flat` for `flat.html`.
pub fn without_ending(segment: &str) -> &str {
    match segment.rsplit_once('.') {
        Some((name, ending)) if PAGE_ENDINGS.iter().any(|e| e.eq_ignore_ascii_case(ending)) => name,
        _ => segment,
    }
}

/// The URL with what varies among pages of one kind taken out: `/flats/{n}/*`, `/detail.php?id`.
pub fn pattern(url: &Url) -> String {
    let segments = segments(url);
    let mut names: Vec<_> = url.query_pairs().map(|(name, _)| name).collect();
    names.sort_unstable();
    names.dedup();
    let mut pattern = String::new();
    for (at, segment) in segments.iter().enumerate() {
        let is_last = at + 1 == segments.len();
        let is_fixed = if is_last { !names.is_empty() } else { at == 0 || is_page_word(segment) };
        // A long name is a title, and a title names one page.
        let is_title = tokens(without_ending(segment)).count() > 3;
        pattern.push('/');
        pattern.push_str(match segment {
            _ if is_digits(without_ending(segment)) => "{n}",
            _ if is_fixed && !is_title && !has_digit(segment) => segment,
            _ => "*",
        });
    }
    if pattern.is_empty() {
        pattern.push('/');
    }
    for (at, name) in names.iter().enumerate() {
        pattern.push(if at == 0 { '?' } else { '&' });
        pattern.push_str(if has_digit(name) { "*" } else { name });
    }
    pattern
}

/// The 3 of `?page=3`, `/page/3/` or `/flats-pagina-3.html`.
pub fn page_number(url: &Url) -> Option<u32> {
    let mut pairs = url.query_pairs();
    let in_query = pairs.find_map(|(name, value)| {
        tokens(&name).last().filter(|word| is_page_word(word))?;
        value.parse().ok()
    });
    in_query.or_else(|| {
        let words: Vec<_> = tokens(url.path()).collect();
        let pair = words.windows(2).rfind(|pair| is_page_word(pair[0]) && is_number(pair[1]))?;
        pair[1].parse().ok()
    })
}

fn is_page_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    matches!(&*word, "pag" | "paged" | "pg" | "pagenum" | "seite" | "strona" | "offset")
        || word.starts_with("pagin")
        || word.ends_with("page") && !word.ends_with("perpage")
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_and_page_numbers() {
        for (path, expected, number) in [
            ("/index.html", "/", None),
            ("/about/", "/*", None),
            ("/flats/3511/two-rooms.html", "/flats/{n}/*", None),
            ("/detalhe-imovel.php?utm=a&id=3511", "/detalhe-imovel.php?id&utm", None),
            ("/flats/centre/page/3/index.html", "/flats/*/page/{n}", Some(3)),
            ("/busca?tipo=1&Pagina=12", "/busca?Pagina&tipo", Some(12)),
            ("/?page_id=7", "/?page_id", None),
        ] {
            let url = Url::parse("http://a.test").unwrap().join(path).unwrap();
            assert_eq!((pattern(&url).as_str(), page_number(&url)), (expected, number));
        }
    }
}
