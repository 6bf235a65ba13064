//! Numbers as people write them, with any separators.

use std::ops::Range;

const GROUP_MARKS: [&str; 3] = [" ", "'", "’"];

/// Each number's value and place. A date or a version is none.
pub fn numbers(text: &str) -> impl Iterator<Item = (f64, Range<usize>)> {
    spans(text).filter_map(|span| Some((value_of(&text[span.clone()])?, span)))
}

/// Such as `7`, `1.250,00` and `450 000`.
pub(super) fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let digits_at = |at: usize| bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let part_at =
        move |at: usize| matches!(bytes.get(at), Some(b'.' | b',')).then(|| digits_at(at + 1));
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        let first = digits_at(start);
        end = start + first;
        if first <= 3 && (start == 0 || !bytes[start - 1].is_ascii_alphabetic()) {
            while let Some(mark) = GROUP_MARKS.iter().find(|mark| text[end..].starts_with(**mark))
                && digits_at(end + mark.len()) == 3
            {
                end += mark.len() + 3;
            }
        }
        while let Some(digits @ 1..) = part_at(end) {
            end += 1 + digits;
        }
        Some(start..end)
    })
}

/// The value of `1.400,00`, `1,400.00`, `1 400` or `12,50,000`. A lone separator before three
/// digits groups thousands.
pub fn value_of(written: &str) -> Option<f64> {
    let point = written.rfind(['.', ',']).filter(|&at| {
        let (before, mark) = (&written[..at], &written[at..=at]);
        let may_group =
            before.contains(mark) || (1..=3).contains(&before.len()) && !before.starts_with('0');
        written.len() - at != 4 || !may_group
    });
    value_with_point(written, point)
}

/// `point` is the place of the decimal mark.
pub(super) fn value_with_point(written: &str, point: Option<usize>) -> Option<f64> {
    let (whole, decimals) = point.map_or((written, ""), |at| (&written[..at], &written[at + 1..]));
    let groups = || whole.split(['.', ',', ' ', '\'', '’']).skip(1).map(str::len);
    let is_grouped =
        groups().all(|size| matches!(size, 2 | 3)) && groups().last().is_none_or(|size| size == 3);
    let decimals = decimals.get(..decimals.len().min(6))?;
    let digits = whole.bytes().chain(decimals.bytes()).filter(u8::is_ascii_digit);
    let scaled = digits.fold(0.0, |value, digit| value * 10.0 + f64::from(digit - b'0'));
    Some(scaled / 10_f64.powi(decimals.len() as i32)).filter(|value| is_grouped && *value < 1e15)
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
