//! The entities themselves, as a table that can be searched and sorted.

use garimpo_crawl::memory::Entity;
use serde_json::json;
use url::Url;

use crate::{Document, Table, escape};

/// A page with more would be slow to open.
const MOST_ROWS: usize = 200_000;
/// For Markdown, and for a browser that runs no scripts.
const PLAIN_ROWS: usize = 20;
const LONGEST_TEXT: usize = 120;

#[derive(Default)]
pub struct Entities {
    count: usize,
    /// JSON arrays, in the order that `entities.js` has, each followed by a comma.
    rows: String,
    first: Vec<(Url, String, String)>,
}

impl Entities {
    pub fn add(&mut self, site: &str, Entity { url, gist, .. }: &Entity) {
        self.count += 1;
        if self.count > MOST_ROWS {
            return;
        }
        let fields = &gist.fields;
        let short = |text: &String| escape::shortened(text, LONGEST_TEXT);
        let text = |text: &Option<String>| text.as_ref().map(short);
        let custom =
            Vec::from_iter(fields.custom.iter().map(|(name, value)| [short(name), short(value)]));
        let row = json!([
            url,
            text(&fields.title),
            fields.price,
            fields.currency,
            fields.rent_period,
            fields.transaction,
            fields.area,
            fields.area_unit,
            fields.bedrooms,
            text(&fields.address),
            text(&fields.brand),
            text(&fields.reference).or_else(|| text(&fields.sku)),
            fields.availability,
            site,
            custom,
        ]);
        // Without `<`, no text can end the element that holds it.
        self.rows.extend([&row.to_string().replace('<', "\\u003c"), ","]);
        if self.count <= PLAIN_ROWS {
            let price = fields
                .price
                .map(|price| format!("{price} {}", fields.currency.as_deref().unwrap_or("")));
            let title = fields.title.clone().unwrap_or_else(|| url.to_string());
            self.first.push((url.clone(), title, price.unwrap_or_default()));
        }
    }

    pub fn add_to(self, document: &mut Document) {
        if self.count == 0 {
            return;
        }
        document.heading("Entities");
        if self.count > MOST_ROWS {
            document.paragraph(format!(
                "These are the first {MOST_ROWS}; `toolkit export` writes all."
            ));
        }
        let first = Table::new()
            .text("title", self.first.iter().map(|(_, title, _)| title))
            .linked(self.first.iter().map(|(url, ..)| url))
            .text("price", self.first.iter().map(|(.., price)| price));
        let note =
            format!("The first {} of {}; entities.jsonl has all.", self.first.len(), self.count);
        let html = format!(
            include_str!("entities.html"),
            note = note,
            first = first.html(),
            rows = self.rows.trim_end_matches(','),
        );
        document.scripted(
            html,
            include_str!("entities.js"),
            format!("{note}\n\n{}", first.markdown()),
        );
    }
}
