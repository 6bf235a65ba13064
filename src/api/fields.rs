use garimpo_base::{Error, Result};
use garimpo_fields::Fields;
use garimpo_page::{Layout, Page};

use super::input::parse_page;
use super::{Corpus, Job};

/// Which parts of a page give fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldSources {
    /// Declared data and text, as in a crawl.
    #[default]
    All,
    /// The text, as if the page had no JSON-LD, microdata or Open Graph.
    Text,
    /// JSON-LD, microdata and Open Graph.
    Declared,
}

impl FieldSources {
    fn read(self, page: &Page) -> Fields {
        let read = match self {
            Self::All => Fields::of,
            Self::Text => Fields::of_text,
            Self::Declared => Fields::of_declared,
        };
        read(page, &Layout::of(page))
    }
}

/// The fields of one row of a corpus.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PageFields {
    /// The row's path as given, else its URL.
    pub name: String,
    /// The row's URL.
    pub url: Option<String>,
    /// Or why the page cannot be read.
    pub fields: Result<Fields, String>,
}

/// Reads the fields of HTML in any encoding, as a crawl does. The URL helps, if it is known.
pub fn read_fields(html: impl AsRef<[u8]>, url: Option<&str>) -> Result<Fields> {
    Ok(FieldSources::All.read(&parse_page(html.as_ref(), url)?))
}

impl Corpus {
    /// Reads the fields of each row, in order. It fails only if no page can be read.
    pub fn read_fields(&self, sources: FieldSources) -> Job<Vec<PageFields>> {
        let corpus = self.inner.clone();
        Job::new("fields", move |progress| {
            let outcomes = corpus.read_pages(progress, |_, page| sources.read(page))?;
            if let Some(Err(first)) =
                outcomes.first().filter(|_| outcomes.iter().all(Result::is_err))
            {
                return Err(Error::input(format!("no page could be read; {first}")));
            }
            let rows = corpus.entries.iter().zip(outcomes).map(|(entry, outcome)| PageFields {
                name: entry.name().to_owned(),
                url: entry.url.as_ref().map(ToString::to_string),
                fields: outcome.map_err(|unreadable| unreadable.to_string()),
            });
            Ok(rows.collect())
        })
    }
}
