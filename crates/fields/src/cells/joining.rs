//! Puts together a value that markup split, as in `<i>R$</i> 549<sup>90</sup>`.

use garimpo_page::text::{
    Words, bare, class_words, leading_area_unit, leading_sign, prices, starts_with_digit,
    trailing_sign,
};
use garimpo_page::{Page, Tag};

use super::{Cell, common};

static CENTS: Words =
    Words::new("cent*, decimal*, fraction*, pence, minor, mantissa, sup, superscript");
static SMALL_UNITS: Words = Words::new("m, ft, м");

pub fn join<'a>(page: &Page, pieces: impl Iterator<Item = Cell<'a>>) -> Vec<Cell<'a>> {
    let (mut cells, mut pieces) = (Vec::<Cell>::with_capacity(page.runs.len()), pieces.peekable());
    while let Some(piece) = pieces.next() {
        let glue = cells.last().and_then(|last| glue(page, last, &piece, pieces.peek()));
        match (glue, cells.last_mut()) {
            (Some(glue), Some(last)) => {
                last.written.to_mut().extend([glue, &piece.written]);
                last.text.extend([glue, &piece.text]);
                last.place.is_struck |= piece.place.is_struck;
                (last.words, last.has_digit) =
                    (last.words + piece.words, last.has_digit || piece.has_digit);
            }
            _ => cells.push(piece),
        }
    }
    cells
}

fn is_cents(text: &str) -> bool {
    let rest = text.trim_start_matches(|sign: char| sign.is_ascii_digit());
    let rest = (text.len() - rest.len() == 2).then_some(rest.trim_start());
    rest.is_some_and(|rest| {
        rest.is_empty() || leading_sign(rest).is_some_and(|(_, length)| length == rest.len())
    })
}

fn glue(page: &Page, last: &Cell, piece: &Cell, next: Option<&Cell>) -> Option<&'static str> {
    let (before, text) = (&*last.text, &*piece.text);
    let is_raised = page.elements[piece.element].tag == Tag::Sup;
    if text == ":" || text == "2" && is_raised && ends_in_small_unit(before) {
        return Some("");
    }
    if !(last.has_digit || piece.has_digit)
        || last.place.region != piece.place.region
        || text.len() > 60
    {
        return None;
    }
    let shared = common(page, last, piece);
    if page.elements[shared].text.len() > 200 && shared != last.element {
        return None;
    }
    if text == "億" || before.ends_with(['億', '万']) && (starts_with_digit(text) || text == "円")
    {
        return Some("");
    }
    let ends_in_digit = |text: &str| text.ends_with(|sign: char| sign.is_ascii_digit());
    if before.strip_suffix(['.', ',']).is_some_and(ends_in_digit)
        && is_cents(text)
        && last.words <= 3
    {
        return Some("");
    }
    if !ends_in_digit(before) || before.ends_with("m2") {
        let is_open = || prices(before).last().is_none_or(|sum| sum.whole.end < before.len());
        return (starts_with_digit(text) && trailing_sign(before).is_some() && is_open())
            .then_some(" ");
    }
    let is_point = matches!(text, "." | ",") && next.is_some_and(|next| is_cents(&next.text));
    if is_point || text.strip_prefix(['.', ',']).is_some_and(is_cents) {
        return Some("");
    }
    let is_tucked_in = shared == last.element
        && shared != piece.element
        && page.elements[shared].text.len() <= before.len() + text.len() + 2
        && prices(before).any(|sum| sum.whole.len() == before.len() && sum.value.fract() == 0.0);
    if is_cents(text)
        && (is_raised || is_tucked_in || CENTS.are_in(&class_words(page.class(piece.element))))
    {
        return Some(if before.contains('.') { "," } else { "." });
    }
    let closes = || {
        prices(&["1 ", text].concat()).next().is_some_and(|sum| sum.whole.start == 0)
            && prices(before).chain(prices(text)).next().is_none()
            && next.is_none_or(|next| {
                !starts_with_digit(&next.text)
                    || common(page, piece, next) < shared
                    || bare(text).len() > 3
            })
    };
    let is_unit = leading_area_unit(text).is_some_and(|(_, end)| end + 1 >= text.len())
        && !text.ends_with(':');
    (is_unit || text == "m" || text.starts_with('/') || closes()).then_some(" ")
}

fn ends_in_small_unit(text: &str) -> bool {
    SMALL_UNITS.are_all_of(&text[text.trim_end_matches(char::is_alphabetic).len()..])
}
