//! The [`Fields`] of an entity, read from its page.
//!
//! What the page declares (JSON-LD, microdata, Open Graph) comes first, unless its text shows that to
//! be wrong. Each filled field records its [`Source`]. Nothing here does I/O.
//!
//! Programs should depend on the `garimpo` crate, whose API is stable. This one's is not.

mod declared;
mod record;
mod text;

pub use record::{AreaUnit, Availability, Fields, Source, Transaction};

use garimpo_page::{Layout, Page};

use declared::Declarations;
use text::Content;

impl Fields {
    /// Reads the page's declared data, and then its text for what that lacks or has wrong.
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let content = Content::of(page, layout);
        let declarations = Declarations::of(&content);
        let is_property = declarations.is_property() || text::is_property(&content);
        let shown = text::read(&content, is_property);
        let mut readings = declarations.read(is_property);
        for (source, declared) in &mut readings {
            declared.give_way_to(&shown, &content, is_property);
            // It is written for social networks, with slogans, so the heading is the better title.
            if *source == Source::OpenGraph && content.heading.is_some() && shown.title.is_some() {
                declared.title = None;
            }
        }
        readings.push((Source::Text, shown));
        let mut fields = Self::merged(&readings);
        if is_property
            && fields.reference.is_none()
            && let Some(&source) = fields.sources.get("sku")
        {
            fields.reference = fields.sku.clone();
            fields.sources.insert("reference".into(), source);
        }
        tracing::trace!(sources = ?fields.sources, "extracted fields");
        fields
    }

    /// As if the page declared nothing.
    pub fn of_text(page: &Page, layout: &Layout) -> Self {
        let content = Content::of(page, layout);
        Self::merged(&[(Source::Text, text::read(&content, text::is_property(&content)))])
    }

    /// What the page declares and no more, to measure [`Self::of_text`] against.
    pub fn of_declared(page: &Page, layout: &Layout) -> Self {
        let content = Content::of(page, layout);
        let declarations = Declarations::of(&content);
        Self::merged(&declarations.read(declarations.is_property() || text::is_property(&content)))
    }

    /// Drops declared values that the page's text shows to be a template's mistake.
    fn give_way_to(&mut self, shown: &Self, content: &Content, is_property: bool) {
        if let Some(price) = self.price.filter(|price| Some(*price) != shown.price) {
            let is_nines =
                price >= 9_999_999.0 && price.to_string().bytes().all(|b| b"9.".contains(&b));
            let is_token = price <= 0.01 || price <= 1.0 && (is_property || shown.price.is_some());
            // Cents given as units, or `450.000` given as a JSON number.
            let is_scaled = shown.price.is_some_and(|shown| {
                [100.0, 0.001].iter().any(|scale| (price / shown / scale - 1.0).abs() < 1e-9)
            });
            let is_old =
                shown.price.is_some_and(|now| now < price) && text::is_former(content, price);
            if is_nines || is_token || is_scaled || is_old {
                self.price = None;
            }
        }
        // Templates go on declaring `InStock` under a notice of sale.
        if shown.has_ended()
            || shown.availability == Some(Availability::Reserved) && !self.has_ended()
        {
            self.availability = None;
        }
        // And many call every offer a sale.
        if shown.transaction == Some(Transaction::Rent)
            && (self.price.is_none() || self.price == shown.price)
            && self.transaction == Some(Transaction::Sale)
        {
            self.transaction = None;
        }
    }

    /// Each field from the first reading that has it.
    fn merged(readings: &[(Source, Self)]) -> Self {
        let mut merged = Self::default();
        macro_rules! take {
            ($field:ident, $name:expr, $fits:expr) => {
                let mut fitting = readings.iter().filter(|(_, reading)| $fits(reading));
                if let Some((source, reading)) = fitting.find(|(_, r)| r.$field.is_some()) {
                    merged.$field = reading.$field.clone();
                    merged.sources.insert($name.into(), *source);
                }
            };
            ($($field:ident)+) => { $(take!($field, stringify!($field), |_| true);)+ };
        }
        take!(title price area area_unit bedrooms address reference image sku availability);
        take!(transaction, "deal", |_| true);
        // A currency belongs to its amount.
        let price = merged.price;
        take!(currency, "currency", |reading: &Self| price.is_some() && reading.price == price);
        merged
    }
}
