//! The fields by which two views of one advert are known, however their text is laid out.

use garimpo_base::hash::hash;
use garimpo_fields::Fields;
use serde::{Deserialize, Serialize};

/// Each is a hash.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    pub code: Option<u64>,
    price: Option<u64>,
    /// Area, bedrooms and address.
    details: [Option<u64>; 3],
    /// How many of all the fields are filled.
    pub filled: usize,
}

impl Facts {
    pub fn of(fields: &Fields) -> Self {
        Self {
            code: fields
                .reference
                .as_ref()
                .or(fields.sku.as_ref())
                .map(|code| hash(("code", code))),
            price: fields.price.map(f64::to_bits),
            details: [
                fields.area.map(f64::to_bits),
                fields.bedrooms.map(u64::from),
                fields.address.as_ref().map(hash),
            ],
            filled: fields.filled().len(),
        }
    }

    /// Their area, bedrooms or address differ.
    pub fn clash(&self, other: &Self) -> bool {
        self.details
            .iter()
            .zip(other.details)
            .any(|(own, other)| own.zip(other).is_some_and(|(own, other)| own != other))
    }

    /// They have one price and two more facts in common, and none that differs.
    pub fn agree(&self, other: &Self) -> bool {
        let pairs = self.details.iter().zip(other.details).chain([(&self.code, other.code)]);
        let mut shared = pairs.filter_map(|(own, other)| own.zip(other));
        self.price.is_some()
            && self.price == other.price
            && shared.clone().count() >= 2
            && shared.all(|(own, other)| own == other)
    }
}
