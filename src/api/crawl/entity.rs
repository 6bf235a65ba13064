//! The lines of `entities.jsonl` and `changes.jsonl`, as types.

use std::collections::BTreeMap;

use garimpo_crawl::history::{self, ChangeKind};
use garimpo_crawl::{memory, rounded};
use garimpo_fields::{AreaUnit, Availability, RentPeriod, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One distinct entity. A field that its page does not clearly give is `None`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entity {
    /// The same in every crawl that finds it.
    pub id: String,
    /// As fetched, after redirects.
    pub url: String,
    /// That its page is an entity page, from 0 to 1.
    pub probability: f64,
    /// Its name on the page.
    pub title: Option<String>,
    /// In `currency`.
    pub price: Option<f64>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
    /// Whether a property is for sale or to let.
    pub deal: Option<Transaction>,
    /// In `area_unit`.
    pub area: Option<f64>,
    /// The unit of `area`.
    pub area_unit: Option<AreaUnit>,
    /// How many a property has.
    pub bedrooms: Option<u32>,
    /// Where a property is.
    pub address: Option<String>,
    /// The advertiser's own code for a property.
    pub reference: Option<String>,
    /// The absolute URL of the main picture.
    pub image: Option<String>,
    /// The shop's own code for a product.
    pub sku: Option<String>,
    /// Whether it can be had.
    pub availability: Option<Availability>,
    /// A product's brand or maker.
    pub brand: Option<String>,
    /// Up to its first 2,000 bytes.
    pub description: Option<String>,
    /// The absolute URLs of its pictures, `image` first.
    #[serde(default)]
    pub images: Vec<String>,
    /// The higher price that `price` is set against.
    pub list_price: Option<f64>,
    /// An EAN, UPC or ISBN-13.
    pub gtin: Option<String>,
    /// What `price` is for, if it is a rent.
    pub rent_period: Option<RentPeriod>,
    /// How many a property has.
    pub bathrooms: Option<f64>,
    /// Parking spaces.
    pub parking: Option<u32>,
    /// In `area_unit`.
    pub land_area: Option<f64>,
    /// Such as `apartment`, `house` or `land`.
    pub property_type: Option<String>,
    /// In degrees.
    pub latitude: Option<f64>,
    /// In degrees.
    pub longitude: Option<f64>,
    /// The columns of your own that example rows have taught.
    #[serde(default)]
    pub custom: BTreeMap<String, String>,
    /// The name of its [`Site`](crate::Site).
    #[serde(default)]
    pub site: String,
    /// When a visit first saw it, as RFC 3339 in UTC.
    #[serde(default)]
    pub first_seen: String,
    /// When a visit last saw it.
    #[serde(default)]
    pub last_seen: String,
}

impl Entity {
    pub(super) fn of(site: &str, entity: &memory::Entity) -> Self {
        let fields = entity.gist.fields.clone();
        Self {
            id: entity.id.clone(),
            url: entity.url.to_string(),
            probability: rounded(entity.probability),
            title: fields.title,
            price: fields.price,
            currency: fields.currency,
            deal: fields.transaction,
            area: fields.area,
            area_unit: fields.area_unit,
            bedrooms: fields.bedrooms,
            address: fields.address,
            reference: fields.reference,
            image: fields.image,
            sku: fields.sku,
            availability: fields.availability,
            brand: fields.brand,
            description: fields.description,
            images: fields.images,
            list_price: fields.list_price,
            gtin: fields.gtin,
            rent_period: fields.rent_period,
            bathrooms: fields.bathrooms,
            parking: fields.parking,
            land_area: fields.land_area,
            property_type: fields.property_type,
            latitude: fields.latitude,
            longitude: fields.longitude,
            custom: fields.custom,
            site: site.to_owned(),
            first_seen: entity.first_seen.to_string(),
            last_seen: entity.last_seen.to_string(),
        }
    }
}

/// What a refresh found of one entity.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// Whether it is new, changed or gone.
    pub kind: ChangeKind,
    /// The entity's id.
    pub id: String,
    /// The entity's URL.
    pub url: String,
    /// The name of its [`Site`](crate::Site).
    pub site: String,
    /// The fields that changed. A new entity has all its filled ones here.
    pub fields: Vec<FieldChange>,
    /// Why it is gone, such as `http_404`.
    pub reason: Option<String>,
}

/// One field's values at two visits. An empty field is `Null`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FieldChange {
    /// As in `entities.jsonl`.
    pub name: String,
    /// At the visit before.
    pub old: Value,
    /// At this visit.
    pub new: Value,
}

impl Change {
    pub(super) fn of(change: history::Change) -> Self {
        let field = |(name, mut values): (String, Value)| FieldChange {
            name,
            old: values["old"].take(),
            new: values["new"].take(),
        };
        Self {
            kind: change.kind,
            id: change.id,
            url: change.url.into(),
            site: change.site,
            fields: change.fields.into_iter().map(field).collect(),
            reason: change.reason.map(String::from),
        }
    }
}
