//! The schema.org and Open Graph types that a page gives itself.

use garimpo_page::Page;
use serde_json::Value;

use super::measures::Measures;

/// Types of one thing on offer.
const THINGS: &[&str] = &[
    "Accommodation",
    "Apartment",
    "Book",
    "Car",
    "House",
    "IndividualProduct",
    "Offer",
    "Product",
    "ProductGroup",
    "RealEstateListing",
    "Residence",
    "SingleFamilyResidence",
    "Vehicle",
];
const LISTINGS: &[&str] = &["CollectionPage", "ItemList", "OfferCatalog", "SearchResultsPage"];
const WRITINGS: &[&str] = &["Article", "Blog", "BlogPosting", "NewsArticle"];

pub struct Types {
    /// Of the page's subjects in JSON-LD, not of what those mention.
    subjects: Vec<String>,
    microdata: Vec<String>,
}

impl Types {
    pub fn of(page: &Page) -> Self {
        let mut subjects = Vec::new();
        page.json_ld().for_each(|value| add_subjects(value, &mut subjects));
        Self { subjects, microdata: page.declared.item_types.iter().map(|url| name(url)).collect() }
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.subjects.iter().chain(&self.microdata).map(String::as_str)
    }

    pub fn measure(&self, measures: &mut Measures, page: &Page) {
        let count = |names: &[&str]| self.all().filter(|each| names.contains(each)).count();
        let most_of_one_thing = THINGS.iter().map(|name| count(&[name])).max().unwrap_or(0);
        let og_type = page.declared.og_type.as_deref().unwrap_or("").to_ascii_lowercase();
        let og_thing = og_type.contains("product") && !og_type.contains("group");
        measures.flag("declares_one_thing", (1..=2).contains(&most_of_one_thing) || og_thing);
        measures.flag("declares_list", count(LISTINGS) > 0 || most_of_one_thing > 2);
        measures.flag("declares_writing", count(WRITINGS) > 0);
        measures.flag("declares_price", page.declared.has_price);
    }
}

fn add_subjects(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(written) => found.push(name(written)),
        Value::Array(values) => values.iter().for_each(|value| add_subjects(value, found)),
        Value::Object(fields) => {
            let inner = ["@type", "@graph", "mainEntity"].iter().filter_map(|key| fields.get(*key));
            inner.for_each(|value| add_subjects(value, found));
        }
        _ => {}
    }
}

/// `https://schema.org/Product` gives `Product`.
fn name(written: &str) -> String {
    written.trim().rsplit(['/', '#', ':']).next().unwrap_or("").to_owned()
}
