//! How many bedrooms, bathrooms and parking spaces a property has.

use garimpo_page::text::{Words, bare, numbers, starts_with_digit, tail, word_count};

use super::area::{REACH, is_in_range};
use crate::Source;
use crate::candidate::{Candidate, PROSE_WORDS};
use crate::cells::Cells;
use crate::column::Datum;
use crate::declared::Declared;
use crate::declared::values::number;

const MOST: f64 = 50.0;

pub struct Counted {
    words: Words,
    /// Its names in schema.org. `numberOfRooms` counts bedrooms in some countries and all rooms in others.
    properties: &'static [&'static str],
    /// The least part of one that counts.
    step: f64,
}

pub static BEDROOMS: Counted = Counted {
    words: Words::new(
        "quarto, quartos, qto, qtos, qts, dormitorio*, dorm, dorms, bedroom*, bed, beds, bd, bds, \
     bdrm*, br, bhk, habitacion, habitaciones, hab, habs, recamara*, rec, alcoba*, chambre, \
     chambres, camere da letto, camere, schlafzimmer, slaapkamer*, slpk*, sypialn*, loznic*, \
     спальн*, ldk, sldk",
    ),
    properties: &["numberOfBedrooms"],
    step: 1.0,
};
pub static BATHROOMS: Counted = Counted {
    words: Words::new(
        "bathroom*, bath, baths, ba, full bath*, banheiro*, casas de banho, casa de banho, wc, wcs, bano, banos, \
         salle de bain*, salles de bain*, bagni, bagno, badezimmer, bader, badkamer*, łazien*, koupeln*, санузл*",
    ),
    properties: &["numberOfBathroomsTotal", "numberOfFullBathrooms"],
    step: 0.5,
};
pub static PARKING: Counted = Counted {
    words: Words::new(
        "parking, parking space*, car space*, car, cars, garage, garages, vaga, vagas, vagas de garagem, garagem, \
         garagens, cochera*, estacionamiento*, parqueadero*, garaje*, posti auto, posto auto, stellplatz*, parkeerplaats*",
    ),
    properties: &["numberOfParkingSpaces"],
    step: 1.0,
};
static COUNT_OF: Words = Words::new(
    "numero de, no de, n de, qtd, total, number of, no. of, aantal, anzahl, liczba, nombre de",
);

impl Counted {
    pub fn all(&self, cells: &Cells, declared: &Declared) -> Vec<Candidate> {
        let mut all =
            Vec::from_iter(declared.all(self.properties).filter_map(|(source, name, value)| {
                let count = number(value).filter(|count| self.is_count(*count))?;
                Some(Candidate::new(count, source, "a declared count", 6.0).under(name))
            }));
        for (at, cell) in cells
            .near(REACH)
            .filter(|(_, cell)| cell.has_digit && !cell.place.is_link && !cell.place.is_control)
        {
            all.extend(self.count_in(&cell.text, cells.label(at)).map(|count| {
                // A description counts the rooms of a floor or a wing too.
                let candidate =
                    Candidate::shown(cells, at, count, "a count in the text", 5.5, -0.5);
                candidate.under(cells.label(at)).when(
                    "in a sentence",
                    cell.distance > 0 && cell.words > PROSE_WORDS,
                    -2.8,
                )
            }));
        }
        all.extend(
            self.count_in(&cells.title, "")
                .map(|count| Candidate::new(count, Source::Text, "a count in the title", 0.1)),
        );
        all
    }

    pub fn are_named(&self, cells: &Cells) -> bool {
        cells.near(REACH).any(|(at, cell)| {
            cell.has_digit
                && !cell.place.is_link
                && self.count_in(&cell.text, cells.label(at)).is_some()
        })
    }

    fn is_count(&self, value: f64) -> bool {
        (value / self.step).fract() == 0.0 && value <= MOST
    }

    /// It is withheld if the text gives a span, or several counts.
    fn count_in(&self, text: &str, label: &str) -> Option<Datum> {
        let is_label = |label: &str| {
            let label = bare(label).trim_end_matches("(s");
            self.words.are_all_of(&label[COUNT_OF.leading(label).unwrap_or(0)..])
        };
        let mut counts = numbers(text).filter(|(value, _)| self.is_count(*value)).filter_map(
            |(value, digits)| {
                let (before, after) = (&text[..digits.start], &text[digits.end..]);
                let word = after.trim_start_matches([' ', '-']);
                // In `Baths: 2 Beds: 3` the word is the next number's.
                let is_counted = self.words.leading(word).is_some_and(|end| {
                    !word[end..].trim_start().starts_with(':')
                        || !starts_with_digit(bare(&word[end..]))
                });
                let is_typology = std::ptr::eq(self, &BEDROOMS)
                    && ["apartamento t", "moradia t"].iter().any(|kind| before.ends_with(kind))
                    && !after.starts_with(char::is_alphanumeric);
                let is_captioned =
                    before.trim_end().ends_with(':') || after.is_empty() && word_count(before) == 1;
                let is_count = is_typology
                    || is_counted && !before.ends_with(|c: char| c.is_ascii_alphabetic())
                    || is_captioned && (1..=3).any(|words| is_label(tail(before, words)))
                    || before.is_empty()
                        && after.len() < 25
                        && !after.starts_with('+')
                        && is_label(label);
                is_count.then(|| {
                    Some(value).filter(|value| *value > 0.0 && !is_in_range(text, &digits))
                })
            },
        );
        let first = counts.next()?;
        Some(
            first
                .filter(|_| counts.all(|other| other == first))
                .map_or(Datum::Withheld, Datum::Number),
        )
    }
}
