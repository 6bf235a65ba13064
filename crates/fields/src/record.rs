//! What is known of one entity, under the names that `entities.jsonl` and `export` use.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_base::named_enum;
use garimpo_page::is_picture;
pub use garimpo_page::text::AreaUnit;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

named_enum! {
    /// The part of a page that a field was read from.
    pub enum Source("source") {
        /// A JSON-LD block.
        JsonLd = "json-ld",
        /// `itemprop` attributes, or RDFa.
        Microdata = "microdata",
        /// Open Graph `meta` elements.
        OpenGraph = "open-graph",
        /// The text and pictures that a reader sees.
        Text = "text",
        /// The place on the page that an example row showed.
        Example = "example",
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
    /// What a rent is paid for.
    pub enum RentPeriod("rent period") {
        /// A day or a night.
        Day = "day",
        /// A week.
        Week = "week",
        /// A month.
        Month = "month",
        /// A year.
        Year = "year",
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
/// A field that the page does not clearly give is `None`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fields {
    /// Its name.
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
    /// A product's brand or maker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brand: Option<String>,
    /// Up to its first 2,000 bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The absolute URLs of its pictures, `image` first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<String>,
    /// The higher price that `price` is set against: the one before a sale, or a recommended one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list_price: Option<f64>,
    /// An EAN, UPC or ISBN-13 with a valid check digit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gtin: Option<String>,
    /// What `price` is for, if it is a rent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rent_period: Option<RentPeriod>,
    /// How many a property has; 2.5 counts a half bath.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bathrooms: Option<f64>,
    /// Parking spaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parking: Option<u32>,
    /// The plot's area, in `area_unit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub land_area: Option<f64>,
    /// `apartment`, `house`, `land`, `farm`, `commercial`, `room` or `parking`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property_type: Option<String>,
    /// In degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latitude: Option<f64>,
    /// In degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longitude: Option<f64>,
    /// The columns that example rows have taught, other than those above.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub custom: BTreeMap<String, String>,
    /// Where each filled field was read, by its name.
    pub sources: BTreeMap<String, Source>,
}

impl Fields {
    /// The fields of a CSV export, in order.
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

    /// The other built-in fields.
    pub const MORE_NAMES: [&str; 12] = [
        "brand",
        "description",
        "images",
        "list_price",
        "gtin",
        "rent_period",
        "bathrooms",
        "parking",
        "land_area",
        "property_type",
        "latitude",
        "longitude",
    ];

    /// Each of [`Self::NAMES`] with its value, which is `Null` for an empty field.
    pub fn values(&self) -> [(&'static str, Value); 12] {
        Self::NAMES.map(|name| (name, self.value(name)))
    }

    /// The same for every built-in field.
    pub fn all_values(&self) -> impl Iterator<Item = (&'static str, Value)> {
        Self::NAMES.into_iter().chain(Self::MORE_NAMES).map(|name| (name, self.value(name)))
    }

    /// The value of a built-in or a taught column; `Null` if it is empty.
    pub fn value(&self, name: &str) -> Value {
        macro_rules! by_name {
            ($($field:ident)+) => {
                match name {
                    $(stringify!($field) => json!(self.$field),)+
                    "deal" => json!(self.transaction),
                    _ => json!(self.custom.get(name)),
                }
            };
        }
        by_name!(
            title price currency area area_unit bedrooms address reference image sku availability brand
            description images list_price gtin rent_period bathrooms parking land_area property_type
            latitude longitude
        )
    }

    /// Adds every field, `custom` and `sources` to a JSON object.
    pub fn add_to(&self, object: &mut Value) {
        self.all_values().for_each(|(name, value)| object[name] = value);
        (object["custom"], object["sources"]) = (json!(self.custom), json!(self.sources));
    }

    /// Those of [`Self::NAMES`] that have a value.
    pub fn filled(&self) -> Vec<&'static str> {
        let filled = self.values().into_iter().filter(|(_, value)| !value.is_null());
        filled.map(|(name, _)| name).collect()
    }

    /// The columns whose values differ, of those that a refresh compares. The same value from
    /// another source is no change, and nor is the same picture under another query, which holds a
    /// signature or a cache's stamp.
    pub fn changed<'a>(&'a self, older: &'a Self) -> Vec<&'a str> {
        let is_same_picture =
            self.picture_file().is_some() && self.picture_file() == older.picture_file();
        let is_compared = |name: &&str| match *name {
            // Sites reword and reorder these with no news in it.
            "description" | "images" => false,
            "image" => !is_same_picture,
            _ => true,
        };
        let custom =
            BTreeSet::from_iter(self.custom.keys().chain(older.custom.keys()).map(String::as_str));
        let names = Self::NAMES.into_iter().chain(Self::MORE_NAMES).chain(custom);
        names.filter(is_compared).filter(|name| self.value(name) != older.value(name)).collect()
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
