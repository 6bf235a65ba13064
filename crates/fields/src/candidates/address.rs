//! Where a property is, as against where its agency is.

use std::sync::LazyLock;

use garimpo_page::text::{Words, bare, plain, quantities, share_in, starts_with_digit};
use garimpo_page::{Region, Tag};
use regex::Regex;
use serde_json::Value;

use super::deal::transaction_in;
use crate::candidate::Candidate;
use crate::cells::{Cell, Cells};
use crate::declared::Declared;
use crate::declared::values::{text_in, text_of};

/// How many cells from the heading an address with no label may stand.
const REACH: usize = 25;
const MAX_WORDS: usize = 18;

static LABEL: Words = Words::new(
    "address, property address, full address, endereco, endereco do imovel, morada, direccion, \
     adresse, adres, adresa, indirizzo, адрес, 所在地",
);
static PLACE_LABEL: Words = Words::new(
    "location, localizacao, ubicacion, localisation, lokalizacja, bairro, barrio, ville, city, town, cidade, ciudad, ort, plaats, lokacija, standort",
);
static NAMES: Words = Words::new(
    "address, endereco, direccion, adres, adresse, location, localizacao, ubicacion, locality, street",
);
static AGENCY_NAMES: Words = Words::new(
    "agent, agency, broker, realtor, office, contact*, contato, corretor*, imobiliaria, \
     anunciante, advertiser, seller, makelaar, anbieter, branch",
);
static NO_PLACE: Words = Words::new(
    "gallery, galeria, galerie, photo*, foto*, video*, tour, floor plan*, street view, share, save, print, overview, \
     description, descricao, details, detalhes, features, map, maps, googlemaps, mapa, karte, kaart, carte, карте, マップ, 地図, \
     contact, request, ask, consulte, view, ver, email, e-mail, @, \
     creci, tel, telefone, phone, whatsapp, nao informado, anbieter, aanvraag",
);
static STREET: LazyLock<Regex> = LazyLock::new(|| {
    let kind_first = r"^(?:rua|r\.|avenida|av\.?|alameda|travessa|estrada|rodovia|praca|largo|calle|carrera|paseo|camino|rue|viale|piazza|ul\.|ulica|ул\.|вул\.) .";
    let number_first = r"^[0-9]+[a-z]?,? (?:[a-z0-9.'-]+ ){1,4}(?:st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|ct|court|way|pl|place|terrace|square|cir|circle|close|crescent|hwy|pkwy|trail)(?:[ .,]|$)";
    let in_brackets = r"\((?:rua|avenida|av\.|calle) .*[0-9]$";
    let kind_last = r"^[a-zß. -]*(?:straße|strasse|str\.|weg|allee|platz|gasse|straat|laan|plein|gracht|dreef) [0-9]+";
    Regex::new(&[kind_first, number_first, in_brackets, kind_last].join("|"))
        .expect("a valid pattern")
});

pub fn all(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let mut all =
        Vec::from_iter(declared.all(&["address"]).take(3).filter_map(|(source, _, address)| {
            let has_street = !address.is_object() || text_in(address, "streetAddress").is_some();
            Some(Candidate::new(written_out(address)?, source, "a declared address", 4.0).when(
                "with no street",
                !has_street,
                -1.0,
            ))
        }));
    for (labels, origin, prior) in
        [(&LABEL, "labelled as an address", 4.5), (&PLACE_LABEL, "labelled as a place", 3.0)]
    {
        all.extend(cells.pairs(labels).take(5).filter_map(|pair| {
            Some(shown(cells, pair.at, pair.value, origin, prior)?.under(pair.label))
        }));
    }
    for (at, cell) in cells
        .near(REACH)
        .filter(|(_, cell)| (1..=MAX_WORDS).contains(&cell.words) && !cell.text.contains(':'))
    {
        let goes_on = at > 0 && cells[at - 1].text.ends_with(',') || cell.text.starts_with(',');
        let (origin, prior) =
            if cell.has_digit | (cell.words > 1) && STREET.is_match(bare(&cell.text)) {
                ("looks like a street", 4.0)
            } else if goes_on || LABEL.are_in(&cell.text) || PLACE_LABEL.are_in(&cell.text) {
                continue;
            } else if cells.is_named(cell.element, &NAMES) {
                ("its class names an address", 2.5)
            } else if cell.distance <= 3 && is_list_of_names(&whole(cells, at, &cell.written)) {
                ("a list of names by the heading", 0.3)
            } else {
                continue;
            };
        all.extend(shown(cells, at, &cell.written, origin, prior));
    }
    all
}

fn shown(
    cells: &Cells,
    at: usize,
    start: &str,
    origin: &'static str,
    prior: f64,
) -> Option<Candidate> {
    let address = whole(cells, at, start);
    let address = address.trim_matches(|c: char| !c.is_alphanumeric() && !").".contains(c));
    let (cell, text) = (&cells[at], plain(address));
    let minor = cells.page.lineage(cell.element).take_while(|&up| {
        up > 0 && cells.layout.heading.is_none_or(|heading| !cells.page.holds(up, heading))
    });
    let is_in_boilerplate = || {
        let runs = cells.page.runs.iter().filter(|(_, element)| {
            cells.layout[*element].region == Region::Boilerplate && !cells.layout[*element].is_link
        });
        STREET.is_match(&text)
            && !cells.title.contains(&text)
            && runs.map(|(run, _)| &cells.page.text[run.clone()]).any(|run| run.contains(start))
    };
    let candidate = Candidate::shown(cells, at, address, origin, prior, -0.6)
        .when(
            "in an agency's box",
            minor.take(6).any(|up| AGENCY_NAMES.are_in(&cells.names(up))),
            -6.0,
        )
        .when("in the site's boilerplate too", is_in_boilerplate(), -6.0)
        .when("says something else than a place", !is_place(&text), -8.0)
        .when("in a link", cell.place.is_link, -1.0)
        .when("in the heading", cells.heading.contains(&at), -0.7)
        .when("advertises a deal", transaction_in(&text).is_some(), -2.0)
        .when("has several parts", text.contains(','), 0.4)
        .by("its words are in the title", share_in(&text, &cells.title), 0.7);
    (text.chars().filter(|sign| sign.is_alphabetic()).count() >= 3 && cell.words <= MAX_WORDS + 5)
        .then_some(candidate)
}

fn is_place(text: &str) -> bool {
    !NO_PLACE.are_in(text) && quantities(text).next().is_none()
}

/// As `Clifton, Bristol`: parts that each start with a capital or a digit.
fn is_list_of_names(text: &str) -> bool {
    let is_name = |part: &str| {
        part.trim_start().starts_with(|sign: char| sign.is_uppercase() || sign.is_ascii_digit())
            && part.split(' ').count() <= 6
    };
    text.contains(", ") && text.split(',').all(is_name)
}

/// `start`, with the cells that go on with the same address: a second line, or a town set apart.
fn whole(cells: &Cells, at: usize, start: &str) -> String {
    let (page, mut address) = (cells.page, start.to_owned());
    for (next, pair) in (at + 1..).zip(cells[at..].windows(2).take(8)) {
        let [last, cell]: &[Cell; 2] = pair.try_into().expect("a window of two");
        let shared =
            page.lineage(cells[at].element).find(|&up| page.holds(up, cell.element)).unwrap_or(0);
        let is_one_block = page.text_of(shared).starts_with(start)
            && cells.span(at, next) <= 120
            && !cells.heading.contains(&at)
            && !matches!(page.elements[shared].tag, Tag::Ul | Tag::Dl | Tag::Tr | Tag::Tbody);
        let is_open = last.text.ends_with([',', '-'])
            || cell.text.starts_with([',', '/'])
            || cell.text.starts_with('-') && !cell.has_digit;
        let has_postcode =
            cell.text.split(' ').any(|word| word.len() >= 4 && starts_with_digit(word));
        let is_next_line = has_postcode
            || cell.element == last.element
            || cell.text.starts_with(|c| c >= '\u{3040}');
        let fits = is_place(&cell.text)
            && cell.words <= MAX_WORDS
            && !cell.text.contains(':')
            && !(cell.place.is_control || cell.place.is_hidden);
        if !(fits && (is_open || is_one_block && is_next_line && !cell.place.is_link)) {
            break;
        }
        let gap = if cell.text.starts_with(',') {
            ""
        } else if is_open {
            " "
        } else {
            ", "
        };
        address.extend([gap, &cell.written]);
    }
    address
}

fn written_out(address: &Value) -> Option<String> {
    if !address.is_object() {
        return text_of(address);
    }
    let mut parts: Vec<String> = Vec::new();
    for name in ["streetAddress", "addressLocality", "addressRegion", "postalCode"] {
        let Some(part) = text_in(address, name) else { continue };
        let part = part.trim_matches([' ', ',', '-']);
        let is_repeat = parts.iter().flat_map(|known| known.split(", ")).any(|known| known == part);
        parts.extend((!is_repeat).then(|| part.to_owned()));
    }
    Some(parts.join(", ")).filter(|address| address.contains(char::is_alphabetic))
}
