//! Which request is next.

use std::collections::BTreeMap;

use url::Url;

use super::SiteCrawl;
use crate::graph::{Hold, LinkId, LinkText, State};
use crate::memory::{Lead, Next};
use crate::request::{Kind, Request};
use crate::spread::Turn;
use crate::steering::Event;
use crate::thrift::Thrift;

/// Choices that left no step, as those in flight or disallowed, to pass in search of one that did.
const MAX_DETOUR: usize = 32;
/// How many better links on busy sites a topic crawl passes over, to keep other sites at work.
const LOOKAHEAD: usize = 32;

impl SiteCrawl {
    /// The next page to request. With nothing in flight (`is_idle`), held links get their last chance.
    pub fn next(&mut self, is_idle: bool) -> Option<Request> {
        let link = self.next_in_turn(is_idle)?;
        let source = self.graph.links[link]
            .source
            .get()
            .map(|page| self.graph.page_url(page).into_owned().into());
        let LinkText { url, anchor } = self.graph.text(&self.graph.links[link]).into_owned();
        let link = &mut self.graph.links[link];
        (link.state, link.attempts) = (State::Taken, link.attempts + 1);
        Some(Request {
            kind: Kind::Page,
            url,
            attempt: link.attempts - 1,
            depth: link.depth,
            anchor: anchor.into(),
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
        self.graph.links[id].state = State::Waiting;
        let link = &self.graph.links[id];
        let is_begun = link.attempts > 0 || link.redirected_from.get().is_some();
        if link.depth == 0 || is_begun || self.leads.remembers(&self.graph.url(link)) {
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
        let is_retraced = unanswered.remove(&stored.url).is_some();
        self.has_strayed |= !is_retraced && stored.kind == Kind::Page;
    }

    /// Returns what [`Self::retrace`] left. It keeps its turn, unless the choices that were stored
    /// are not those that would be made today.
    pub fn take_up(&mut self, unanswered: BTreeMap<Url, Request>) {
        for request in unanswered.values() {
            match self.graph.find(&request.url).filter(|_| !self.has_strayed) {
                Some(id) => {
                    let link = &mut self.graph.links[id];
                    (link.state, link.attempts) = (State::Waiting, request.attempt);
                    self.urgent.push_front((id, request.attempt));
                }
                None => self.put_back(request),
            }
        }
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
            let turn = self.spread.as_ref().map(|spread| spread.turn(&self.graph.link_url(id)));
            let link = &mut self.graph.links[id];
            match turn.unwrap_or(Turn::Free) {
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
        if let Some(link) = self.next_urgent().or_else(|| self.next_lead()) {
            return Some(link);
        }
        match self.recheck.next(is_idle) {
            Next::Ask(link) => Some(link),
            Next::Wait => None,
            Next::Done => self.next_chosen().or_else(|| {
                is_idle.then(|| self.free_held())?;
                self.next_chosen().or_else(|| self.sweep())
            }),
        }
    }

    fn next_urgent(&mut self) -> Option<LinkId> {
        let mut queue = std::iter::from_fn(|| self.urgent.pop_front());
        queue
            .find(|(link, attempt)| self.graph.links[*link].attempts == *attempt)
            .map(|(link, _)| link)
    }

    /// Leads wait for a start URL to give a page, so that a dead site costs no more than that.
    fn next_lead(&mut self) -> Option<LinkId> {
        self.graph.pages.first()?;
        loop {
            let link = match self.leads.take_next()? {
                Lead::Remembered(url, depth) => self.admit(&url, None, depth).map(|(link, _)| link),
                Lead::Fresh(link) => Some(link).filter(|&link| self.hold(link, false).is_none()),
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
            let Some(reason) = self.hold(link, last_chance) else {
                return Some(link);
            };
            tracing::debug!(url = %self.graph.link_url(link), reason = reason.name(), "link skipped");
            self.graph.links[link].state = State::Held(reason);
            self.held.push(link);
        }
    }

    fn sweep(&mut self) -> Option<LinkId> {
        let is_fruitless =
            |link: &LinkId| self.graph.links[*link].state == State::Held(Hold::Fruitless);
        let left = Vec::from_iter(self.held.iter().copied().filter(is_fruitless));
        self.thrift.as_mut()?.sweep(&left).then(|| self.free_held())?;
        self.next_chosen()
    }

    /// Why a link should wait. On its `last_chance`, a mere presumption no longer holds it.
    pub(super) fn hold(&self, link: LinkId, last_chance: bool) -> Option<Hold> {
        let by_guards = self.guards.as_ref()?.hold(&self.graph, link, last_chance);
        let may_hide_more =
            |thrift: &Thrift| thrift.may_hide_more(self.known(), &self.graph.links[link]);
        let is_overruled = |reason: &Hold| {
            last_chance
                && *reason == Hold::Repetitive
                && self.thrift.as_ref().is_some_and(may_hide_more)
        };
        by_guards
            .filter(|reason| !is_overruled(reason))
            .or_else(|| self.thrift.as_ref()?.hold(self.known(), link, last_chance))
    }

    pub(super) fn free_held(&mut self) {
        for link in std::mem::take(&mut self.held) {
            if !matches!(self.graph.links[link].state, State::Held(_)) {
                continue;
            }
            let reason = self.hold(link, true);
            self.graph.links[link].state = reason.map_or(State::Waiting, State::Held);
            if reason.is_some() {
                self.held.push(link);
            } else {
                self.freed.insert(link);
                self.strategy.observe(&self.graph, &Event::Offer(link));
            }
        }
    }
}
