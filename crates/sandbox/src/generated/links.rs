//! Which pages a page links to. This decides what a crawl strategy can gain.

use garimpo_base::seed::Rng;
use rand::Rng as _;

use super::GeneratedSite;
use super::pages::ARTICLES_PER_PAGE;
use super::route::{Kind, Route};
use super::stock::{RENT_EVERY, SOLD_ADVERTS, is_rent};

/// "Similar" listings stay within a block of this many, so that they are no way round pagination.
const SIMILAR_BLOCK: u32 = 8;
const PAGINATION_REACH: u32 = 2;

impl GeneratedSite {
    /// The links of the named set on page `from`. A set drawn at random has at most `most`.
    pub(super) fn links(&self, set: &str, from: Route, most: u32, rng: &mut Rng) -> Vec<Route> {
        let advert = |item| Route::new(Kind::Advert, item);
        let page = |page| Route { page, ..from };
        let mut links: Vec<Route> = match set {
            "sold" => return vec![advert(self.recipe.listings + rng.gen_range(0..SOLD_ADVERTS))],
            "results" => self.results(from),
            "previous" => vec![page(from.page - 1)],
            "next" => vec![page(from.page + 1)],
            "pages" => (from.page.saturating_sub(PAGINATION_REACH)..=from.page + PAGINATION_REACH)
                .map(page)
                .collect(),
            "printable" => vec![Route::new(Kind::Print, from.item)],
            "photos" => (1..=self.pages(Kind::Photo))
                .map(|page| Route { kind: Kind::Photo, item: from.item, page })
                .collect(),
            "similar" => similar(from.item).take(most as usize).map(advert).collect(),
            "promoted" => {
                let kind = if self.count(Kind::Tracked) > 0 { Kind::Tracked } else { Kind::Advert };
                distinct(most, || Route::new(kind, rng.gen_range(0..self.promoted())))
            }
            kind => distinct(most, || self.any(Kind::named(kind), rng)),
        };
        links.retain(|&link| self.exists(link));
        links
    }

    /// What a listing page links to: that of a section, a tag or a filter.
    fn results(&self, from: Route) -> Vec<Route> {
        let advert = |item| Route::new(Kind::Advert, item);
        let article = |item| Route::new(Kind::Article, item);
        let on_page = |size: u32| (from.page - 1) * size..from.page * size;
        // Items are dealt out to neighbourhoods and tags in turn.
        let dealt = |end: u32| (from.item..end).step_by(self.count(from.kind) as usize);
        if let (Some(stock), Kind::Sale | Kind::Rent) = (&self.offer, from.kind) {
            let places = on_page(self.adverts_per_page());
            let items = stock.listed_in(from.kind).skip(places.start as usize);
            return items.take(places.len()).map(advert).collect();
        }
        match from.kind {
            Kind::Sale => on_page(self.adverts_per_page())
                .map(|place| advert(place + place / (RENT_EVERY - 1)))
                .collect(),
            Kind::Rent => on_page(self.adverts_per_page())
                .map(|place| advert((place + 1) * RENT_EVERY - 1))
                .collect(),
            Kind::Blog => on_page(ARTICLES_PER_PAGE).map(article).collect(),
            Kind::Tag => dealt(self.count(Kind::Article)).map(article).collect(),
            Kind::Filter => dealt(self.promoted())
                .filter(|&item| {
                    let (listing, (property_type, bedrooms)) = (self.listing(item), from.facets());
                    listing.property_type == property_type && listing.bedrooms >= bedrooms
                })
                .map(advert)
                .collect(),
            _ => dealt(self.promoted()).map(advert).collect(),
        }
    }
}

/// The listings after `item` in its block, going round, that are offered on the same terms.
fn similar(item: u32) -> impl Iterator<Item = u32> {
    let block = item - item % SIMILAR_BLOCK;
    (1..SIMILAR_BLOCK)
        .map(move |step| block + (item + step) % SIMILAR_BLOCK)
        .filter(move |&other| is_rent(other) == is_rent(item))
}

fn distinct(draws: u32, draw: impl FnMut() -> Route) -> Vec<Route> {
    let mut routes: Vec<_> = std::iter::repeat_with(draw).take(draws as usize).collect();
    routes.sort_unstable();
    routes.dedup();
    routes
}
