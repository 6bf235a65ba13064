//! Where the candidates for each column come from, and the signals of each.
//!
//! A signal's number is its prior: a fit starts from it, and keeps its sign.

mod address;
mod area;
mod availability;
mod brand;
mod codes;
mod counts;
mod deal;
mod description;
mod image;
mod kind;
mod offers;
mod position;
pub mod price;
mod price_words;
mod title;

pub use availability::state_of;
pub use deal::transaction_in;
pub use image::address as picture_address;
pub use kind::is_property;
pub use price_words::{currency, period_in};

use crate::Fields;
use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::column::Column;
use crate::declared::Declared;

/// One page, and what its earlier columns have shown.
pub struct Found<'a> {
    cells: &'a Cells<'a>,
    declared: &'a Declared<'a>,
    is_property: bool,
    /// Every sum of money, and the one that is the price.
    sums: Vec<Candidate>,
    price: Option<Candidate>,
    areas: Vec<area::Area<'a>>,
    pictures: image::Pictures,
}

impl<'a> Found<'a> {
    pub fn new(cells: &'a Cells<'a>, declared: &'a Declared<'a>, is_property: bool) -> Self {
        let areas = if is_property { area::all(cells) } else { Vec::new() };
        let (sums, pictures) =
            (price::all(cells, declared, is_property), image::Pictures::of(cells, declared));
        Self { cells, declared, is_property, sums, price: None, areas, pictures }
    }

    /// `so_far` has the columns that come before this one.
    pub fn candidates(&self, column: Column, so_far: &Fields) -> Vec<Candidate> {
        let Self { cells, declared, is_property, .. } = *self;
        match (column, is_property) {
            (Column::Title, _) => title::all(cells, declared),
            (Column::Price, _) => self.sums.clone(),
            (Column::ListPrice, _) => price::list_prices(&self.sums, self.price.as_ref()),
            (Column::Availability, _) => availability::all(cells, declared, is_property, so_far),
            (Column::Image, _) => self.pictures.candidates(),
            (Column::Description, _) => description::all(cells, declared),
            (Column::Sku, _) => codes::skus(cells, declared, is_property),
            (Column::Gtin, false) => codes::gtins(cells, declared),
            (Column::Brand, false) => brand::all(cells, declared),
            (Column::Deal, true) => deal::all(cells, declared, self.price.as_ref(), so_far),
            (Column::Area, true) => area::of_floor(cells, declared, &self.areas),
            (Column::LandArea, true) => area::of_land(cells, declared, &self.areas),
            (Column::Bedrooms, true) => counts::BEDROOMS.all(cells, declared),
            (Column::Bathrooms, true) => counts::BATHROOMS.all(cells, declared),
            (Column::Parking, true) => counts::PARKING.all(cells, declared),
            (Column::Address, true) => address::all(cells, declared),
            (Column::Reference, true) => codes::references(cells, declared),
            (Column::PropertyType, true) => kind::property_types(cells, declared),
            (Column::Position, true) => position::all(cells, declared),
            _ => Vec::new(),
        }
    }

    pub fn note_winner(&mut self, column: Column, winner: &Candidate, fields: &mut Fields) {
        match column {
            Column::Price => {
                let mut twins =
                    self.sums.iter().filter(|twin| twin.choice.datum == winner.choice.datum);
                let deal = winner.deal.or_else(|| twins.find_map(|twin| twin.deal));
                self.price = fields.price.map(|_| Candidate { deal, ..winner.clone() });
            }
            Column::Image => fields.images = self.pictures.gallery(fields.image.as_deref()),
            _ => {}
        }
    }
}
