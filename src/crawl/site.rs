//! One run on one site, with no I/O: it gives requests and is given their outcomes.
//!
//! Giving it the stored outcomes again brings it back to where it was, with all that it had learned.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use url::Url;

use super::graph::{Graph, LinkId, PageId, State};
use super::guard::Guards;
use super::history::{Lead, Leads};
use super::outcome::{Kind, Outcome, Request};
use super::reading::Reading;
use super::scope::Bounds;
use super::sitemaps::Sitemaps;
use super::spread::{Spread, Turn};
use super::store::Verdict;
use super::strategy::{self, Event, Strategy};
use super::verdict::{Verdicts, entity_id};
use super::{Goal, Run, SiteSummary, Stop, coverage, hash};

pub const MAX_ATTEMPTS: u32 = 4;
pub const MAX_REDIRECTS: usize = 10;
const MAX_LINKS: usize = 2_000_000;
/// Choices that left no step, as those in flight or disallowed, to pass in search of one that did.
const MAX_DETOUR: usize = 32;
/// How many better links on busy sites a topic crawl passes over, to keep other sites at work.
const LOOKAHEAD: usize = 32;

/// What has happened so far, for the limits and the summary.
#[derive(Debug, Default)]
pub struct Tally {
    pub requests: usize,
    pub script_steps: usize,
    pub entities: usize,
    /// Requests since the last new entity.
    pub misses: usize,
    /// Requests in a row that the server did not answer.
    pub outage: usize,
    needing_scripts: usize,
    last_problem: Option<String>,
    drops: BTreeMap<String, usize>,
    failures: BTreeMap<String, usize>,
}

impl Tally {
    /// What counts against the cap on pages.
    pub fn used(&self) -> usize {
        self.requests + self.script_steps
    }
}

pub struct SiteCrawl {
    run: Run,
    bounds: Bounds,
    graph: Graph,
    strategy: Box<dyn Strategy>,
    guards: Option<Guards>,
    verdicts: Verdicts,
    /// Start URLs, redirects and retries, each with its attempt. They go before the strategy's choice.
    urgent: VecDeque<(LinkId, u32)>,
    /// What earlier visits taught. It goes next.
    leads: Leads,
    held: Vec<LinkId>,
    /// Held links that were freed, and are held again only on proof.
    freed: FxHashSet<LinkId>,
    refused: FxHashSet<u64>,
    /// Links whose redirect may be tried again, because a cookie has been set since.
    cookie_gates: FxHashSet<LinkId>,
    /// Only in a topic crawl, whose "site" is all the web.
    pub spread: Option<Spread>,
    pub sitemaps: Sitemaps,
    pub tally: Tally,
}

impl SiteCrawl {
    pub fn new(run: &Run, bounds: &Bounds, goal: &Goal, leads: Leads) -> Self {
        let mut spread = goal.is_topic().then(Spread::default);
        if let Some(spread) = &mut spread {
            bounds.starts.iter().for_each(|url| spread.add(url));
        }
        let mut graph = Graph::default();
        let starts = bounds
            .starts
            .iter()
            .map(|url| graph.find(url).unwrap_or_else(|| graph.add(url.clone(), None, 0)));
        Self {
            urgent: starts.map(|link| (link, 0)).collect(),
            run: run.clone(),
            bounds: bounds.clone(),
            graph,
            strategy: strategy::new(run, &bounds.name, goal),
            guards: run.guards.then(Guards::default),
            verdicts: Verdicts::new(run, goal.model().map(|model| model.page_threshold())),
            leads,
            held: Vec::new(),
            freed: FxHashSet::default(),
            refused: FxHashSet::default(),
            cookie_gates: FxHashSet::default(),
            spread,
            sitemaps: Sitemaps::default(),
            tally: Tally::default(),
        }
    }

    /// The URL of the first page read: the start URL, after its redirects.
    pub fn home(&self) -> Option<&Url> {
        (!self.graph.pages.is_empty()).then(|| &self.graph.link_of(0).url)
    }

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
            let link = match self.leads.next()? {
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

    /// Takes in the outcome of a request, which is row `step` of the store.
    pub fn record(&mut self, request: &Request, step: i64, outcome: &Outcome) {
        if request.kind == Kind::Sitemap {
            for url in self.sitemaps.record(request, outcome, &self.bounds) {
                if let Some((link, true)) = self.admit(url, None, 1) {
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
            return count(&mut self.tally.drops, failure.reason());
        }
        self.tally.requests += 1;
        if self.graph.links[link].page.is_some() {
            // A control: its answer tells only whether the site is still up.
            return;
        }
        self.tally.misses += usize::from(!self.leads.remembers(&request.url));
        if request.attempt == 0 {
            self.leads.note_request(&request.url);
        }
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
                self.tally.needing_scripts += usize::from(*needs_scripts);
                self.record_page(link, step, reading);
            }
            Outcome::Redirect { to, sets_cookie } => self.follow(link, to, *sets_cookie),
            Outcome::Failed { reason, message, is_transient, .. } => {
                count(&mut self.tally.failures, reason);
                if *is_transient && request.attempt + 1 < MAX_ATTEMPTS {
                    self.urgent.push_back((link, request.attempt + 1));
                } else {
                    self.give_up(link, message);
                }
            }
            Outcome::Sitemap(_) | Outcome::Unsent(_) => {}
        }
    }

    fn record_page(&mut self, link: LinkId, step: i64, reading: &Reading) {
        let (page, revised) = self.verdicts.add(&mut self.graph, link, step, reading);
        if self.graph.is_new_entity(page) {
            (self.tally.entities, self.tally.misses) = (self.tally.entities + 1, 0);
            self.leads.note_entity(link);
        }
        if revised {
            self.tally.entities = (0..=page).filter(|&page| self.graph.is_new_entity(page)).count();
        }
        let (depth, first_new) = (self.graph.links[link].depth + 1, self.graph.links.len());
        let mut links = Vec::with_capacity(reading.sightings.len());
        for sighting in &reading.sightings {
            let Some((target, is_new)) = self.admit(&sighting.url, Some(page), depth) else {
                continue;
            };
            if is_new {
                self.graph.links[target].anchor = sighting.anchor.as_str().into();
                self.graph.links[target].is_pager = sighting.is_pager;
            }
            links.push((target, sighting));
        }
        self.verdicts.note_links(link, &links);
        self.leads.note_links(&self.graph, &links);
        if let Some(guards) = &mut self.guards {
            guards.learn(&self.graph, page, &reading.wording, &links);
        }
        let chosen = self.graph.redirect_chain(link).last().unwrap_or(link);
        self.strategy.observe(&self.graph, &Event::Page { chosen, page, reading, links: &links });
        for new in first_new..self.graph.links.len() {
            self.strategy.observe(&self.graph, &Event::Offer(new));
        }
        if revised {
            self.strategy.observe(&self.graph, &Event::Revision);
        }
    }

    /// The link for a URL in scope, and whether it is new.
    fn admit(&mut self, url: &Url, source: Option<PageId>, depth: u32) -> Option<(LinkId, bool)> {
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
            refusal => refusal.or(is_full.then_some("frontier_full")),
        };
        let Some(reason) = refusal else {
            if let Some(spread) = &mut self.spread {
                spread.add(url);
            }
            return Some((self.graph.add(url.clone(), source, depth), true));
        };
        if self.refused.len() < MAX_LINKS {
            self.refused.insert(hash(url.as_str()));
        }
        count(&mut self.tally.drops, reason);
        None
    }

    fn follow(&mut self, from: LinkId, to: &Url, sets_cookie: bool) {
        let chain: Vec<LinkId> = self.graph.redirect_chain(from).collect();
        if chain.len() > MAX_REDIRECTS {
            count(&mut self.tally.failures, "too_many_redirects");
            return self.give_up(from, "too many redirects");
        }
        if sets_cookie {
            self.cookie_gates.extend(&chain);
        }
        let (source, depth) = (self.graph.links[from].source, self.graph.links[from].depth);
        let Some((target, is_new)) = self.admit(to, source, depth) else {
            return self.give_up(
                from,
                &format!("it redirects out of scope, to {to}; start there instead"),
            );
        };
        let (anchor, is_pager) =
            (self.graph.links[from].anchor.clone(), self.graph.links[from].is_pager);
        let link = &mut self.graph.links[target];
        if is_new {
            (link.anchor, link.is_pager) = (anchor, is_pager);
        }
        if link.state != State::Taken && !chain.contains(&target) {
            link.redirected_from = Some(from);
        } else if link.attempts > 1 || link.page.is_some() || !self.cookie_gates.remove(&target) {
            return self.give_up(from, "it redirects in a circle");
        }
        self.urgent.push_back((target, link.attempts));
    }

    fn give_up(&mut self, link: LinkId, why: &str) {
        self.tally.last_problem = Some(format!("{}: {why}", self.graph.links[link].url));
        let chosen = self.graph.redirect_chain(link).last().unwrap_or(link);
        self.strategy.observe(&self.graph, &Event::Failure(chosen));
        if let Some(guards) = &mut self.guards {
            guards.learn_failure(&self.graph, chosen);
        }
    }

    /// The summary, and the final verdict on each page that shows an entity.
    pub fn finish(mut self, stop: Stop) -> (SiteSummary, Vec<Verdict>) {
        let groups = self.verdicts.entities(&mut self.graph);
        let (graph, mut tally) = (&self.graph, self.tally);
        let mut verdicts = Vec::new();
        for group in &groups {
            let entity = entity_id(&self.bounds.name, &graph.link_of(group[0]).url);
            verdicts.extend(group.iter().map(|&page| Verdict {
                step: graph.pages[page].step,
                entity: entity.clone(),
                probability: graph.pages[page].probability,
                is_main: page == group[0],
            }));
        }
        for link in &graph.links {
            if let State::Held(reason) = link.state {
                count(&mut tally.drops, reason);
            }
        }
        let entities: Vec<PageId> = groups.iter().map(|group| group[0]).collect();
        let coverage = coverage::of(graph, &entities);
        let is_dead = graph.pages.is_empty() && tally.last_problem.is_some();
        let stopped = match stop {
            Stop::Exhausted | Stop::ServerDown | Stop::MaxPages if is_dead => Stop::Unreachable,
            stop => stop,
        };
        let summary = SiteSummary {
            site: self.bounds.name,
            run: self.run.name,
            strategy: self.run.strategy,
            requests: tally.requests,
            entities: entities.len(),
            harvest_ratio: entities.len() as f64 / tally.requests.max(1) as f64,
            stopped,
            problem: tally
                .last_problem
                .filter(|_| matches!(stopped, Stop::Unreachable | Stop::ServerDown)),
            pages: graph.pages.len(),
            copies: verdicts.len() - entities.len(),
            sitemap_requests: self.sitemaps.requests,
            script_steps: tally.script_steps,
            pages_needing_scripts: tally.needing_scripts,
            render_problem: None,
            drops: tally.drops,
            failures: tally.failures,
            unvisited: coverage.unvisited,
            estimated_missing: coverage.estimated_missing,
            patterns: coverage.patterns,
        };
        (summary, verdicts)
    }
}

fn count(counts: &mut BTreeMap<String, usize>, reason: &str) {
    *counts.entry(reason.to_owned()).or_default() += 1;
}
