//! Made-up real-estate sites. A page is a pure function of the recipe and the URL, so a site of
//! any size takes no room.

mod grammar;
mod links;
mod listing;
mod names;
mod route;
#[cfg(test)]
mod tests;
mod weeks;
mod writer;

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::Rng as _;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::site::{HTML, Response};
use crate::seed::{self, Rng};
use grammar::Grammar;
use route::{Kind, Route};
use weeks::Stock;
pub use weeks::{MAX_CHANGING_LISTINGS, MAX_WEEK};
use writer::Writer;

pub const MAX_LISTINGS: u32 = 1_000_000;

const PHOTO: &[u8] = include_bytes!("../../../datasets/generated/photo.png");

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

/// All that a site is made from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteRecipe {
    pub seed: u64,
    pub number: u32,
    pub listings: u32,
}

#[derive(Debug, Clone)]
pub struct GeneratedSite {
    recipe: SiteRecipe,
    /// Decides each of the site's habits; see [`Self::habit`].
    salt: u64,
    grammar: &'static Grammar,
    /// From 1 on a site that changes, which also has an `offer`; else 0.
    week: u32,
    offer: Option<Stock>,
    last_week: Option<Arc<Self>>,
}

pub struct LabelledPage {
    /// The path and query.
    pub target: String,
    pub html: String,
    pub is_entity: bool,
}

impl GeneratedSite {
    pub fn new(recipe: SiteRecipe) -> Self {
        let salt = seed::rng(recipe.seed, &format!("site {}", recipe.number)).r#gen();
        let is_english = recipe.number % 5 == 3;
        let grammar = if is_english { &*grammar::ENGLISH } else { &*grammar::PORTUGUESE };
        Self { recipe, salt, grammar, week: 0, offer: None, last_week: None }
    }

    /// The site as it is in a week, from 1. With none, it is a site that never changes.
    pub fn in_week(recipe: SiteRecipe, week: Option<u32>) -> Self {
        (0..week.unwrap_or(0)).fold(Self::new(recipe), |site, _| site.next_week())
    }

    pub fn is_changing(&self) -> bool {
        self.week > 0
    }

    pub fn name(&self) -> String {
        format!("site-{:03}", self.recipe.number)
    }

    /// A made-up host, different for each site number.
    pub fn host(&self) -> String {
        format!("{}-{}.example", self.agency(), self.usual("host_suffix"))
    }

    /// The answer to `target`, a path with its query.
    pub fn respond(&self, target: &str) -> Response {
        if let Some(outage) = self.outage() {
            return self.answer_while_down(outage, target);
        }
        let (content_type, body) = match self.route(target) {
            None => return Response::NotFound,
            Some(route) if self.is_sold(route) => return self.answer_for_sold(route),
            Some(Route { kind: Kind::Photo, .. }) => ("image/png", PHOTO.to_vec()),
            Some(route @ Route { kind: Kind::Robots, .. }) => {
                ("text/plain", Writer::new(self, route).write("{robots}").into_bytes())
            }
            Some(route) => (HTML, self.html(route).into_bytes()),
        };
        Response::Found { content_type, body }
    }

    /// The path and query of each advert and of each copy of one, with its entity id.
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

    fn html(&self, route: Route) -> String {
        match route.kind {
            Kind::Tracked => self.html(Route::new(Kind::Advert, route.item)),
            Kind::Print if !self.is_sold(route) => {
                Writer::new(self, route).write("{print_document}")
            }
            _ => Writer::new(self, route).write("{document}"),
        }
    }

    fn agency(&self) -> String {
        names::spell(u64::from(self.recipe.number) + self.recipe.seed % 1000 * 311)
    }

    fn rng(&self, purpose: &str) -> Rng {
        seed::rng(self.salt, purpose)
    }

    /// A number below `options` that this site always gives for `topic`. A page asks hundreds of
    /// times, so this is a plain multiplicative hash and not a seeded generator.
    fn habit(&self, topic: &str, options: u32) -> u32 {
        let hash = topic.bytes().fold(self.salt, |hash, byte| {
            (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        (hash >> 32) as u32 % options
    }

    /// The alternative of a rule that this site always uses.
    fn usual(&self, rule: &str) -> &'static str {
        let alternatives = self.grammar.rule(rule);
        &alternatives[self.habit(rule, alternatives.len() as u32) as usize]
    }
}
