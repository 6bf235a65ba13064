//! The fields of an entity, read from its page.

mod record;

pub use record::{AreaUnit, Availability, Fields, Source, Transaction};

use crate::page::{Layout, Page};

impl Fields {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let mut fields = Self::default();
        let title = layout.heading.map_or(&*page.title, |heading| page.text_of(heading));
        if !title.is_empty() {
            fields.title = Some(title.to_owned());
            fields.sources.insert("title".into(), Source::Text);
        }
        fields
    }
}
