//! Whether a page is about a property, and about which type.

use garimpo_page::text::{Words, plain, quantities};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::availability::BUY;
use super::title::own_part;
use crate::Source;
use crate::candidate::{Candidate, PROSE_WORDS};
use crate::cells::{Cell, Cells};
use crate::declared::Declared;
use crate::declared::values::last_part;

static PROPERTY: Words = Words::new(
    "imovel, imoveis, apartamento*, apto, casa, sobrado, cobertura, terreno, lote, moradia, \
     quartos, dormitorio*, banheiro*, condominio, iptu, aluguel, locacao, imobiliaria, \
     property, properties, real estate, apartment*, house, townhouse, penthouse, flat, villa, \
     cottage, bungalow, to rent, floor area, dorms, area util, area privativa, condo, bedroom*, beds, \
     bathroom*, baths, for rent, to let, for sale, mls, sqft, sq ft, acres, a venda, \
     inmueble*, piso, vivienda*, departamento, habitaciones, banos, alquiler, en venta, \
     appartement*, maison, chambres, immobili*, wohnung*, wohnflache, zimmer, kaltmiete, \
     kaufpreis, woning*, slaapkamer*, te koop, te huur, mieszkani*, nieruchomos*, pokoje, \
     powierzchnia, nekretnin*, stanova, pieces, byt, bytu, nemovitost*, квартир*, недвижимост*, м2, 物件, 間取り, 不動産",
);
static VEHICLE: Words = Words::new(
    "veiculo, cambio, combustivel, quilometragem, mileage, transmission, gearbox, kilometraje",
);
static TYPE_LABEL: Words = Words::new(
    "type, property type, home type, tipo, tipo de imovel, tipo do imovel, tipo de propiedad, tipo de inmueble, type de bien, \
     tipologia, objektart, immobilientyp, soort woning, rodzaj, categoria, category",
);
static TYPES: [(&str, Words); 7] = [
    (
        "apartment",
        Words::new(
            "apartment*, flat, condo, condominium, penthouse, studio, loft, maisonette, co-op, apartamento, apto, cobertura, kitnet, departamento, piso, atico, monoambiente, appartement, appartamento, wohnung, mieszkanie, kawalerka, byt, квартир*, マンション",
        ),
    ),
    (
        "house",
        Words::new(
            "house, townhouse, villa, cottage, bungalow, detached, semi-detached, terraced, single family, single-family, singlefamilyresidence, multi-family, mansion, casa, sobrado, moradia, chalet, maison, haus, einfamilienhaus, reihenhaus, doppelhaushalfte, woonhuis, eengezinswoning, huis, dom, dum, дом, 一戸建て",
        ),
    ),
    (
        "land",
        Words::new(
            "land, plot, lot, terreno, lote, parcela, terrain, grundstuck, bouwgrond, działka, pozemek, участок, 土地",
        ),
    ),
    (
        "farm",
        Words::new(
            "farm, ranch, fazenda, sitio, chacara, quinta, herdade, finca, ferme, bauernhof",
        ),
    ),
    (
        "commercial",
        Words::new(
            "office, shop, retail, warehouse, commercial, sala comercial, loja, galpao, escritorio, oficina, local, nave, bodega, bureau, ufficio, negozio, buro, gewerbe*, lokal",
        ),
    ),
    ("room", Words::new("room to let, room for rent, room in, wg-zimmer, habitacion en")),
    (
        "parking",
        Words::new(
            "parking space for, garage for, cochera en, plaza de garaje, vaga de garagem para",
        ),
    ),
];

/// Whether the page speaks as an advert for real estate does, and not as a shop.
pub fn is_property(cells: &Cells) -> bool {
    let own = || cells.near(150).map(|(_, cell)| cell).filter(|cell| !cell.place.is_link);
    let short = || own().filter(|cell| cell.words <= PROSE_WORDS);
    let is_area =
        |cell: &Cell| cell.has_digit && quantities(&cell.text).any(|found| !found.is_price());
    let (has_area, is_named) = (short().any(is_area), PROPERTY.are_in(&cells.heading_text));
    // A router's description speaks of houses too, so prose counts only beside a name or a label.
    let trusts_prose = is_named
        || has_area
        || PROPERTY.are_in(&cells.title)
        || short().any(|cell| PROPERTY.are_in(&cell.text));
    let is_shop =
        || cells.near(150).any(|(_, cell)| cell.words <= PROSE_WORDS && BUY.are_in(&cell.text));
    let is_vehicle = || !is_named && short().filter(|cell| VEHICLE.are_in(&cell.text)).count() > 1;
    trusts_prose && {
        let wanted =
            if is_shop() || is_vehicle() { 7 } else { 2 } - usize::from(is_named || has_area);
        let texts = [&cells.title].into_iter().chain(own().map(|cell| &cell.text));
        let (mut cues, mut seen) = (
            texts.flat_map(|text| PROPERTY.find_all(text).map(move |cue| &text[cue])),
            FxHashSet::default(),
        );
        cues.any(|cue| seen.insert(cue) && seen.len() >= wanted)
    }
}

/// The type whose word comes first.
fn type_in(text: &str) -> Option<&'static str> {
    let found =
        TYPES.iter().filter_map(|(kind, words)| Some((words.find_all(text).next()?.start, *kind)));
    found.min().map(|(_, kind)| kind)
}

pub fn property_types(cells: &Cells, declared: &Declared) -> Vec<Candidate> {
    let mut all = Vec::from_iter(declared.all(&["accommodationCategory", "@type"]).filter_map(
        |(source, _, kind): (_, _, &Value)| {
            Some(Candidate::new(
                type_in(&plain(last_part(kind.as_str()?)))?,
                source,
                "a declared type",
                1.0,
            ))
        },
    ));
    all.extend(cells.pairs(&TYPE_LABEL).filter_map(|pair| {
        Some(Candidate::shown(
            cells,
            pair.at,
            type_in(&plain(pair.value))?,
            "a labelled type",
            4.0,
            -0.3,
        ))
    }));
    for (text, origin, prior) in
        [(&*cells.heading_text, "in the heading", 2.5), (own_part(cells), "in the title", 1.5)]
    {
        all.extend(type_in(text).map(|kind| Candidate::new(kind, Source::Text, origin, prior)));
    }
    let tags = cells
        .near(8)
        .filter(|(_, cell)| cell.words <= 4 && !cell.place.is_link && !cell.place.is_control);
    all.extend(tags.filter_map(|(at, cell)| {
        let kind = TYPES
            .iter()
            .find(|(_, words)| {
                words.leading(&cell.text).is_some() && !cell.has_digit && !cell.text.ends_with(':')
            })?
            .0;
        Some(Candidate::shown(cells, at, kind, "a tag by the heading", 1.0, -0.3).when(
            "a measure's label",
            kind == "land",
            -2.0,
        ))
    }));
    all
}
