//! Which request is next.

use std::collections::BTreeMap;

use url::Url;

use super::SiteCrawl;
use crate::graph::{LinkId, State};
use crate::memory::Lead;
use crate::request::{Kind, Request};
use crate::spread::Turn;
use crate::steering::Event;

/// Choices that left no step, as those in flight or disallowed, to pass in search of one that did.
const MAX_DETOUR: usize = 32;
/// How many better links on busy sites a topic crawl passes over, to keep other sites at work.
const LOOKAHEAD: usize = 32;

impl SiteCrawl {
    /// The next page to request. With nothing in flight (`is_idle`), held links get their last chance.
    pub fn next(&mut self, is_idle: bool) -> Option<Request> {
        let link = self.next_in_turn(is_idle)?;
        let source = self.graph.links[link].source.map(|page| self.graph.link_of(page).url.clone());
        let link = &mut self.graph.links[link];
        (link.state, link.attempts) = (State::Taken, link.attempts + 1);
        Some(Request {
            kind: Kind::Page,
            url: link.url.clone(),
            attempt: link.attempts - 1,
            depth: link.depth,
            anchor: link.anchor.to_string(),
            source,
        })
    }

    /// Whether `next` could give a request, to tell a spent budget from a finished site.
    pub fn has_work(&mut self) -> bool {
        let Some(request) = self.next(true) else { return false };
        self.put_back(&request);
        true
    }

    /// Returns a request that was never answered.
    pub fn put_back(&mut self, request: &Request) {
        let Some(id) = self.graph.find(&request.url).filter(|_| request.kind == Kind::Page) else {
            return;
        };
        self.graph.links[id].attempts = request.attempt;
        self.offer_again(id);
    }

    fn offer_again(&mut self, id: LinkId) {
        let link = &mut self.graph.links[id];
        link.state = State::Waiting;
        let is_begun = link.attempts > 0 || link.redirected_from.is_some();
        if link.depth == 0 || is_begun || self.leads.remembers(&link.url) {
            self.urgent.push_front((id, link.attempts));
        } else {
            self.strategy.observe(&self.graph, &Event::Offer(id));
        }
    }

    /// Makes the choices that led to a stored request again, so that a resumed crawl goes on as
    /// an unbroken one would. Any other request chosen on the way is left in `unanswered`.
    pub fn retrace(&mut self, stored: &Request, unanswered: &mut BTreeMap<Url, Request>) {
        for _ in 0..MAX_DETOUR {
            if stored.kind != Kind::Page || unanswered.contains_key(&stored.url) {
                break;
            }
            unanswered.extend(self.next(true).map(|request| (request.url.clone(), request)));
        }
        unanswered.remove(&stored.url);
    }

    /// The best link whose site may be asked now.
    fn next_in_turn(&mut self, is_idle: bool) -> Option<LinkId> {
        if self.spread.as_ref().is_some_and(|spread| !spread.has_free_site()) {
            return None;
        }
        let (mut passed, mut found) = (Vec::new(), None);
        while found.is_none()
            && passed.len() < LOOKAHEAD
            && let Some(id) = self.next_best(is_idle)
        {
            let link = &mut self.graph.links[id];
            match self.spread.as_ref().map_or(Turn::Free, |spread| spread.turn(&link.url)) {
                Turn::Free => found = Some(id),
                Turn::Closed(reason) => link.state = State::Held(reason),
                Turn::Busy => {
                    link.state = State::Taken;
                    passed.push(id);
                }
            }
        }
        passed.into_iter().rev().for_each(|link| self.offer_again(link));
        found
    }

    fn next_best(&mut self, is_idle: bool) -> Option<LinkId> {
        self.next_urgent().or_else(|| self.next_lead()).or_else(|| self.next_chosen()).or_else(
            || {
                is_idle.then(|| self.free_held())?;
                self.next_chosen()
            },
        )
    }

    fn next_urgent(&mut self) -> Option<LinkId> {
        let mut queue = std::iter::from_fn(|| self.urgent.pop_front());
        queue
            .find(|(link, attempt)| self.graph.links[*link].attempts == *attempt)
            .map(|(link, _)| link)
    }

    /// Leads wait for a start URL to give a page, so that a dead site costs no more than that.
    fn next_lead(&mut self) -> Option<LinkId> {
        self.home()?;
        loop {
            let link = match self.leads.take_next()? {
                Lead::Control(link) => return Some(link),
                Lead::Remembered(url, depth) => self.admit(&url, None, depth).map(|(link, _)| link),
                Lead::Fresh(link) => Some(link).filter(|&link| {
                    self.guards.as_ref().is_none_or(|g| g.hold(&self.graph, link, false).is_none())
                }),
            };
            if link.is_some_and(|link| self.graph.links[link].state != State::Taken) {
                return link;
            }
        }
    }

    fn next_chosen(&mut self) -> Option<LinkId> {
        loop {
            let link = self.strategy.next(&self.graph)?;
            if self.graph.links[link].state != State::Waiting {
                continue;
            }
            let last_chance = self.freed.contains(&link);
            let Some(reason) =
                self.guards.as_ref().and_then(|g| g.hold(&self.graph, link, last_chance))
            else {
                return Some(link);
            };
            tracing::debug!(url = %self.graph.links[link].url, reason, "link skipped");
            self.graph.links[link].state = State::Held(reason);
            self.held.push(link);
        }
    }

    fn free_held(&mut self) {
        let Some(guards) = &self.guards else { return };
        self.held.retain(|&link| {
            let is_held = matches!(self.graph.links[link].state, State::Held(_));
            if !is_held || guards.hold(&self.graph, link, true).is_some() {
                return is_held;
            }
            self.graph.links[link].state = State::Waiting;
            self.freed.insert(link);
            self.strategy.observe(&self.graph, &Event::Offer(link));
            false
        });
    }
}
