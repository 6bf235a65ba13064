//! Finds regions that go on for ever and say nothing new: calendars, soft 404s, filters, growing queries.
//!
//! A page is stale if it is no new entity, has next to no text that the site had not shown, and
//! has no new link out of its region. A real pager is never stale, however long: it lists adverts.

use garimpo_base::hash::hash;
use garimpo_page::site_of;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::wording::Wording;
use crate::address::{self, has_digit};
use crate::graph::{Graph, Hold, LinkId, PageId, PatternId};
use crate::recent::Recent;
use crate::sighting::Sighting;

/// Stale pages in a row that make a region endless.
const PATIENCE: u32 = 16;
/// A heading made of filter names is shorter than this, and a paragraph or an advert longer.
const FRESH_BYTES: u32 = 100;
/// `/a` and `/a/` resolve relative links differently, so the second copy of a page may still help.
const USEFUL_COPIES: u32 = 2;

#[derive(Default)]
pub struct EndlessRegions {
    runs_seen: Recent<u32, ()>,
    copies: Recent<u64, u32>,
    /// Stale pages in a row, by region.
    streaks: FxHashMap<u64, u32>,
    entity_patterns: FxHashSet<PatternId>,
    pages: Vec<Judged>,
}

struct Judged {
    region: u64,
    is_stale: bool,
    is_spare_copy: bool,
    /// Which entities it links to, as one hash; 0 for none.
    listed: u64,
}

impl EndlessRegions {
    pub fn learn(
        &mut self,
        graph: &Graph,
        page: PageId,
        wording: &Wording,
        links: &[(LinkId, &Sighting)],
    ) {
        let link = graph.link_of(page);
        let own = region(&graph.url(link));
        let unseen = wording.runs.iter().filter(|(run, _)| self.runs_seen.insert(*run as u32));
        let fresh_bytes: u32 = unseen.map(|(_, length)| length).sum();
        let copies = self.copies.entry(hash(wording.fingerprint)).or_default();
        *copies += 1;
        let copies = *copies;
        if graph.is_new_entity(page) {
            self.entity_patterns.insert(link.pattern);
        }
        let links = links.iter().map(|&(link, sighting)| (&graph.links[link], &sighting.url));
        let mut new = links.clone().filter(|(link, _)| link.source.get() == Some(page));
        let leads_out = new.any(|(_, url)| {
            let target = region(url);
            target != own && self.streak(target) < PATIENCE / 4
        });
        let listed = links.filter(|(link, _)| self.entity_patterns.contains(&link.pattern));
        let is_stale =
            !graph.is_new_entity(page) && fresh_bytes < FRESH_BYTES && (copies > 1 || !leads_out);
        let streak = self.streaks.entry(own).or_default();
        *streak = if is_stale { *streak + 1 } else { 0 };
        self.pages.push(Judged {
            region: own,
            is_stale,
            is_spare_copy: copies > USEFUL_COPIES,
            listed: listed.fold(0, |all, (_, url)| all ^ hash(url.as_str())),
        });
    }

    pub fn learn_failure(&mut self, graph: &Graph, link: LinkId) {
        // A run of dead cards says nothing of the next card.
        let link = &graph.links[link];
        let is_card = link.shown.as_preview && self.entity_patterns.contains(&link.pattern);
        *self.streaks.entry(region(&graph.url(link))).or_default() += u32::from(!is_card);
    }

    pub fn hold(&self, graph: &Graph, link: LinkId) -> Option<Hold> {
        let link = &graph.links[link];
        let (page, url) = (link.source.get()?, graph.url(link));
        let (source, own) = (&self.pages[page], region(&url));
        let is_deeper = || url.path().len() > graph.page_url(page).path().len();
        if source.is_spare_copy && is_deeper() && !self.entity_patterns.contains(&link.pattern) {
            return Some(Hold::LinkOfACopy);
        }
        // A pager over adverts that were all seen elsewhere may still end in some that were not.
        let before = graph.link_of(page).source.get().map(|before| self.pages[before].listed);
        if link.is_pager && source.listed != 0 && before != Some(source.listed) {
            return None;
        }
        let patience = match source {
            Judged { is_stale: true, .. } => PATIENCE,
            _ if source.region == own && !self.entity_patterns.contains(&link.pattern) => {
                3 * PATIENCE
            }
            _ => return None,
        };
        (self.streak(own) >= patience).then_some(Hold::Repetitive)
    }

    fn streak(&self, region: u64) -> u32 {
        self.streaks.get(&region).copied().unwrap_or(0)
    }
}

/// Coarser than a pattern, so that a trap cannot escape by adding a parameter or a folder.
fn region(url: &Url) -> u64 {
    let segments = address::segments(url);
    let has_query = url.query().is_some();
    let top = segments.first().filter(|top| (has_query || segments.len() > 1) && !has_digit(top));
    hash((site_of(url), top, segments.len().min(3), has_query))
}
