//! A site that changes from week to week: listings are added, repriced, sold and put back.

use std::collections::BTreeMap;

use rand::Rng as _;
use rand::seq::SliceRandom;

use super::GeneratedSite;
use super::links::SOLD_ADVERTS;
use super::listing::is_rent;
use super::route::{Kind, Route};
use super::writer::Writer;
use crate::names::named_enum;
use crate::sandbox::site::{HTML, Response};

/// Each week's stock is kept in memory, so a site that changes has lower limits.
pub const MAX_WEEK: u32 = 104;
pub const MAX_CHANGING_LISTINGS: u32 = 10_000;
/// At most one listing in this many is added in a week; as many are repriced, and as many sold.
const TURNOVER: usize = 6;
/// In each week after the first, one site in this many is down.
const DOWN_EVERY: u32 = 20;
const PARKED: &str = "/parked";

named_enum! {
    /// What a site answers for an advert that it has sold.
    pub enum Farewell("answer") {
        NotFound = "404",
        Gone = "410",
        ToHome = "redirect-to-home",
        ToIndex = "redirect-to-index",
        Notice = "notice",
    }
}

named_enum! {
    /// What a site that is down answers for every URL.
    pub enum Outage("outage") {
        Unavailable = "503",
        NotFound = "404",
        Parked = "redirect-to-parking",
        Maintenance = "maintenance-page",
    }
}

/// What is on offer in one week.
#[derive(Debug, Clone)]
pub struct Stock {
    /// Each item on offer, with the number of times that its price has been cut.
    cuts: BTreeMap<u32, u32>,
    /// Items from here on are yet to be listed.
    end: u32,
    /// A site that is down sells nothing, so it comes back as it was, and a week's change follows.
    pub outage: Option<Outage>,
}

impl Stock {
    pub fn has(&self, item: u32) -> bool {
        self.cuts.contains_key(&item)
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.cuts.keys().copied()
    }

    /// Newest first, so that a new listing shifts every page of the pager.
    pub fn of_index(&self, index: Kind) -> impl Iterator<Item = u32> {
        self.items().rev().filter(move |&item| is_rent(item) == (index == Kind::Rent))
    }

    pub fn price(&self, item: u32, first: u32) -> u32 {
        let cuts = self.cuts.get(&item).copied().unwrap_or(0);
        (0..cuts).fold(first, |price, _| price - (price / 300).max(1) * 10)
    }
}

impl GeneratedSite {
    /// This site a week later.
    pub(super) fn next_week(self) -> Self {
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

    /// Whether the route is an advert, or a copy of one, that was on offer in an earlier week.
    pub(super) fn is_sold(&self, route: Route) -> bool {
        matches!(route.kind, Kind::Advert | Kind::Tracked | Kind::Print)
            && self.offer.as_ref().is_some_and(|stock| self.was_sold(stock, route.item))
    }

    fn farewell(&self) -> Farewell {
        Farewell::ALL[self.habit("farewell", Farewell::ALL.len() as u32) as usize]
    }

    pub(super) fn answer_for_sold(&self, route: Route) -> Response {
        let index = Route::new(if is_rent(route.item) { Kind::Rent } else { Kind::Sale }, 0);
        match self.farewell() {
            Farewell::NotFound => Response::NotFound,
            Farewell::Gone => Response::Gone,
            Farewell::ToHome => Response::Moved { location: "/".to_owned() },
            Farewell::ToIndex => Response::Moved { location: self.target(index) },
            Farewell::Notice => {
                Response::Found { content_type: HTML, body: self.html(route).into_bytes() }
            }
        }
    }

    pub fn outage(&self) -> Option<Outage> {
        self.offer.as_ref()?.outage
    }

    pub(super) fn answer_while_down(&self, outage: Outage, target: &str) -> Response {
        let page = |rule| {
            let body = Writer::new(self, Route::new(Kind::Home, 0)).write(rule).into_bytes();
            Response::Found { content_type: HTML, body }
        };
        match outage {
            Outage::Unavailable => Response::Unavailable,
            Outage::NotFound => Response::NotFound,
            Outage::Parked if target == PARKED => page("{parking_document}"),
            Outage::Parked => Response::Moved { location: PARKED.to_owned() },
            Outage::Maintenance => page("{maintenance_document}"),
        }
    }

    /// A third of the sites that change send an ETag, a third Last-Modified, and a third neither.
    pub fn sends_etag(&self) -> bool {
        self.week > 0 && self.recipe.number % 3 == 1
    }

    fn sends_date(&self) -> bool {
        self.week > 0 && self.recipe.number % 3 == 2
    }

    /// The week since which `target` has answered as it does now, on a site that tells.
    pub fn modified_in(&self, target: &str) -> Option<u32> {
        let now = self.sends_date().then(|| self.respond(target))?;
        let earlier =
            std::iter::successors(self.last_week.as_deref(), |site| site.last_week.as_deref());
        Some(self.week - earlier.take_while(|site| site.respond(target) == now).count() as u32)
    }

    /// A site that is cached keeps its banner off the adverts.
    pub(super) fn has_banner(&self, route: Route) -> bool {
        let is_cached = self.sends_etag() || self.sends_date();
        self.week > 0 && (!is_cached || matches!(route.kind, Kind::Home | Kind::Sale | Kind::Rent))
    }

    /// The true change since last week: an advert's path and query, its entity id, and `new`,
    /// `changed` or `gone` with the new price or the site's answer.
    pub fn changes(&self) -> Vec<[String; 4]> {
        let before = self.last_week.as_ref().and_then(|site| site.offer.as_ref());
        let Some((before, now)) = before.zip(self.offer.as_ref()) else { return Vec::new() };
        let change = |item: u32| {
            let price = || self.listing(item).price.to_string();
            let (change, detail) = match (before.cuts.get(&item), now.cuts.get(&item)) {
                (None, Some(_)) => ("new", price()),
                (Some(_), None) => ("gone", self.farewell().to_string()),
                (before, now) if before != now => ("changed", price()),
                _ => return None,
            };
            let target = self.target(Route::new(Kind::Advert, item));
            Some([target, self.code(item), change.to_owned(), detail])
        };
        (0..now.end).filter_map(change).collect()
    }
}
