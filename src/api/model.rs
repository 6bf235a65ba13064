use std::path::Path;
use std::sync::Arc;

use super::parse_url;
use crate::error::{Error, Result};
use crate::features::Task;
use crate::page::Page;

/// A page detector and a link classifier. Clones share one copy, and any thread may use it.
#[derive(Clone)]
pub struct Model {
    pub(super) name: String,
    /// By which `toolkit crawl --refresh` opens it again.
    pub(super) source: String,
    pub(super) inner: Arc<crate::model::Model>,
}

/// What a model says of one page.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// That the page is an entity page, from 0 to 1.
    pub probability: f64,
    /// Whether the probability reaches the model's threshold.
    pub is_entity: bool,
}

impl Model {
    /// Opens a file that `toolkit train` wrote, or the bundled `real-estate` or `products`.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let text = path.to_str().ok_or_else(|| Error::in_file(path, "is not UTF-8; rename it"))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            name,
            source: crate::model::from_anywhere(text),
            inner: Arc::new(crate::model::Model::open(text)?),
        })
    }

    /// Scores HTML in any encoding, as `toolkit predict` does. The URL helps, if it is known.
    pub fn score_page(&self, html: impl AsRef<[u8]>, url: Option<&str>) -> Result<Score> {
        self.inner.require(Task::Page)?;
        let page = Page::parse(html.as_ref(), url.map(parse_url).transpose()?.as_ref())
            .map_err(|refusal| Error::input(format!("the page {refusal}")))?;
        let probability = self.inner.page_probability(&page);
        Ok(Score { probability, is_entity: probability >= self.inner.page_threshold() })
    }

    /// The probability that a link leads to an entity page, from its URL and its text alone.
    pub fn score_link(&self, url: &str, anchor: &str) -> Result<f64> {
        self.inner.require(Task::Link)?;
        Ok(self.inner.link_probability(&parse_url(url)?, anchor))
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Model").field(&self.name).finish()
    }
}
