//! What a column's name says of the values that people type for it.

use garimpo_page::text::{Unit, area_unit_in, plain, quantities};

use super::cut::{Cut, numbers_in, values_of};
use crate::candidate::letters;
use crate::candidates::{currency, period_in, state_of, transaction_in};
use crate::cells::Cells;
use crate::column::{Choice, Column, Datum};
use crate::{Availability, Fields, Source, Transaction};

/// A row of an export has these too, and they teach nothing.
const NO_FIELDS: [&str; 8] =
    ["id", "site", "probability", "sources", "custom", "first_seen", "last_seen", "gone_at"];

/// The column that a heading names: a built-in one in any spelling, or else one of the user's own.
pub fn column_name(heading: &str) -> Option<String> {
    let named = |name: &&str| letters(name) == letters(heading);
    let built_in = Fields::NAMES.into_iter().chain(Fields::MORE_NAMES).find(named);
    let is_field = !NO_FIELDS.into_iter().any(|name| named(&name)) && !heading.trim().is_empty();
    is_field.then(|| built_in.unwrap_or(heading.trim()).to_owned())
}

fn is_number(name: &str) -> bool {
    name.parse::<Column>().is_ok_and(Column::is_number)
}

/// These hold for a whole site, and a page shows them only as a sign.
pub fn is_constant(name: &str) -> bool {
    matches!(name, "currency" | "area_unit" | "rent_period")
}

/// The built-in word for what a page says, in the columns that have a fixed list of them.
fn term_in(name: &str, text: &str) -> Option<&'static str> {
    let folded = plain(text);
    match name {
        "deal" => folded.parse().ok().or_else(|| transaction_in(&folded)).map(Transaction::name),
        "availability" => folded
            .parse()
            .ok()
            .or_else(|| state_of(folded.rsplit(':').next()?))
            .map(Availability::name),
        _ => None,
    }
}

/// Finds the typed value in a text. `as_number` asks for its value in any format, not its spelling.
pub fn finder(name: &str, typed: &str, as_number: bool) -> impl Fn(&str) -> Option<Cut> {
    let (wanted, term) = (letters(typed), term_in(name, typed));
    let values = if as_number || is_number(name) { values_of(typed) } else { Vec::new() };
    move |text| match term {
        Some(term) => (text.len() <= 60 && term_in(name, text) == Some(term)).then_some(Cut::Whole),
        None if !values.is_empty() => Cut::to_number(text, &values),
        None => (!wanted.is_empty() && letters(text).contains(&wanted))
            .then(|| Cut::to_text(text, &wanted))?,
    }
}

impl Fields {
    /// Whether a column has the value that was typed.
    pub(super) fn agrees(&self, name: &str, typed: &str) -> bool {
        let value = self.value(name);
        let wanted = term_in(name, typed).map_or_else(|| letters(typed), letters);
        match (value.as_f64(), value.as_str()) {
            (Some(number), _) => values_of(typed).iter().any(|typed| typed.abs() == number.abs()),
            (_, Some(text)) => letters(text) == wanted,
            _ => name == "images" && self.images.first().is_some_and(|first| typed.contains(first)),
        }
    }

    /// Fills a column with text from a page, or empties it. `around` is the folded text that held it.
    pub(super) fn fill(&mut self, name: &str, text: Option<&str>, around: &str, cells: &Cells) {
        let degrees = || text?.replace(',', ".").parse().ok();
        match name {
            "currency" => {
                self.currency = text.filter(|_| self.price.is_some()).map(str::to_uppercase)
            }
            "area_unit" => {
                self.area_unit =
                    self.area.and_then(|_| text?.parse().ok().or_else(|| area_unit_in(text?)))
            }
            "rent_period" => self.rent_period = self.price.and_then(|_| period_in(&plain(text?))),
            "latitude" => self.latitude = degrees(),
            "longitude" => self.longitude = degrees(),
            "images" => self.images = Vec::from_iter(text.map(str::to_owned)),
            _ => match name.parse::<Column>() {
                Ok(column) => {
                    return self.put(
                        column,
                        text.and_then(|text| self.choice(column, text, around, cells)),
                    );
                }
                Err(_) => _ = text.map(|text| self.custom.insert(name.to_owned(), text.to_owned())),
            },
        }
        self.note(name, (!self.value(name).is_null()).then_some(Source::Example));
    }

    fn choice(&self, column: Column, text: &str, around: &str, cells: &Cells) -> Option<Choice> {
        let datum = match column {
            Column::Deal | Column::Availability => term_in(column.name(), text)?.into(),
            _ if column.is_number() => Datum::Number(numbers_in(text).first()?.0),
            _ => text.into(),
        };
        let unit = quantities(text).next().filter(|_| column.is_number()).and_then(|found| {
            match found.unit {
                Unit::Money(sign) => currency(cells, sign),
                Unit::Area(unit) => Some(unit.name()),
            }
        });
        let read = self.get(column);
        let (usual, period) = read
            .map(|read| (read.unit, read.period.filter(|_| read.datum == datum)))
            .unwrap_or_default();
        let period = period.or_else(|| {
            period_in(around).filter(|_| column == Column::Price && self.transaction.is_some())
        });
        Some(Choice {
            datum,
            unit: unit.map(str::to_owned).or(usual),
            period,
            source: Source::Example,
        })
    }
}
