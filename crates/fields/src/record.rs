//! What is known of one entity, under the names that `entities.jsonl` and `export` use.

use std::collections::BTreeMap;

use garimpo_base::named_enum;
use garimpo_page::is_picture;
pub use garimpo_page::text::AreaUnit;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

named_enum! {
    /// The part of a page that a field was read from.
    pub enum Source("source") {
        /// A JSON-LD block.
        JsonLd = "json-ld",
        /// `itemprop` attributes.
        Microdata = "microdata",
        /// Open Graph `meta` elements.
        OpenGraph = "open-graph",
        /// The text and pictures that a reader sees.
        Text = "text",
    }
}

named_enum! {
    /// The terms on which a property is offered.
    pub enum Transaction("transaction") {
        /// For sale.
        Sale = "sale",
        /// For rent.
        Rent = "rent",
    }
}

named_enum! {
    /// Whether an entity is still on offer.
    pub enum Availability("availability") {
        /// On offer now.
        InStock = "in_stock",
        /// A product that is sold out, and may come back.
        OutOfStock = "out_of_stock",
        /// A product that can be ordered now and is delivered later.
        PreOrder = "pre_order",
        /// Under offer or under contract: not closed yet.
        Reserved = "reserved",
        /// A property that has been sold or let.
        Sold = "sold",
        /// An advert that was taken down, or a product that is discontinued.
        Withdrawn = "withdrawn",
    }
}

/// The values extracted from one detail page.
///
/// A field that the page does not clearly give is `None`, and `null` in JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fields {
    /// The name in the page's declared data, else its heading.
    pub title: Option<String>,
    /// In units of `currency`. For a range or a "from" price, the lowest value.
    pub price: Option<f64>,
    /// The currency of `price`, as an ISO 4217 code.
    pub currency: Option<String>,
    /// Sale or rent. Output names it `deal`, since `transaction` is a keyword in SQL.
    #[serde(rename = "deal")]
    pub transaction: Option<Transaction>,
    /// In `area_unit`. The floor area, if the page tells it from the land's.
    pub area: Option<f64>,
    /// The unit in which the page gives `area`.
    pub area_unit: Option<AreaUnit>,
    /// The number of bedrooms, not of all rooms.
    pub bedrooms: Option<u32>,
    /// As much of a property's address as the page gives, which may be only a town.
    pub address: Option<String>,
    /// The advertiser's own code for a property.
    pub reference: Option<String>,
    /// The absolute URL of the main picture.
    pub image: Option<String>,
    /// A product's code.
    pub sku: Option<String>,
    /// Whether the entity is still on offer.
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

    /// The names of the fields that have a value.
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
