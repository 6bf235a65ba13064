//! What a site has shown of its stock: which links give entities, its lists, and its stated totals.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Hold, Link, LinkId, MaybeId, PageId, State};

#[derive(Debug, Clone, Copy, Default)]
struct Yield {
    requests: f64,
    entities: f64,
}

impl Yield {
    /// The `prior` counts as one request.
    fn rate(this: Option<&Self>, prior: f64) -> f64 {
        this.map_or(prior, |this| (this.entities + prior) / (this.requests + 1.0))
    }
}

#[derive(Default)]
pub struct Stock {
    /// Each link that was chosen, with the page that it gave.
    results: Vec<(u32, MaybeId)>,
    by_family: FxHashMap<u64, Yield>,
    by_place: FxHashMap<u64, Yield>,
    /// By family and place.
    by_spot: FxHashMap<(u64, u64), Yield>,
    /// Each total that a page with a list states.
    totals: Vec<(usize, PageId)>,
}

impl Stock {
    pub fn learn(&mut self, graph: &Graph, chosen: LinkId, page: Option<PageId>) {
        self.results.push((chosen as u32, MaybeId::new(page)));
        let link = &graph.links[chosen];
        let is_new = page.is_some_and(|page| graph.is_new_entity(page));
        let yields = [
            self.by_family.entry(link.family).or_default(),
            self.by_place.entry(link.shown.place).or_default(),
            self.by_spot.entry((link.family, link.shown.place)).or_default(),
        ];
        for each in yields {
            each.requests += 1.0;
            each.entities += f64::from(is_new);
        }
    }

    /// Counts again, after verdicts have changed.
    pub fn revise(&mut self, graph: &Graph) {
        let old = std::mem::take(self);
        self.totals = old.totals;
        for (chosen, page) in old.results {
            self.learn(graph, chosen as LinkId, page.get());
        }
    }

    pub fn note_total(&mut self, total: usize, page: PageId) {
        self.totals.insert(self.totals.partition_point(|(other, _)| *other < total), (total, page));
    }

    /// That requesting a link gives a new entity, by what links like it gave.
    pub fn chance(&self, link: &Link) -> f64 {
        let shown = &link.shown;
        let by_look = if shown.with_price {
            0.5
        } else if shown.as_preview {
            0.1
        } else {
            0.0
        };
        let by_place = if shown.prominence > 1 {
            Yield::rate(self.by_place.get(&shown.place), by_look)
        } else {
            0.0
        };
        let by_family = Yield::rate(self.by_family.get(&link.family), by_place);
        Yield::rate(self.by_spot.get(&(link.family, shown.place)), by_family)
    }

    pub fn place_has_entities(&self, link: &Link) -> bool {
        self.by_spot.get(&(link.family, link.shown.place)).is_some_and(|spot| spot.entities > 0.0)
    }

    pub fn family_has_entities(&self, family: u64) -> bool {
        Yield::rate(self.by_family.get(&family), 0.0) >= 0.4
    }

    /// Whether a link gave an entity page, or is likely to.
    pub fn is_entity_link(&self, graph: &Graph, link: &Link) -> bool {
        link.page.get().map_or_else(|| self.chance(link) >= 0.4, |page| graph.pages[page].is_entity)
    }

    /// Whether a page is no entity page, and most of its list leads to some.
    pub fn is_listing(&self, graph: &Graph, page: PageId) -> bool {
        let items = graph.pages[page].items.iter().map(|&item| &graph.links[item as usize]);
        let is_duplicate = |link: &Link| link.state == State::Held(Hold::Duplicate);
        let entities =
            items.filter(|link| is_duplicate(link) || self.is_entity_link(graph, link)).count();
        !graph.pages[page].is_entity && 2 * entities > graph.pages[page].items.len()
    }

    /// The largest stated total, unless it is of only a part of the entities found.
    pub fn whole_total(&self, graph: &Graph, entities: usize) -> Option<(usize, PageId)> {
        self.stated_total(graph, (entities * 9).div_ceil(10).max(1))
    }

    /// The largest total of at least `least` that a listing page states.
    pub fn stated_total(&self, graph: &Graph, least: usize) -> Option<(usize, PageId)> {
        let large = self.totals.iter().rev().take_while(|(total, _)| *total >= least);
        large.copied().find(|(_, page)| self.is_listing(graph, *page))
    }
}

/// The share of the entities that have a page whose link, or one that redirected to it, is such.
pub fn share_of_entities(graph: &Graph, is_such: impl Fn(LinkId) -> bool) -> f64 {
    let pages = || graph.pages.iter().filter(|page| page.is_entity);
    let such = pages().filter(|page| graph.redirect_chain(page.link).any(&is_such));
    FxHashSet::from_iter(such.map(|page| page.original)).len() as f64
        / pages().filter(|page| page.is_first).count().max(1) as f64
}

/// Whether the sitemaps list nearly all that was found, and so probably all that there is.
pub fn is_mapped(graph: &Graph) -> bool {
    share_of_entities(graph, |link| graph.links[link].shown.in_sitemap) >= 0.9
}
