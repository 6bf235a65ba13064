//! A property's reference, and a product's SKU and GTIN.

use garimpo_page::Tag;
use garimpo_page::text::{Words, class_words, plain, word_count};

use crate::Source;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::Declared;

const FALLOFF: f64 = -0.4;

static REFERENCE: Words = Words::new(
    "cod, codigo, cod. do imovel, codigo do imovel, cod. imovel, codigo do anuncio, ref, \
     referencia, referencia do imovel, reference, reference number, reference no, ref no, \
     ref. no, referentie, referenz, riferimento, rif, codice, property id, listing id, \
     property code, property ref, property reference, listing number, web id, mls, mls id, \
     mls number, id, id do imovel, objekt-nr, objektnummer, objekt-id, objektnr, anzeigennummer, \
     anzeigen-id, nr oferty, numer oferty, nr ogłoszenia, numer ogłoszenia, 物件番号, \
     codigo do anunciante, referencia del anuncio, anuncio, reference annonce, our ref, stock no",
);
static SKU: Words = Words::new(
    "sku, item no, item number, item id, item code, item #, product code, product id, product number, product no, \
     article number, article no, stock code, catalogue number, web code, asin, artikelnummer, artikel-nr, art.-nr, art. nr, \
     bestellnummer, cod, codigo, codigo do produto, cod. do produto, codigo de producto, codigo del producto, \
     code produit, code article, codice, codice prodotto, codice articolo, kod produktu, kod, nr ref, indeks, sifra, \
     tootekood, preces kods, artikuls, urun kodu, varenummer, tuotenumero, артикул, код товара, קוד מוצר, מק\"ט, \
     رمز المنتج, 商品コード, 商品番号, 상품코드",
);
/// Often the maker's code and not the shop's.
static MAKERS_CODE: Words = Words::new(
    "ref, referencia, reference, riferimento, part number, part no, mpn, model number, style",
);
static GTIN: Words = Words::new(
    "gtin, ean, ean13, ean-13, ean code, upc, barcode, isbn, isbn-13, isbn13, codigo de barras, code-barres, штрихкод",
);
/// The names of elements and of hidden fields that hold a product's code.
static CODE_NAMES: Words = Words::new(
    "sku, asin, product id, productid, product code, item id, item number, article number, product identifier, pid",
);

pub fn skus(cells: &Cells, declared: &Declared, is_property: bool) -> Vec<Candidate> {
    let mut all = declared_codes(declared, &["sku"], "a declared SKU", 2.5);
    if is_property {
        return all;
    }
    all.extend(declared_codes(declared, &["productID", "mpn"], "another declared code", -0.5));
    all.extend(
        declared
            .meta(&["product:retailer_item_id"])
            .filter_map(code)
            .map(|code| Candidate::new(code, Source::OpenGraph, "an Open Graph id", 1.0)),
    );
    all.extend(labelled(cells, &SKU, "labelled as the shop's code", 4.5));
    all.extend(labelled(cells, &MAKERS_CODE, "labelled as a reference", 2.5));
    let lone = cells
        .near(150)
        .filter(|(_, cell)| cell.has_digit && cell.text.len() <= 40 && !cell.text.contains(' '));
    all.extend(lone.filter(|(_, cell)| CODE_NAMES.are_in(&cells.names(cell.element))).filter_map(
        |(at, cell)| {
            Some(Candidate::shown(
                cells,
                at,
                code(&cell.written)?,
                "its class names a code",
                2.0,
                FALLOFF,
            ))
        },
    ));
    let page = cells.page;
    let hidden = (0..page.elements.len())
        .filter(|&at| page.elements[at].tag == Tag::Input && cells.layout[at].region.is_content());
    let in_form = hidden.filter_map(|at| {
        let get = |name| page.attribute(&page.elements[at], name);
        let (name, value) =
            (get("name").or(get("id"))?, code(get("value")?).filter(|code| code.len() >= 4)?);
        CODE_NAMES
            .are_all_of(&class_words(name))
            .then(|| Candidate::new(value, Source::Text, "a hidden field", -1.0).under(name))
    });
    all.extend(in_form.take(3));
    finish(cells, all)
}

pub fn references(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let mut all =
        declared_codes(declared, &["identifier", "productID", "sku"], "a declared id", 1.0);
    all.extend(labelled(cells, &REFERENCE, "labelled as a reference", 4.0));
    let in_title = after_label(&cells.page.title, &cells.title, &REFERENCE);
    all.extend(
        in_title.map(|(code, _)| Candidate::new(code, Source::Text, "labelled in the title", 1.0)),
    );
    finish(cells, all)
}

/// Adds the number in the page's address, and the signals of a code's looks.
fn finish(cells: &Cells, mut all: Vec<Candidate>) -> Vec<Candidate> {
    let urls = [&cells.page.url, &cells.page.declared.canonical].into_iter().flatten();
    let targets = Vec::from_iter(urls.map(|url| &url[url::Position::BeforePath..]));
    let runs =
        targets.iter().take(1).flat_map(|target| target.split(|sign: char| !sign.is_ascii_digit()));
    let number = runs.filter(|run| run.len() >= 5).max_by_key(|run| run.len());
    all.extend(
        number.map(|number| Candidate::new(number, Source::Text, "the number in the URL", -2.0)),
    );
    for candidate in &mut all {
        let code = candidate.choice.datum.text().unwrap_or("");
        let is_in_url = code.len() >= 4
            && targets.iter().any(|target| target.to_lowercase().contains(&code.to_lowercase()));
        let (is_short, has_spaces) = (code.len() <= 1, code.contains(' '));
        candidate.add("in the URL", is_in_url.into(), 1.2);
        candidate.add("a single digit", is_short.into(), -3.0);
        candidate.add("has spaces", has_spaces.into(), -1.5);
    }
    all
}

pub fn gtins(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let mut all = declared_codes(
        declared,
        &["gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn"],
        "declared",
        3.0,
    );
    all.extend(
        declared
            .meta(&["product:ean", "product:upc", "og:upc"])
            .map(|code| Candidate::new(code, Source::OpenGraph, "declared", 3.0)),
    );
    all.extend(labelled(cells, &GTIN, "labelled", 4.0));
    all.retain_mut(|candidate| {
        let digits = candidate.choice.datum.text().unwrap_or("").replace(['-', ' '], "");
        let is_valid = is_gtin(&digits);
        candidate.choice.datum = digits.into();
        is_valid
    });
    all
}

fn is_gtin(code: &str) -> bool {
    let weighted = code
        .chars()
        .rev()
        .zip([1, 3].into_iter().cycle())
        .map(|(digit, weight)| Some(digit.to_digit(10)? * weight));
    matches!(code.len(), 8 | 12..=14)
        && weighted.sum::<Option<u32>>().is_some_and(|sum| sum > 0 && sum % 10 == 0)
}

fn declared_codes(
    declared: &Declared,
    names: &'static [&'static str],
    origin: &'static str,
    prior: f64,
) -> Vec<Candidate> {
    let codes = declared
        .texts(names)
        .filter(|(_, _, code)| code.len() <= 60 && !code.contains("//"))
        .take(6);
    let candidate = |(nth, (source, name, code))| {
        Candidate::new(code, source, origin, prior).under(name).when(
            "a later variant's",
            nth > 0,
            -0.3,
        )
    };
    codes.enumerate().map(candidate).collect()
}

fn labelled(cells: &Cells, labels: &Words, origin: &'static str, prior: f64) -> Vec<Candidate> {
    let shown = |at: usize, code: &str, label: &str| {
        Candidate::shown(cells, at, code, origin, prior, FALLOFF).under(label).when(
            "in a link",
            cells[at].place.is_link,
            -3.0,
        )
    };
    let with_digits = cells.near(usize::MAX).filter(|(_, cell)| cell.has_digit && cell.words <= 25);
    let mut all = Vec::from_iter(with_digits.filter_map(|(at, cell)| {
        let (code, label) = after_label(&cell.written, &cell.text, labels)?;
        Some(shown(at, code, label).when("in a sentence", cell.words > 8, -1.5))
    }));
    for pair in cells.pairs(labels).take(10) {
        let found =
            code(pair.value).filter(|_| all.iter().all(|known| known.cell != Some(pair.at)));
        all.extend(found.map(|code| {
            shown(pair.at, code, pair.label).when(
                "with more words after it",
                code.len() + 1 < pair.value.len(),
                -2.0,
            )
        }));
    }
    all
}

/// The code after a label inside one text, and that label.
fn after_label<'a>(
    written: &'a str,
    folded: &'a str,
    labels: &Words,
) -> Option<(&'a str, &'a str)> {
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
            is_digits(found)
                && more.split(' ').nth(1).is_some_and(|next| next.len() == 3 && is_digits(next))
        }) {
            return None;
        }
        // Folding moves offsets, so the code is looked up again as it was written.
        let mut words = written.split([' ', ':', '：', '#', '(']).flat_map(|word| {
            [Some(word), word.split_once('.').map(|(_, rest)| rest)].into_iter().flatten()
        });
        Some((
            words.find_map(|word| code(word).filter(|word| plain(word) == found))?,
            &folded[label],
        ))
    })
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The code that `text` starts with: letters, digits and a few marks, with at least one digit.
fn code(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('#');
    let is_part = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let code =
        text[..text.find(|c| !is_part(c)).unwrap_or(text.len())].trim_end_matches(['.', '-', '/']);
    let is_code = code.len() <= 40
        && code.starts_with(|c: char| c.is_ascii_alphanumeric())
        && code.contains(|c| matches!(c, '1'..='9'));
    is_code.then_some(code)
}
