//! Which pages a site has, and the numbers that stand for them in URLs.

use garimpo_base::seed::Rng;
use rand::Rng as _;

use super::GeneratedSite;
use super::route::{FILTER_BEDROOMS, Kind, NUMBERED, PROPERTY_TYPES, Route};
use super::stock::RENT_EVERY;

pub const ARTICLES_PER_PAGE: u32 = 6;
const PHOTOS_PER_ADVERT: u32 = 2;
/// The prefixes of the rules in urls.toml.
const SCHEMES: [&str; 4] = ["slug", "numeric", "opaque", "flat"];

impl GeneratedSite {
    pub(super) fn count(&self, kind: Kind) -> u32 {
        let listings = self.recipe.listings;
        match kind {
            Kind::Advert | Kind::Photo => listings,
            Kind::Tracked => self.promoted() * self.habit("has tracking", 2),
            Kind::Print => listings * u32::from(self.habit("has print view", 3) == 0),
            Kind::District | Kind::Filter => listings / 10 + 3,
            Kind::Article => listings * (8 + self.habit("articles", 8)) / 10 + 4,
            Kind::Tag => self.count(Kind::Article) / 4,
            Kind::Agent => listings / 15 + 2,
            _ => 1,
        }
    }

    pub(super) fn pages(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Sale | Kind::Rent => self.stock(kind).div_ceil(self.adverts_per_page()).max(1),
            Kind::Blog => self.count(Kind::Article).div_ceil(ARTICLES_PER_PAGE),
            Kind::Filter => PROPERTY_TYPES * FILTER_BEDROOMS,
            Kind::Photo => PHOTOS_PER_ADVERT,
            _ => 1,
        }
    }

    /// How many adverts the listing pages of sales, or those of rents, link to.
    pub(super) fn stock(&self, section: Kind) -> u32 {
        if let Some(stock) = &self.offer {
            return stock.listed_in(section).count() as u32;
        }
        let to_let = self.recipe.listings / RENT_EVERY;
        if section == Kind::Rent { to_let } else { self.recipe.listings - to_let }
    }

    pub(super) fn adverts_per_page(&self) -> u32 {
        6 + self.habit("adverts per page", 4) * 2
    }

    /// The first listings are linked from all over the site; the rest lie behind pagination.
    pub(super) fn promoted(&self) -> u32 {
        self.recipe.listings.div_ceil(6)
    }

    pub(super) fn exists(&self, route: Route) -> bool {
        let count = self.count(route.kind);
        let has_item = match (&self.offer, route.kind) {
            (Some(stock), Kind::Advert | Kind::Print) => count > 0 && stock.has(route.item),
            (Some(stock), Kind::Tracked) => route.item < count && stock.has(route.item),
            (Some(stock), Kind::Photo) => route.item < count || stock.has(route.item),
            _ => route.item < count,
        };
        has_item && (1..=self.pages(route.kind)).contains(&route.page)
    }

    pub(super) fn any(&self, kind: Kind, rng: &mut Rng) -> Route {
        let item = rng.gen_range(0..self.count(kind));
        Route { kind, item, page: rng.gen_range(1..=self.pages(kind)) }
    }

    /// The number that stands for the route's item in URLs.
    pub(super) fn id(&self, route: Route) -> u64 {
        let turn = route.kind.turn().unwrap_or(0);
        self.first_id() + u64::from(route.item) * NUMBERED.len() as u64 + turn
    }

    fn first_id(&self) -> u64 {
        let scale = [30, 900, 9000, 900_000][self.habit("id scale", 4) as usize];
        u64::from(1 + self.habit("first id", scale))
    }

    /// Schemes go round by site number, so that even a few sites show them all.
    pub(super) fn scheme(&self) -> &'static str {
        let turn = self.recipe.seed.wrapping_add(self.recipe.number.into());
        SCHEMES[(turn % SCHEMES.len() as u64) as usize]
    }

    /// The inverse of [`Self::id`].
    pub(super) fn item(&self, kind: Kind, id: u64) -> Option<u32> {
        let item = u32::try_from(id.checked_sub(self.first_id())? / NUMBERED.len() as u64).ok()?;
        (self.id(Route::new(kind, item)) == id).then_some(item)
    }
}
