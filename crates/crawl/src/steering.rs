//! What the engine tells a strategy, and what it asks of one.

use std::sync::Arc;

use garimpo_base::Result;
use garimpo_page::Page;

use crate::graph::{Graph, LinkId, PageId};
use crate::memory::Entity;
use crate::reading::Reading;
use crate::sighting::Sighting;

pub enum Event<'a> {
    /// The request for `chosen` gave a page, with these links. Comes before they are offered.
    Page { chosen: LinkId, page: PageId, reading: &'a Reading, links: &'a [(LinkId, &'a Sighting)] },
    /// The request for `chosen` gave JSON or a script with these links, for the page `source`.
    Data { chosen: LinkId, source: PageId, links: &'a [(LinkId, &'a Sighting)] },
    /// The request for this link gave no page.
    Failure(LinkId),
    /// A link may be chosen: it is new, or it is given back after `next` gave it.
    Offer(LinkId),
    /// Verdicts on earlier pages have changed.
    Revision,
}

pub trait Strategy: Send {
    fn observe(&mut self, graph: &Graph, event: &Event);

    /// An offered link, each at most once. The engine skips those that no longer wait.
    fn next(&mut self, graph: &Graph) -> Option<LinkId>;
}

/// Makes a program's own strategy for the site of this name.
pub type Maker = Arc<dyn Fn(&str) -> Box<dyn Strategy> + Send + Sync>;

/// Gives the probability that a page is an entity page, from it and the bytes that it was read from.
pub type PageScorer = Arc<dyn Fn(&Page, &[u8]) -> Result<f64> + Send + Sync>;

/// Is given a site's name, and an entity as the crawl first takes it.
pub type Watcher = Arc<dyn Fn(&str, &Entity) + Send + Sync>;

/// The parts of a crawl that a program brings.
#[derive(Clone, Default)]
pub struct Hooks {
    /// For the strategy `custom`.
    pub strategy: Option<Maker>,
    /// In place of the model's page detector.
    pub page_scorer: Option<PageScorer>,
    pub watcher: Option<Watcher>,
}
