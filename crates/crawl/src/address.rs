//! What the shape of a URL tells: its pattern, and whether it is a page of a pager.

use std::borrow::Cow;

use garimpo_page::is_route;
use garimpo_page::text::{is_number, tokens};
use percent_encoding::percent_decode_str;
use url::Url;

const PAGE_ENDINGS: [&str; 9] =
    ["html", "htm", "php", "asp", "aspx", "jsp", "cfm", "shtml", "xhtml"];

/// The path's segments, decoded, without empty ones, `;parameters` or a final `index.html`.
pub fn segments(url: &Url) -> Vec<Cow<'_, str>> {
    let mut segments: Vec<_> = (url.path().split('/').chain(route(url).split('/')))
        .filter_map(|segment| segment.split(';').next().filter(|name| !name.is_empty()))
        .map(|segment| percent_decode_str(segment).decode_utf8().unwrap_or(segment.into()))
        .collect();
    segments.pop_if(|last| {
        let name = without_ending(last);
        name != last && ["index", "default"].iter().any(|index| name.eq_ignore_ascii_case(index))
    });
    segments
}

/// The `#/route` of an application's page, without its marks.
fn route(url: &Url) -> &str {
    url.fragment()
        .filter(|fragment| is_route(fragment))
        .map_or("", |route| route.trim_start_matches('!'))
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
    pattern_of(url, &segments(url))
}

/// The same in every language of a site, and for a number as for a name.
pub fn family(url: &Url) -> String {
    pattern_of(url, &unmarked_segments(url)).replace("{n}", "*")
}

/// The segments after the one that names a language, if one does.
pub fn unmarked_segments(url: &Url) -> Vec<Cow<'_, str>> {
    let mut segments = segments(url);
    segments.drain(..usize::from(segments.first().is_some_and(|first| is_language_code(first))));
    segments
}

/// The part of a URL that seems to choose a language, in lower case: `de` in `/de/`, `de.` or `?lang=de`.
pub fn language_marker(url: &Url) -> Option<String> {
    let is_choice = |name: &str| {
        tokens(name).any(|word| ["lang", "language", "locale", "hl", "idioma"].contains(&word))
    };
    let in_query = url.query_pairs().find(|(name, _)| is_choice(name)).map(|(_, value)| value);
    let subdomain = url
        .domain()
        .filter(|name| name.matches('.').count() > 1)
        .and_then(|name| name.split('.').next());
    let in_place = url
        .path_segments()?
        .next()
        .into_iter()
        .chain(subdomain)
        .find(|part| is_language_code(part));
    Some(in_query.or(in_place.map(Cow::from))?.to_ascii_lowercase().replace('_', "-"))
}

/// Such as `pt`, `pt-BR` or `zh_hans`, for the languages that sites are usually translated into.
pub fn is_language_code(text: &str) -> bool {
    const CODES: &str = "af ar az be bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl he hi hr hu hy id is it ja ka kk ko lt lv \
        mk ms nb nl nn no pl pt ro ru sk sl sq sr sv sw ta th tr uk ur uz vi zh";
    let (code, region) = text.split_once(['-', '_']).unwrap_or((text, "xx"));
    code.len() == 2
        && (region.len() == 2
            || ["hans", "hant", "latn"].iter().any(|script| region.eq_ignore_ascii_case(script)))
        && CODES.split(' ').any(|known| known.eq_ignore_ascii_case(code))
}

fn pattern_of(url: &Url, segments: &[Cow<str>]) -> String {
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
    let in_query =
        pairs.find_map(|(name, value)| value.parse().ok().filter(|_| is_page_name(&name)));
    in_query.or_else(|| {
        let words: Vec<_> = tokens(url.path()).collect();
        let pair = words.windows(2).rfind(|pair| is_page_word(pair[0]) && is_number(pair[1]))?;
        pair[1].parse().ok()
    })
}

/// The URL with this page number in its query, in place of the one that it has.
pub fn with_page(url: &Url, number: u32) -> Url {
    let name = url
        .query_pairs()
        .map(|(name, _)| name)
        .find(|name| is_page_name(name))
        .unwrap_or("page".into());
    let mut turned = url.clone();
    let kept = url.query_pairs().filter(|(name, _)| !is_page_name(name));
    turned.query_pairs_mut().clear().extend_pairs(kept).append_pair(&name, &number.to_string());
    turned
}

/// Whether a parameter of this name holds a page number, as `page` and `PAGEN_1` do.
pub fn is_page_name(name: &str) -> bool {
    tokens(name).filter(|word| !is_number(word)).last().is_some_and(is_page_word)
}

fn is_page_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    matches!(&*word, "pag" | "paged" | "pg" | "pagen" | "pagenum" | "seite" | "strona" | "offset")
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
