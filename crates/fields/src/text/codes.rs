//! A property's reference code and a product's SKU.

use super::content::Content;
use garimpo_page::text::{Words, plain, word_count};

const REACH: usize = 250;

pub static REFERENCE: Words = Words::new(
    "cod, codigo, cod. do imovel, codigo do imovel, cod. imovel, codigo do anuncio, ref, \
     referencia, referencia do imovel, reference, reference number, reference no, ref no, \
     ref. no, referentie, referenz, riferimento, rif, codice, property id, listing id, \
     property code, property ref, property reference, listing number, web id, mls, mls id, \
     mls number, id, id do imovel, objekt-nr, objektnummer, objekt-id, objektnr, anzeigennummer, \
     anzeigen-id, nr oferty, numer oferty, nr ogłoszenia, numer ogłoszenia, 物件番号",
);
pub static SKU: Words = Words::new(
    "sku, item no, item number, item id, item code, item #, product code, product id, \
     part number, part no, article number, artikelnummer, art.-nr, art. nr, cod, codigo, \
     codigo do produto, cod. do produto, codigo de producto, ref, referencia, reference, артикул",
);

/// The code after the label that is nearest to the heading.
pub fn read(content: &Content, labels: &Words) -> Option<String> {
    let in_cell = |at: usize| {
        let cell = &content.cells[at];
        if cell.is_link || cell.is_control || word_count(&cell.text) > 25 {
            return None;
        }
        let labelled = || content.label(at).filter(|label| labels.are_all_of(&label.text));
        after_label(&cell.written, &cell.text, labels).or_else(|| {
            code(&cell.written).filter(|_| !cell.written.contains(' ') && labelled().is_some())
        })
    };
    let in_title = || after_label(&content.page.title, &content.title, labels);
    content.near(REACH).into_iter().find_map(in_cell).or_else(in_title)
}

fn after_label(written: &str, folded: &str, labels: &Words) -> Option<String> {
    labels.find_all(folded).find_map(|label| {
        // Alone, `ID` is also a state and the end of many other labels.
        if &folded[label.clone()] == "id" && word_count(&folded[..label.start]) > 0 {
            return None;
        }
        let rest = folded[label.end..].trim_start_matches([' ', '.', ':', '#', '-', '°', '®']);
        let rest =
            ["no ", "no. ", "no: "].iter().find_map(|no| rest.strip_prefix(no)).unwrap_or(rest);
        let found = code(rest)?;
        // A code in groups, as `26 013 033`, would be cut short.
        if rest.get(found.len()..).is_some_and(|more| {
            is_digits(&found)
                && more.split(' ').nth(1).is_some_and(|next| next.len() == 3 && is_digits(next))
        }) {
            return None;
        }
        // Folding moves offsets, so the code is looked up again as it was written.
        let mut words = written.split([' ', ':', '：', '#', '(']).flat_map(|word| {
            [Some(word), word.split_once('.').map(|(_, rest)| rest)].into_iter().flatten()
        });
        words.find_map(|word| code(word).filter(|word| plain(word) == found))
    })
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The code that `text` starts with: letters, digits and a few marks, with at least one digit.
fn code(text: &str) -> Option<String> {
    let text = text.trim_start_matches('#');
    let is_part = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let code =
        text[..text.find(|c| !is_part(c)).unwrap_or(text.len())].trim_end_matches(['.', '-', '/']);
    let is_code = code.len() <= 40
        && code.starts_with(|c: char| c.is_ascii_alphanumeric())
        && code.contains(|c| matches!(c, '1'..='9'));
    is_code.then(|| code.to_owned())
}
