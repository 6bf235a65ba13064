//! What is known of one entity, under the names that `entities.jsonl` and `export` use.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::names::named_enum;
use crate::page::is_picture;

named_enum! {
    pub enum Source("source") {
        JsonLd = "json-ld",
        Microdata = "microdata",
        OpenGraph = "open-graph",
        Text = "text",
    }
}

named_enum! {
    pub enum Transaction("transaction") {
        Sale = "sale",
        Rent = "rent",
    }
}

named_enum! {
    pub enum AreaUnit("unit of area") {
        SquareMetres = "m2",
        SquareFeet = "ft2",
        Hectares = "ha",
        Acres = "acre",
    }
}

named_enum! {
    pub enum Availability("availability") {
        InStock = "in_stock",
        OutOfStock = "out_of_stock",
        PreOrder = "pre_order",
        /// Under offer or under contract: not closed yet.
        Reserved = "reserved",
        /// A property that has been sold or let.
        Sold = "sold",
        /// An advert that was taken down, or a product that is discontinued.
        Withdrawn = "withdrawn",
    }
}

/// A field that the page does not clearly give is `None`, and `null` in JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fields {
    pub title: Option<String>,
    pub price: Option<f64>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
    /// `transaction` is a keyword in SQL.
    #[serde(rename = "deal")]
    pub transaction: Option<Transaction>,
    pub area: Option<f64>,
    pub area_unit: Option<AreaUnit>,
    pub bedrooms: Option<u32>,
    pub address: Option<String>,
    /// The advertiser's own code for a property.
    pub reference: Option<String>,
    /// The absolute URL of the main picture.
    pub image: Option<String>,
    pub sku: Option<String>,
    pub availability: Option<Availability>,
    /// Where each filled field was read, by its name.
    pub sources: BTreeMap<String, Source>,
}

impl Fields {
    /// Every field in order. `sources` is not one.
    pub const NAMES: [&str; 12] = [
        "title",
        "price",
        "currency",
        "deal",
        "area",
        "area_unit",
        "bedrooms",
        "address",
        "reference",
        "image",
        "sku",
        "availability",
    ];

    /// Each name with its value, which is `Null` for an empty field.
    pub fn values(&self) -> [(&'static str, Value); 12] {
        let mut all = serde_json::to_value(self).expect("text and numbers are valid JSON");
        Self::NAMES.map(|name| (name, all[name].take()))
    }

    pub fn filled(&self) -> Vec<&'static str> {
        let filled = self.values().into_iter().filter(|(_, value)| !value.is_null());
        filled.map(|(name, _)| name).collect()
    }

    /// The fields whose values differ. The same value from another source is no change, and nor
    /// is the same picture under another query, which holds a signature or a cache's stamp.
    pub fn changed(&self, older: &Self) -> Vec<&'static str> {
        let pairs = self.values().into_iter().zip(older.values());
        let is_same_picture =
            self.picture_file().is_some() && self.picture_file() == older.picture_file();
        let names = pairs.filter(|(new, old)| new != old).map(|((name, _), _)| name);
        names.filter(|name| !(*name == "image" && is_same_picture)).collect()
    }

    fn picture_file(&self) -> Option<Url> {
        let mut url = Url::parse(self.image.as_ref()?).ok().filter(is_picture)?;
        url.set_query(None);
        Some(url)
    }

    /// Whether the page says that its advert has ended. Being out of stock is not the end.
    pub fn has_ended(&self) -> bool {
        matches!(self.availability, Some(Availability::Sold | Availability::Withdrawn))
    }
}
