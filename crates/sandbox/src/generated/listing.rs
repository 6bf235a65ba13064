//! The facts of one property, apart from any page that shows them.

use rand::Rng as _;

use super::route::{Kind, PROPERTY_TYPES, Route};
use super::stock::is_rent;
use super::{GeneratedSite, names};

#[derive(Debug, Clone, PartialEq)]
pub struct Listing {
    /// The agency's reference, and the entity id in the truth.
    pub code: String,
    pub is_rent: bool,
    /// Index in the `property_types` rule.
    pub property_type: u32,
    /// In whole units of the site's currency; a month's, if it is to let.
    pub price: u32,
    /// In square metres.
    pub area: u32,
    pub bedrooms: u32,
    pub address: Address,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    pub street: String,
    pub number: u32,
    pub district: String,
}

impl GeneratedSite {
    pub(super) fn listing(&self, item: u32) -> Listing {
        let mut rng = self.rng(&format!("listing {item}"));
        let is_rent = is_rent(item);
        let bedrooms = rng.gen_range(1..=4);
        let area = 20 + bedrooms * rng.gen_range(18..45) + rng.gen_range(0..15);
        let value = area * rng.gen_range(3500..12_000);
        let district = Route::new(Kind::District, item % self.count(Kind::District));
        let price = if is_rent { value / 10_000 * 50 } else { value / 1000 * 1000 };
        Listing {
            code: self.code(item),
            is_rent,
            property_type: rng.gen_range(0..PROPERTY_TYPES),
            price: self.offer.as_ref().map_or(price, |stock| stock.price(item, price)),
            area,
            bedrooms,
            address: Address {
                street: names::rare(&mut rng),
                number: rng.gen_range(10..2500),
                district: names::capitalised(names::spell(self.id(district))),
            },
        }
    }

    pub(super) fn code(&self, item: u32) -> String {
        format!("{}{:04}", self.usual("code_prefix"), self.id(Route::new(Kind::Advert, item)))
    }
}
