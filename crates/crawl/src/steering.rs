//! What the engine tells a strategy, and what it asks of one.

use std::sync::Arc;

use crate::graph::{Graph, LinkId, PageId};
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
