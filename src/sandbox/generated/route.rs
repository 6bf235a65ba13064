//! Which pages a site has, and their URLs in both directions.

use rand::Rng as _;

use super::listing::{PROPERTY_TYPES, RENT_EVERY};
use super::writer::Writer;
use super::{GeneratedSite, names};
use crate::seed::Rng;

pub const ARTICLES_PER_PAGE: u32 = 6;
const PHOTOS_PER_ADVERT: u32 = 2;
/// A filter asks for a type of property and from one to this many bedrooms.
const FILTER_BEDROOMS: u32 = 3;
/// Longer than any URL that a site links to.
const MAX_TARGET_BYTES: usize = 300;
/// The prefixes of the rules in urls.toml.
const SCHEMES: [&str; 4] = ["slug", "numeric", "opaque", "flat"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Home,
    Sale,
    Rent,
    Advert,
    /// An advert under a URL with a tracking parameter.
    Tracked,
    Print,
    Photo,
    /// A neighbourhood, presented much as an advert is.
    District,
    Filter,
    Blog,
    Article,
    Tag,
    Agent,
    About,
    Contact,
    /// The area that robots.txt disallows.
    Private,
    Robots,
}

/// Each kind with its name in the rules.
pub const KINDS: [(Kind, &str); 17] = [
    (Kind::Home, "home"),
    (Kind::Sale, "sale"),
    (Kind::Rent, "rent"),
    (Kind::Advert, "advert"),
    (Kind::Tracked, "tracked"),
    (Kind::Print, "print"),
    (Kind::Photo, "photo"),
    (Kind::District, "district"),
    (Kind::Filter, "filter"),
    (Kind::Blog, "blog"),
    (Kind::Article, "article"),
    (Kind::Tag, "tag"),
    (Kind::Agent, "agent"),
    (Kind::About, "about"),
    (Kind::Contact, "contact"),
    (Kind::Private, "private"),
    (Kind::Robots, "robots"),
];

/// The kinds whose items have ids. These take turns, so that one URL pattern can serve them all.
const NUMBERED: [Kind; 5] = [Kind::Advert, Kind::District, Kind::Article, Kind::Tag, Kind::Agent];

impl Kind {
    pub fn named(name: &str) -> Self {
        let found = KINDS.iter().find(|kind| kind.1 == name);
        found.unwrap_or_else(|| panic!("the bundled rules name an unknown page, `{name}`")).0
    }

    pub fn name(self) -> &'static str {
        KINDS.iter().find(|kind| kind.0 == self).expect("every kind is listed").1
    }

    /// The kind of page that this one shows a side of.
    pub fn subject(self) -> Self {
        match self {
            Self::Tracked | Self::Print | Self::Photo => Self::Advert,
            Self::Filter => Self::District,
            other => other,
        }
    }

    fn turn(self) -> Option<u64> {
        NUMBERED.iter().position(|&kind| kind == self.subject()).map(|turn| turn as u64)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub kind: Kind,
    /// Which advert, article or neighbourhood, from 0.
    pub item: u32,
    /// Which page of a pager, photo of an advert or filter of a neighbourhood, from 1.
    pub page: u32,
}

impl Route {
    pub fn new(kind: Kind, item: u32) -> Self {
        Self { kind, item, page: 1 }
    }

    /// The type of property and the bedrooms that a filter asks for.
    pub fn facets(self) -> (u32, u32) {
        ((self.page - 1) / FILTER_BEDROOMS, (self.page - 1) % FILTER_BEDROOMS + 1)
    }
}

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

    /// How many adverts the index of sales, or that of rents, lists.
    pub(super) fn stock(&self, index: Kind) -> u32 {
        if let Some(stock) = &self.offer {
            return stock.of_index(index).count() as u32;
        }
        let to_let = self.recipe.listings / RENT_EVERY;
        if index == Kind::Rent { to_let } else { self.recipe.listings - to_let }
    }

    pub(super) fn adverts_per_page(&self) -> u32 {
        6 + self.habit("adverts per page", 4) * 2
    }

    /// The first listings are linked from all over the site; the rest lie behind the pagers.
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

    /// The route's path and query.
    pub(super) fn target(&self, route: Route) -> String {
        let write = |template: &str| Writer::new(self, route).write(template);
        let extend = |base: Route, parameter: &str| {
            let base = self.target(base);
            format!("{base}{}{}", if base.contains('?') { '&' } else { '?' }, write(parameter))
        };
        match route.kind {
            Kind::Home => "/".to_owned(),
            Kind::Robots => "/robots.txt".to_owned(),
            Kind::Photo => write("{photo_url}"),
            Kind::Private => write("{private_area}login"),
            Kind::Tracked => extend(Route::new(Kind::Advert, route.item), "{tracking_parameter}"),
            Kind::Sale | Kind::Rent | Kind::Blog if route.page > 1 => {
                let first = Route::new(route.kind, 0);
                let by_habit = self.habit("has query pager", 2) == 0;
                if self.scheme() == "opaque" || self.is_changing() || by_habit {
                    extend(first, "{pager_parameter}")
                } else {
                    self.target(first).trim_end_matches('/').to_owned() + &write("{pager_path}")
                }
            }
            kind => write(self.usual(&format!("{}_{}_url", self.scheme(), kind.name()))),
        }
    }

    /// Tries each route that the numbers and names in `target` could stand for, so that URL
    /// patterns need no parser of their own.
    pub(super) fn route(&self, target: &str) -> Option<Route> {
        if target.len() > MAX_TARGET_BYTES {
            return None;
        }
        let numbers: Vec<u64> = target
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter_map(|word| word.parse().ok().or_else(|| names::read(word)))
            .collect();
        let mut candidates = Vec::new();
        for (kind, _) in KINDS {
            if kind.turn().is_none() {
                let pages = numbers.iter().filter_map(|&number| u32::try_from(number).ok());
                candidates.extend(pages.chain([1]).map(|page| Route { kind, item: 0, page }));
                continue;
            }
            for item in numbers.iter().filter_map(|&id| self.item(kind, id)) {
                candidates.extend((1..=self.pages(kind)).map(|page| Route { kind, item, page }));
            }
        }
        candidates.retain(|&route| self.exists(route) || self.is_sold(route));
        candidates.into_iter().find(|&route| self.target(route) == target)
    }

    /// The inverse of [`Self::id`].
    fn item(&self, kind: Kind, id: u64) -> Option<u32> {
        let item = u32::try_from(id.checked_sub(self.first_id())? / NUMBERED.len() as u64).ok()?;
        (self.id(Route::new(kind, item)) == id).then_some(item)
    }
}
