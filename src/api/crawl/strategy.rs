use garimpo_crawl as crawl;
use garimpo_crawl::{Event, Graph};
use url::Url;

/// Chooses the order of requests on one site.
///
/// Scope, robots.txt, pace, redirects, retries, traps and verdicts stay with the engine. A resumed
/// crawl repeats every call in order, so a strategy has no state to save.
pub trait Strategy: Send {
    /// A link may now be chosen. One that `next` gave comes again if it could not be requested yet.
    fn offer(&mut self, link: &Link);

    /// The next offered link to request, or `None` if none is left.
    fn next(&mut self) -> Option<LinkId>;

    /// A chosen link gave a page. The page's new links are offered next.
    fn learn(&mut self, _page: &Page) {}
}

/// Stands for a link of one site. A link that was found earlier is less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(usize);

/// A link within the crawl's scope.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Link<'a> {
    /// What [`Strategy::next`] gives to choose it.
    pub id: LinkId,
    /// Absolute, and without a fragment.
    pub url: &'a str,
    /// Its text where it was first seen; empty if that was a sitemap.
    pub anchor: &'a str,
    /// Links followed from a start URL.
    pub depth: u32,
    /// Whether it seems to lead to another page of a list.
    pub is_pager: bool,
    /// The page on which it was first seen; `None` if that was a sitemap.
    pub source: Option<Page<'a>>,
}

/// A page that was fetched, with the detector's verdict as it stands. Later pages may revise it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Page<'a> {
    /// The link that was chosen, before any redirect.
    pub link: LinkId,
    /// After redirects.
    pub url: &'a str,
    /// That it is an entity page, from 0 to 1.
    pub probability: f64,
    /// Whether it shows an entity that no earlier page showed.
    pub is_new_entity: bool,
}

impl<'a> Page<'a> {
    fn of(graph: &Graph, page: usize, url: &'a Url) -> Self {
        let visited = &graph.pages[page];
        Self {
            link: LinkId(graph.redirect_chain(visited.link).last().unwrap_or(visited.link)),
            url: url.as_str(),
            probability: visited.probability,
            is_new_entity: graph.is_new_entity(page),
        }
    }
}

/// A program's strategy, as the engine sees one.
pub(super) struct Adapter<S>(pub S);

impl<S: Strategy> crawl::Strategy for Adapter<S> {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        match *event {
            Event::Page { page, .. } => self.0.learn(&Page::of(graph, page, &graph.page_url(page))),
            Event::Offer(id) => {
                let link = &graph.links[id];
                let text = graph.text(link);
                let source = link.source.get().map(|page| (page, graph.page_url(page)));
                self.0.offer(&Link {
                    id: LinkId(id),
                    url: text.url.as_str(),
                    anchor: &text.anchor,
                    depth: link.depth,
                    is_pager: link.is_pager,
                    source: source.as_ref().map(|(page, url)| Page::of(graph, *page, url)),
                });
            }
            _ => {}
        }
    }

    fn next(&mut self, graph: &Graph) -> Option<usize> {
        // An id from another site's strategy may be out of range.
        std::iter::from_fn(|| self.0.next()).map(|id| id.0).find(|id| *id < graph.links.len())
    }
}
