//! Where a property is, as against where its agency is.

use std::sync::LazyLock;

use regex::Regex;

use super::content::{Cell, Content};
use garimpo_page::text::{Words, bare, plain, word_count};

/// How many cells from the heading an address may stand, with a label and without.
const LABELLED_REACH: usize = 150;
const REACH: usize = 12;

static LABEL: Words = Words::new(
    "address, property address, full address, endereco, endereco do imovel, morada, direccion, \
     adresse, adres, adresa, indirizzo, адрес, 所在地",
);
static PLACE_LABEL: Words =
    Words::new("location, localizacao, ubicacion, localisation, lokalizacja, bairro, barrio");
static NAMES: Words = Words::new(
    "address, endereco, direccion, adres, adresse, location, localizacao, ubicacion, locality",
);
static AGENCY_NAMES: Words = Words::new(
    "agent, agency, broker, realtor, office, contact*, contato, corretor*, imobiliaria, \
     anunciante, advertiser, seller, makelaar, anbieter, branch",
);
static NO_PLACE: Words = Words::new(
    "map, maps, googlemaps, mapa, karte, kaart, carte, карте, マップ, contact, request, ask, consulte, view, ver, email, e-mail, @, \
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

pub fn read(content: &Content) -> Option<String> {
    let fit = |at: usize| Some(at).filter(|&at| is_fit(content, &content.cells[at]));
    let labelled = |labels: &Words| {
        content.near(LABELLED_REACH).into_iter().find_map(|at| {
            let cell = &content.cells[at];
            if labels.are_all_of(&cell.text) {
                let is_next = content.value_after(at).is_some_and(|next| !next.text.ends_with(':'));
                return is_next.then(|| fit(at + 1)).flatten().map(|at| whole(content, at));
            }
            let (label, _) = cell.text.split_once(':')?;
            let (_, value) = cell.written.split_once(':')?;
            (labels.are_all_of(label) && fit(at).is_some()).then(|| value.to_owned())
        })
    };
    let near = |is_address: &dyn Fn(&Cell) -> bool| {
        let mut near = content.near(REACH);
        near.sort_by_key(|at| (content.cells[*at].is_link, content.heading_cells.contains(at)));
        let mut found = near.into_iter().filter(|&at| is_address(&content.cells[at]));
        found.find_map(fit).map(|at| whole(content, at))
    };
    let is_named = |cell: &Cell| {
        let is_label = LABEL.are_in(&cell.text) || PLACE_LABEL.are_in(&cell.text);
        !is_label
            && !cell.is_link
            && content.heading.is_none_or(|heading| !content.page.holds(heading, cell.element))
            && content.is_named(cell.element, &NAMES)
    };
    let address = near(&|cell| STREET.is_match(bare(&cell.text)))
        .or_else(|| labelled(&LABEL))
        .or_else(|| near(&is_named))
        .or_else(|| labelled(&PLACE_LABEL))?;
    let address = address.trim_matches(|c: char| !c.is_alphanumeric() && !").".contains(c));
    (!address.is_empty()).then(|| address.to_owned())
}

fn is_fit(content: &Content, cell: &Cell) -> bool {
    let text = bare(&cell.text);
    let value = bare(text.split_once(':').map_or(text, |(_, value)| value));
    let is_agencys = || {
        let minor = content.page.lineage(cell.element).take_while(|&up| {
            up > 0 && content.heading.is_none_or(|heading| !content.page.holds(up, heading))
        });
        let is_in_boilerplate = STREET.is_match(value)
            && content.boilerplate.iter().any(|run| plain(run).contains(value));
        is_in_boilerplate && !content.title.contains(value)
            || minor.take(6).any(|up| AGENCY_NAMES.are_in(&content.names(up)))
    };
    (1..=18).contains(&word_count(value))
        && value.chars().filter(|c| c.is_alphabetic()).count() >= 3
        && !cell.is_control
        && !cell.is_hidden
        && !NO_PLACE.are_in(text)
        && crate::text::sums(text).is_empty()
        && garimpo_page::text::area_unit_in(text).is_none()
        && !is_agencys()
}

/// The cell with those that go on with the same address: a second line, or a town set apart.
fn whole(content: &Content, at: usize) -> String {
    let first = &content.cells[at];
    let mut address = first.written.clone();
    for pair in content.cells[at..].windows(2).take(4) {
        let [last, next] = pair else { break };
        let shared = &content.page.elements[content.common(first, next)];
        let is_one_block =
            content.page.text[shared.text.clone()].trim_start().starts_with(&first.written)
                && shared.text.len() <= 120
                && !content.heading_cells.contains(&at)
                && !matches!(shared.tag.name(), "ul" | "dl" | "tr" | "tbody");
        let is_open = last.text.ends_with([',', '-']) || next.text.starts_with([',', '-', '/']);
        let is_place = is_fit(content, next) && !next.is_link && !next.text.contains(':');
        let has_postcode = next
            .text
            .split(' ')
            .any(|word| word.len() >= 4 && garimpo_page::text::starts_with_digit(word));
        if !(is_place
            && (is_open
                || is_one_block
                    && (has_postcode
                        || next.element == last.element
                        || next.text.starts_with(|c| c >= '\u{3040}'))))
        {
            break;
        }
        address.push_str(if next.text.starts_with(',') {
            ""
        } else if is_open {
            " "
        } else {
            ", "
        });
        address.push_str(&next.written);
    }
    address
}
