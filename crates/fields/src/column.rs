//! The columns that candidates compete for, and how a chosen value enters the record.

use garimpo_base::named_enum;
use serde::{Deserialize, Serialize};

use crate::{AreaUnit, Fields, RentPeriod, Source};

named_enum! {
    pub enum Column("field") {
        Title = "title",
        Price = "price",
        ListPrice = "list_price",
        Deal = "deal",
        Area = "area",
        LandArea = "land_area",
        Bedrooms = "bedrooms",
        Bathrooms = "bathrooms",
        Parking = "parking",
        Address = "address",
        Reference = "reference",
        PropertyType = "property_type",
        Position = "latitude",
        Sku = "sku",
        Gtin = "gtin",
        Brand = "brand",
        Availability = "availability",
        Image = "image",
        Description = "description",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Datum {
    Number(f64),
    Text(String),
    /// Latitude and longitude.
    Position(f64, f64),
    /// The page says that there is no one value, as "price on request" or "2 to 4 bedrooms" does.
    Withheld,
}

/// A column's value, with what goes with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub datum: Datum,
    /// A currency, or a unit of area.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<RentPeriod>,
    pub source: Source,
}

impl Datum {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl From<f64> for Datum {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Datum {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl Column {
    /// Whether two entities seldom have the same value.
    pub fn tells_apart(self) -> bool {
        use Column::*;
        matches!(self, Title | Address | Reference | Position | Sku | Gtin | Image | Description)
    }

    /// Whether the pages of a template vote on it. The others are told by several places together.
    pub fn is_voted_on(self) -> bool {
        !matches!(self, Self::Deal | Self::Availability | Self::PropertyType | Self::ListPrice)
    }

    pub fn is_number(self) -> bool {
        use Column::*;
        matches!(self, Price | ListPrice | Area | LandArea | Bedrooms | Bathrooms | Parking)
    }
}

pub fn square_metres(unit: AreaUnit) -> f64 {
    match unit {
        AreaUnit::SquareFeet => 0.092_903_04,
        AreaUnit::Hectares => 1e4,
        AreaUnit::Acres => 4_046.856_422_4,
        _ => 1.0,
    }
}

impl Fields {
    /// Fills a column or, with none, empties it.
    pub(crate) fn put(&mut self, column: Column, choice: Option<Choice>) {
        let choice = choice.filter(|choice| choice.datum != Datum::Withheld);
        let (datum, source) = choice.as_ref().map(|choice| (&choice.datum, choice.source)).unzip();
        let (number, text) =
            (datum.and_then(Datum::number), datum.and_then(Datum::text).map(str::to_owned));
        let unit = choice.as_ref().and_then(|choice| choice.unit.as_deref());
        match column {
            Column::Title => self.title = text,
            Column::Price => {
                (self.price, self.currency) = (number, unit.map(str::to_owned));
                self.rent_period = choice.as_ref().and_then(|choice| choice.period);
                self.note("currency", unit.and(source));
                self.note("rent_period", self.rent_period.and(source));
            }
            Column::ListPrice => self.list_price = number,
            Column::Deal => self.transaction = text.and_then(|name| name.parse().ok()),
            Column::Area => {
                let plot = self.get(Column::LandArea);
                (self.area, self.area_unit) = (number, unit.and_then(|name| name.parse().ok()));
                self.note("area_unit", unit.and(source));
                self.put(Column::LandArea, plot);
            }
            Column::LandArea => {
                let own = unit.and_then(|name| name.parse().ok());
                self.area_unit = self.area.and(self.area_unit).or(own);
                let factor = own
                    .zip(self.area_unit)
                    .map_or(1.0, |(own, shared)| square_metres(own) / square_metres(shared));
                self.land_area = number.map(|area| (area * factor * 1e4).round() / 1e4);
            }
            Column::Bedrooms => self.bedrooms = number.map(|count| count as u32),
            Column::Bathrooms => self.bathrooms = number,
            Column::Parking => self.parking = number.map(|count| count as u32),
            Column::Address => self.address = text,
            Column::Reference => self.reference = text,
            Column::PropertyType => self.property_type = text,
            Column::Position => {
                let position = if let Some(&Datum::Position(north, east)) = datum {
                    Some((north, east))
                } else {
                    None
                };
                (self.latitude, self.longitude) = position.unzip();
                self.note("longitude", source);
            }
            Column::Sku => self.sku = text,
            Column::Gtin => self.gtin = text,
            Column::Brand => self.brand = text,
            Column::Availability => self.availability = text.and_then(|name| name.parse().ok()),
            Column::Image => {
                let replaced = std::mem::replace(&mut self.image, text);
                self.images.retain(|url| {
                    ![&replaced, &self.image].iter().any(|main| main.as_ref() == Some(url))
                });
                self.images.splice(..0, self.image.clone());
            }
            Column::Description => self.description = text,
        }
        self.note(column.name(), source);
    }

    pub(crate) fn get(&self, column: Column) -> Option<Choice> {
        let source = *self.sources.get(column.name())?;
        let datum = match column {
            Column::Position => Datum::Position(self.latitude?, self.longitude?),
            _ => serde_json::from_value(self.value(column.name())).ok()?,
        };
        let unit = match column {
            Column::Price => self.currency.clone(),
            Column::Area | Column::LandArea => self.area_unit.map(|unit| unit.to_string()),
            _ => None,
        };
        Some(Choice {
            datum,
            unit,
            period: self.rent_period.filter(|_| column == Column::Price),
            source,
        })
    }

    pub(crate) fn note(&mut self, name: &str, source: Option<Source>) {
        match source {
            Some(source) => self.sources.insert(name.into(), source),
            None => self.sources.remove(name),
        };
    }
}
