//! A site that changes from week to week: listings are added, repriced, sold and put back.

use garimpo_base::named_enum;
use rand::Rng as _;
use rand::seq::SliceRandom;

use super::route::{Kind, Route};
use super::stock::{Outage, SOLD_ADVERTS, Stock};
use super::{GeneratedSite, SiteRecipe};

/// Each week's stock is kept in memory, so a site that changes has lower limits.
pub const MAX_WEEK: u32 = 104;
pub const MAX_CHANGING_LISTINGS: u32 = 10_000;
/// At most one listing in this many is added in a week; as many are repriced, and as many sold.
const TURNOVER: usize = 6;
/// In each week after the first, one site in this many is down.
const DOWN_EVERY: u32 = 20;

named_enum! {
    /// What a site answers for an advert that it has sold.
    pub enum Farewell("answer") {
        NotFound = "404",
        Gone = "410",
        ToHome = "redirect-to-home",
        ToListingPage = "redirect-to-index",
        Notice = "notice",
    }
}

impl GeneratedSite {
    /// The site as it is in a week, from 1. With none, it is a site that never changes.
    pub fn in_week(recipe: SiteRecipe, week: Option<u32>) -> Self {
        (0..week.unwrap_or(0)).fold(Self::new(recipe), |site, _| site.next_week())
    }

    /// This site a week later.
    fn next_week(self) -> Self {
        let stock = match &self.offer {
            None => Stock {
                cuts: (0..self.recipe.listings).map(|item| (item, 0)).collect(),
                end: self.recipe.listings + SOLD_ADVERTS,
                outage: None,
            },
            Some(stock) => self.traded(stock.clone()),
        };
        let Self { recipe, salt, grammar, week, .. } = self;
        let last_week = (week > 0).then(|| self.into());
        Self { recipe, salt, grammar, week: week + 1, offer: Some(stock), last_week }
    }

    fn traded(&self, mut stock: Stock) -> Stock {
        // Sites take turns, so that even a few show an outage, and sixty more show every kind.
        let turn = self.recipe.number + 3 * self.week;
        let kind = Outage::ALL[(turn / DOWN_EVERY) as usize % Outage::ALL.len()];
        stock.outage = (turn % DOWN_EVERY == 7).then_some(kind);
        if stock.outage.is_some() {
            return stock;
        }
        let mut rng = self.rng(&format!("week {}", self.week + 1));
        let most = stock.cuts.len() / TURNOVER;
        let [sold, repriced, added] = [(); 3].map(|()| rng.gen_range(most.div_ceil(2)..=most));
        let returns = (0..stock.end).find(|&item| self.was_sold(&stock, item));
        let mut items = Vec::from_iter(stock.items());
        items.shuffle(&mut rng);
        for item in &items[..sold] {
            stock.cuts.remove(item);
        }
        for item in &items[sold..sold + repriced] {
            stock.cuts.entry(*item).and_modify(|cuts| *cuts += 1);
        }
        let new = stock.end..stock.end + added as u32;
        stock.end = new.end;
        stock.cuts.extend(new.chain(returns.filter(|_| rng.gen_bool(0.5))).map(|item| (item, 0)));
        stock
    }

    fn was_sold(&self, stock: &Stock, item: u32) -> bool {
        let never_listed = self.recipe.listings..self.recipe.listings + SOLD_ADVERTS;
        item < stock.end && !stock.has(item) && !never_listed.contains(&item)
    }

    /// Whether the route is an advert, or a duplicate of one, that was on offer in an earlier week.
    pub(super) fn is_sold(&self, route: Route) -> bool {
        matches!(route.kind, Kind::Advert | Kind::Tracked | Kind::Print)
            && self.offer.as_ref().is_some_and(|stock| self.was_sold(stock, route.item))
    }

    pub(super) fn farewell(&self) -> Farewell {
        Farewell::ALL[self.habit("farewell", Farewell::ALL.len() as u32) as usize]
    }

    pub fn outage(&self) -> Option<Outage> {
        self.offer.as_ref()?.outage
    }

    /// A third of the sites that change send an ETag, a third Last-Modified, and a third neither.
    pub fn sends_etag(&self) -> bool {
        self.week > 0 && self.recipe.number % 3 == 1
    }

    pub(super) fn sends_date(&self) -> bool {
        self.week > 0 && self.recipe.number % 3 == 2
    }

    /// A site that is cached keeps its banner off the adverts.
    pub(super) fn has_banner(&self, route: Route) -> bool {
        let is_cached = self.sends_etag() || self.sends_date();
        self.week > 0 && (!is_cached || matches!(route.kind, Kind::Home | Kind::Sale | Kind::Rent))
    }
}
