//! In a later visit: which known pages have failed to show, and whether the site was up meanwhile.

use url::Url;

use super::SiteCrawl;
use crate::graph::{Fault, LinkId};
use crate::memory::Gist;
use crate::outcome::Outcome;
use crate::reading::Reading;

/// A page with fewer links in its content is no list.
const LEAST_ITEMS: usize = 3;

/// What the witness showed when it was read.
pub enum Testimony {
    Entity(Box<Gist>),
    /// The start page's, until an entity has been read.
    Title(String),
}

impl SiteCrawl {
    /// Whether the answer is for a link that has given a page, and adds nothing to what is known.
    pub(super) fn is_repeat(&mut self, link: LinkId, outcome: &Outcome) -> bool {
        if self.graph.links[link].page.get().is_none() {
            self.graph.links[link].fault = None;
            return false;
        }
        let reading =
            if let Outcome::Page { reading, .. } = outcome { Some(reading) } else { None };
        if !self.recheck.is_suspect(link) {
            let has_passed = reading.zip(self.testimony.as_ref()).is_some_and(|pair| match pair {
                (now, Testimony::Title(title)) => now.title == *title,
                (now, Testimony::Entity(then)) => is_as_before(now, then),
            });
            self.recheck.note_control(has_passed);
            return true;
        }
        let has_recovered = reading.is_some_and(|now| self.is_found(link, now) != Some(false));
        if !has_recovered {
            self.note_loss(link);
        }
        !has_recovered
    }

    /// Whether a known page is as it was. None for one that is not known.
    fn is_found(&self, link: LinkId, reading: &Reading) -> Option<bool> {
        let mut urls = self.graph.redirect_chain(link).map(|link| self.graph.link_url(link));
        if let Some(then) = urls.clone().find_map(|url| self.leads.gist_at(&url)) {
            return Some(is_as_before(reading, then));
        }
        let is_index =
            self.graph.links[link].depth > 0 && urls.any(|url| self.leads.remembers(&url));
        let sightings = || reading.sightings.iter().chain(&reading.scripted);
        is_index.then(|| {
            sightings().any(|sighting| self.leads.gist_at(&sighting.url).is_some())
                || sightings().filter(|sighting| sighting.is_card()).count() >= LEAST_ITEMS
        })
    }

    pub(super) fn note_page(&mut self, link: LinkId, reading: &Reading, is_new_entity: bool) {
        let is_found = self.is_found(link, reading);
        if is_found == Some(false) {
            return self.note_loss(link);
        }
        for link in self.graph.redirect_chain(link).filter(|_| is_found.is_some()) {
            self.recheck.clear(link, true);
        }
        let testimony = match &reading.gist {
            Some(gist) if is_new_entity && is_found.is_some() && !gist.fields.has_ended() => {
                Testimony::Entity(gist.essence().into())
            }
            _ if self.testimony.is_none() => Testimony::Title(reading.title.clone()),
            _ => return,
        };
        (self.recheck.witness, self.testimony) = (Some(link), Some(testimony));
    }

    pub(super) fn note_fault(&mut self, link: LinkId, fault: Fault) {
        match fault {
            Fault::Missing | Fault::Diverted | Fault::NoPage => self.note_loss(link),
            _ => self.graph.redirect_chain(link).for_each(|link| self.recheck.clear(link, false)),
        }
    }

    /// Each hop of a redirect is asked for again, since any of them may be what was down.
    fn note_loss(&mut self, link: LinkId) {
        let chain = self.graph.redirect_chain(link).map(|link| (link, &self.graph.links[link]));
        let chain = Vec::from_iter(chain.filter(|(_, hop)| hop.depth > 0));
        if self.recheck.is_suspect(link) {
            self.recheck.note_failure(link);
        } else if chain.iter().any(|(_, hop)| self.leads.remembers(&self.graph.url(hop))) {
            chain.iter().for_each(|(link, _)| self.recheck.note_failure(*link));
        }
    }

    /// The known entities that did not show, though a list still links to them.
    pub(super) fn still_listed(&self) -> Vec<Url> {
        let links = self.graph.links.iter().enumerate();
        let lost =
            links.filter(|(id, _)| self.leads.is_listed(*id) && self.recheck.is_suspect(*id));
        lost.map(|(_, link)| self.graph.url(link).into_owned()).collect()
    }
}

fn is_as_before(now: &Reading, then: &Gist) -> bool {
    now.gist.as_ref().is_some_and(|gist| !gist.is_doubtful(then))
}
