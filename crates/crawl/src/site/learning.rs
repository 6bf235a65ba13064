//! What an outcome adds to all that is known of the site.

use garimpo_base::hash::hash;
use garimpo_fetch::{Failure, is_action};
use tracing::{debug, trace};
use url::Url;

use super::{SiteCrawl, count};
use crate::graph::{Fault, LinkId, MaybeId, PageId, State};
use crate::outcome::Outcome;
use crate::request::{Kind, MAX_ATTEMPTS, MAX_REDIRECTS, Request};
use crate::steering::Event;

const MAX_LINKS: usize = 2_000_000;

impl SiteCrawl {
    /// Takes in the outcome of a request, which is row `step` of the store.
    pub fn record(&mut self, request: &Request, step: i64, outcome: &Outcome) {
        if request.kind == Kind::Sitemap {
            for url in self.sitemaps.record(request, outcome, &self.bounds) {
                let Some((link, is_new)) = self.admit(url, None, 1) else { continue };
                self.graph.links[link].shown.in_sitemap = true;
                if is_new {
                    self.leads.note_sitemap_link(&self.graph, link);
                    self.strategy.observe(&self.graph, &Event::Offer(link));
                }
            }
            return;
        }
        let known = self.graph.find(&request.url);
        let link =
            known.unwrap_or_else(|| self.graph.add(request.url.clone(), None, request.depth));
        (self.graph.links[link].state, self.graph.links[link].attempts) =
            (State::Taken, request.attempt + 1);
        if let Outcome::Unsent(failure) = outcome {
            self.graph.links[link].attempts = request.attempt;
            self.urgent.retain(|(waiting, _)| *waiting != link);
            self.tally.last_problem = Some(format!("{}: {failure}", request.url));
            self.graph.links[link].fault =
                matches!(failure, Failure::Disallowed).then_some(Fault::Disallowed);
            debug!(url = %request.url, reason = failure.reason(), "link skipped");
            return count(&mut self.tally.drops, failure.reason());
        }
        self.tally.requests += 1;
        if self.is_repeat(link, outcome) {
            return;
        }
        self.tally.misses += usize::from(!self.leads.remembers(&request.url));
        let is_outage = matches!(outcome, Outcome::Failed { is_outage: true, .. });
        self.tally.outage = if is_outage { self.tally.outage + 1 } else { 0 };
        if let Some(spread) = &mut self.spread {
            let steps =
                if let Outcome::Page { script_steps, .. } = outcome { *script_steps } else { 0 };
            spread.count(&request.url, 1 + steps, is_outage);
        }
        match outcome {
            Outcome::Page { reading, script_steps, needs_scripts } => {
                self.tally.script_steps += script_steps;
                self.record_page(link, step, reading, *needs_scripts);
            }
            Outcome::Data(found) => {
                match self.graph.links[link].source.get().filter(|_| self.hidden.is_some()) {
                    Some(page) => self.record_data(link, page, found),
                    None => {
                        count(&mut self.tally.failures, "not_html");
                        self.give_up(link, "the response is not HTML", Fault::NoPage);
                    }
                }
            }
            Outcome::Redirect { to, sets_cookie } => self.follow(link, to, *sets_cookie),
            Outcome::Failed { reason, message, is_transient, fault, wall, .. } => {
                self.note_wall(*wall, link);
                count(&mut self.tally.failures, reason);
                if *is_transient && request.attempt + 1 < MAX_ATTEMPTS {
                    debug!(url = %request.url, reason, "will retry");
                    self.urgent.push_back((link, request.attempt + 1));
                } else {
                    self.give_up(link, message, *fault);
                }
            }
            Outcome::Sitemap(_) | Outcome::Unsent(_) => {}
        }
    }

    /// The link for a URL in scope, and whether it is new.
    pub(super) fn admit(
        &mut self,
        url: &Url,
        source: Option<PageId>,
        depth: u32,
    ) -> Option<(LinkId, bool)> {
        if let Some(link) = self.graph.find(url) {
            return Some((link, false));
        }
        if self.refused.contains(&hash(url.as_str())) {
            return None;
        }
        let is_full = self.graph.links.len() >= MAX_LINKS;
        let refusal = match self.bounds.refuses(url) {
            // A start URL's redirect needs only to stay on the site.
            Some("not_included" | "outside_path") if depth == 0 => None,
            None if depth > 0 && is_action(url) => Some("action"),
            refusal => refusal.or(is_full.then_some("frontier_full")),
        };
        let Some(reason) = refusal else {
            if let Some(spread) = &mut self.spread {
                spread.add(url);
            }
            trace!(%url, depth, "link found");
            return Some((self.graph.add(url.clone(), source, depth), true));
        };
        self.refuse(url, reason);
        None
    }

    pub(super) fn refuse(&mut self, url: &Url, reason: &str) {
        if self.refused.len() >= MAX_LINKS || self.refused.insert(hash(url.as_str())) {
            debug!(%url, reason, "link skipped");
            count(&mut self.tally.drops, reason);
        }
    }

    fn follow(&mut self, from: LinkId, to: &Url, sets_cookie: bool) {
        let chain: Vec<LinkId> = self.graph.redirect_chain(from).collect();
        if chain.len() > MAX_REDIRECTS {
            count(&mut self.tally.failures, "too_many_redirects");
            return self.give_up(from, "too many redirects", Fault::Broken);
        }
        if sets_cookie {
            self.cookie_gates.extend(&chain);
        }
        let (source, depth) = (self.graph.links[from].source.get(), self.graph.links[from].depth);
        let Some((target, is_new)) = self.admit(to, source, depth) else {
            return self.give_up(
                from,
                &format!("it redirects out of scope, to {to}; start there instead"),
                Fault::Diverted,
            );
        };
        if is_new {
            let from = &self.graph.links[from];
            let (anchor, is_pager) = (self.graph.text(from).anchor.clone(), from.is_pager);
            self.graph.describe_newest(&anchor, is_pager);
        }
        let link = &mut self.graph.links[target];
        if link.state != State::Taken && !chain.contains(&target) {
            link.redirected_from = MaybeId::new(Some(from));
        } else if link.attempts > 1
            || link.page.get().is_some()
            || !self.cookie_gates.remove(&target)
        {
            // Another address of a known entity is no loss.
            let is_known = link.page.get().is_some_and(|page| self.graph.pages[page].is_entity);
            return self.give_up(
                from,
                "it redirects in a circle",
                if is_known { Fault::NoPage } else { Fault::Diverted },
            );
        }
        self.urgent.push_back((target, link.attempts));
    }

    fn give_up(&mut self, link: LinkId, why: &str, fault: Fault) {
        self.tally.last_problem = Some(format!("{}: {why}", self.graph.link_url(link)));
        let chosen = self.graph.redirect_chain(link).last().unwrap_or(link);
        self.graph.links[chosen].fault = Some(fault);
        self.note_fault(link, fault);
        self.count_result(chosen, None);
        self.strategy.observe(&self.graph, &Event::Failure(chosen));
        // A sell-out must not make a trap of the adverts that are left.
        let was_known = self.leads.remembers(&self.graph.link_url(chosen));
        if let Some(guards) = self.guards.as_mut().filter(|_| !was_known) {
            guards.learn_failure(&self.graph, chosen);
        }
    }
}
