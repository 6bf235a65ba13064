//! Which listings a site has on offer, and on what terms.

use std::collections::BTreeMap;

use garimpo_base::named_enum;

use super::route::Kind;

/// Every fourth listing is to let.
pub const RENT_EVERY: u32 = 4;
/// Adverts that are still linked but answer 404.
pub const SOLD_ADVERTS: u32 = 3;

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
    pub cuts: BTreeMap<u32, u32>,
    /// Items from here on are yet to be listed.
    pub end: u32,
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

    /// Newest first, so that a new listing shifts every listing page.
    pub fn listed_in(&self, section: Kind) -> impl Iterator<Item = u32> {
        self.items().rev().filter(move |&item| is_rent(item) == (section == Kind::Rent))
    }

    pub fn price(&self, item: u32, first: u32) -> u32 {
        let cuts = self.cuts.get(&item).copied().unwrap_or(0);
        (0..cuts).fold(first, |price, _| price - (price / 300).max(1) * 10)
    }
}

pub fn is_rent(item: u32) -> bool {
    item % RENT_EVERY == RENT_EVERY - 1
}
