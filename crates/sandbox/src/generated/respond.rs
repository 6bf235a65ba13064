//! What a site answers for a URL.

use super::route::{KINDS, Kind, Route};
use super::stock::{Outage, is_rent};
use super::weeks::Farewell;
use super::writer::Writer;
use super::{GeneratedSite, names};
use crate::response::{HTML, Response};

/// Longer than any URL that a site links to.
const MAX_TARGET_BYTES: usize = 300;
const PARKED: &str = "/parked";
const PHOTO: &[u8] = include_bytes!("../../data/photo.png");

impl GeneratedSite {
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

    pub(super) fn html(&self, route: Route) -> String {
        match route.kind {
            Kind::Tracked => self.html(Route::new(Kind::Advert, route.item)),
            Kind::Print if !self.is_sold(route) => {
                Writer::new(self, route).write("{print_document}")
            }
            _ => Writer::new(self, route).write("{document}"),
        }
    }

    fn answer_for_sold(&self, route: Route) -> Response {
        let listing_page = Route::new(if is_rent(route.item) { Kind::Rent } else { Kind::Sale }, 0);
        match self.farewell() {
            Farewell::NotFound => Response::NotFound,
            Farewell::Gone => Response::Gone,
            Farewell::ToHome => Response::Moved { location: "/".to_owned() },
            Farewell::ToListingPage => Response::Moved { location: self.target(listing_page) },
            Farewell::Notice => {
                Response::Found { content_type: HTML, body: self.html(route).into_bytes() }
            }
        }
    }

    fn answer_while_down(&self, outage: Outage, target: &str) -> Response {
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

    /// The week since which `target` has answered as it does now, on a site that tells.
    pub fn modified_in(&self, target: &str) -> Option<u32> {
        let now = self.sends_date().then(|| self.respond(target))?;
        let earlier =
            std::iter::successors(self.last_week.as_deref(), |site| site.last_week.as_deref());
        Some(self.week - earlier.take_while(|site| site.respond(target) == now).count() as u32)
    }
}
