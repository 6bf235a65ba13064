//! A product's brand.

use garimpo_page::text::{Words, plain, tokens};

use crate::Source;
use crate::candidate::{Candidate, letters};
use crate::cells::Cells;
use crate::declared::Declared;
use crate::declared::values::cleaned;

const MAX_WORDS: usize = 5;
/// How many cells from the heading a link to the brand may stand.
const BYLINE_REACH: usize = 6;

static BRAND: Words = Words::new(
    "brand, brand name, make, marca, marque, marke, merk, marka, znacka, znamka, kaubamark, zimols, marki, бренд, марка, \
     מותג, الماركة, العلامة التجارية, ブランド, 브랜드, 品牌",
);
static MAKER: Words = Words::new(
    "manufacturer, maker, vendor, fabricante, fabricant, hersteller, produttore, fabrikant, producent, vyrobce, vyrobca, \
     proizvajalec, proizvođac, producator, tootja, razotajs, производитель, виробник, יצרן, メーカー",
);
static NAMES: Words = Words::new("brand*, manufacturer*, vendor, marca, marque, marke, byline*");
/// Words that stand around a brand's name in a link to its other goods.
static AROUND: Words = Words::new(
    "by, from, visit, the, store, shop, more, all, see, view, products, brand, de, por, par, von, di, visita, lo, la, \
     tienda, visiter, boutique, besuchen, besuche, sie, den",
);

pub fn all(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let mut all = Vec::from_iter(
        declared
            .texts(&["brand", "manufacturer"])
            .take(4)
            .filter(|(_, _, name)| !name.contains("//"))
            .map(|(source, key, name)| {
                Candidate::new(name, source, "declared", 3.0).under(key).when(
                    "the maker, not the brand",
                    key != "brand",
                    -1.0,
                )
            }),
    );
    all.extend(
        declared
            .meta(&["product:brand", "og:brand"])
            .filter_map(cleaned)
            .map(|name| Candidate::new(name, Source::OpenGraph, "declared", 3.0)),
    );
    for (labels, is_maker) in [(&BRAND, false), (&MAKER, true)] {
        all.extend(
            cells
                .pairs(labels)
                .take(4)
                .filter(|pair| pair.value.split(' ').count() <= MAX_WORDS)
                .map(|pair| {
                    let candidate =
                        Candidate::shown(cells, pair.at, pair.value, "labelled", 4.0, -0.4)
                            .under(pair.label);
                    candidate.when("the maker, not the brand", is_maker, -1.0)
                }),
        );
    }
    let heading = letters(&cells.heading_text);
    for (at, cell) in cells
        .near(30)
        .filter(|(_, cell)| (1..=MAX_WORDS + 3).contains(&cell.words) && !cell.text.contains(':'))
    {
        let name = without_trimmings(&cell.written);
        let key = letters(name);
        if key.len() < 2
            || key == heading
            || BRAND.are_all_of(&cell.text)
            || MAKER.are_all_of(&cell.text)
        {
            continue;
        } else if cell.distance <= 2 * BYLINE_REACH
            && cells.page.lineage(cell.element).take(2).any(|up| NAMES.are_in(&cells.names(up)))
        {
            all.push(Candidate::shown(cells, at, name, "its class names a brand", 1.5, -0.4));
        } else if heading.starts_with(&key)
            && cell.words <= 3
            && (cell.place.is_link || cells.heading.contains(&at))
        {
            all.push(Candidate::shown(
                cells,
                at,
                name,
                "a link that the heading starts with",
                0.0,
                -0.4,
            ));
        }
    }
    let first_word =
        cells.get(cells.heading.clone()).and_then(|own| own.first()?.written.split(' ').next());
    all.extend(
        first_word
            .filter(|word| word.len() > 1)
            .map(|word| Candidate::new(word, Source::Text, "the heading's first word", -2.4)),
    );
    for candidate in all.iter_mut().filter(|candidate| !candidate.has("the heading's first word")) {
        let name = plain(candidate.choice.datum.text().unwrap_or(""));
        let is_in_heading =
            tokens(&name).all(|word| tokens(&cells.heading_text).any(|own| own == word));
        candidate.add("in the heading", is_in_heading.into(), 1.0);
    }
    all
}

/// `Acme` for "Visit the Acme Store".
fn without_trimmings(mut text: &str) -> &str {
    let is_trimming = |word: &str| AROUND.are_all_of(&plain(word));
    let whole = text;
    while let Some((_, rest)) = text.split_once(' ').filter(|(first, _)| is_trimming(first)) {
        text = rest;
    }
    while let Some((rest, _)) = text.rsplit_once([' ', '-']).filter(|(_, last)| is_trimming(last)) {
        text = rest;
    }
    // "The North Face" and "La Redoute" have no verb before them.
    if whole.split(' ').count() == text.split(' ').count() + 1
        && !whole.to_lowercase().starts_with("by ")
    {
        whole
    } else {
        text
    }
}
