//! What is true of a site: its entities, the labels of its pages, and each week's changes.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;

use super::GeneratedSite;
use super::route::{Kind, Route};

/// How often each kind of page is drawn for the other half of a corpus.
const OTHER_PAGES: [(Kind, u32); 11] = [
    (Kind::District, 22),
    (Kind::Article, 24),
    (Kind::Filter, 16),
    (Kind::Sale, 12),
    (Kind::Rent, 4),
    (Kind::Agent, 6),
    (Kind::Tag, 4),
    (Kind::Blog, 3),
    (Kind::Home, 3),
    (Kind::About, 3),
    (Kind::Contact, 3),
];

pub struct LabelledPage {
    /// The path and query.
    pub target: String,
    pub html: String,
    pub is_entity: bool,
}

impl GeneratedSite {
    /// The path and query of each advert and of each duplicate of one, with its entity id.
    pub fn truth(&self) -> impl Iterator<Item = (String, String)> {
        let items = match &self.offer {
            Some(stock) => Vec::from_iter(stock.items()),
            None => Vec::from_iter(0..self.recipe.listings),
        };
        items.into_iter().flat_map(move |item| {
            [Kind::Advert, Kind::Tracked, Kind::Print]
                .into_iter()
                .map(move |kind| Route::new(kind, item))
                .filter(|&route| self.exists(route))
                .map(move |route| (self.target(route), self.code(item)))
        })
    }

    /// A sample of distinct pages, half of them adverts: `count`, or one a listing if that is fewer.
    pub fn labelled_pages(&self, count: u32) -> impl Iterator<Item = LabelledPage> {
        let mut rng = self.rng("sample");
        let count = count.min(self.recipe.listings) as usize;
        // Sites take turns to round up, so that an odd count still gives an even corpus.
        let adverts = (count + self.recipe.number as usize % 2) / 2;
        let mut routes = BTreeSet::new();
        while routes.len() < adverts {
            routes.insert(self.any(Kind::Advert, &mut rng));
        }
        while routes.len() < count {
            let (kind, _) = OTHER_PAGES.choose_weighted(&mut rng, |page| page.1).expect("weights");
            routes.insert(self.any(*kind, &mut rng));
        }
        let mut routes = Vec::from_iter(routes);
        routes.shuffle(&mut rng);
        routes.into_iter().map(|route| LabelledPage {
            target: self.target(route),
            html: self.html(route),
            is_entity: route.kind == Kind::Advert,
        })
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
