//! One run on one site, with no I/O: it gives requests and is given their outcomes.
//!
//! Giving it the stored outcomes again brings it back to where it was, with all that it had learned.

mod choosing;
mod finishing;
mod learning;
mod losses;
mod pages;
mod trail;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use garimpo_page::Page;
use rustc_hash::FxHashSet;
use url::Url;

use self::losses::Testimony;
use crate::coverage::Notes;
use crate::detector::Verdicts;
use crate::fitted::Fitted;
use crate::goal::Goal;
use crate::graph::{Graph, LinkId};
use crate::guard::Guards;
use crate::hidden::Hidden;
use crate::languages::Languages;
use crate::memory::{Entity, Leads, Recheck, Standing, Time};
use crate::method::{Part, StrategyName};
use crate::plan::{Example, Plan, Run};
use crate::reading::Reading;
use crate::scope::Bounds;
use crate::sitemaps::Sitemaps;
use crate::spread::Spread;
use crate::steering::{Event, Strategy};
use crate::stock::Stock;
use crate::strategy;
use crate::thrift::{Known, Thrift};
use crate::verdict::entity_id;

pub use self::trail::{Template, Trail};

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
    pub graph: Graph,
    strategy: Box<dyn Strategy>,
    guards: Option<Guards>,
    /// A stored request was not among the choices that were made again.
    has_strayed: bool,
    /// Only `adaptive` has these two.
    thrift: Option<Thrift>,
    hidden: Option<Hidden>,
    pub verdicts: Verdicts,
    stock: Stock,
    languages: Languages,
    notes: Notes,
    /// Start URLs, redirects and retries, each with its attempt. They go before the strategy's choice.
    urgent: VecDeque<(LinkId, u32)>,
    /// What earlier visits taught. It goes next.
    leads: Leads,
    /// And after it, what it led to in vain.
    recheck: Recheck,
    testimony: Option<Testimony>,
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
    pub max_pages: Option<usize>,
}

impl SiteCrawl {
    pub fn new(
        run: &Run,
        plan: &Plan,
        bounds: &Bounds,
        goal: &Goal,
        leads: Leads,
        fitted: Arc<Fitted>,
    ) -> Self {
        let mut spread = goal.is_topic().then(Spread::default);
        if let Some(spread) = &mut spread {
            bounds.starts.iter().for_each(|url| spread.add(url));
        }
        let mut graph = Graph::default();
        let starts = bounds
            .starts
            .iter()
            .map(|url| graph.find(url).unwrap_or_else(|| graph.add(url.clone(), None, 0)));
        let is_adaptive = run.strategy == StrategyName::Adaptive;
        let (patience, is_exhaustive) = (fitted.patience, plan.limits.is_exhaustive);
        let mut site = Self {
            urgent: starts.map(|link| (link, 0)).collect(),
            run: run.clone(),
            bounds: bounds.clone(),
            graph,
            strategy: strategy::new(run, &bounds.name, goal),
            guards: run.guards.then(Guards::default),
            has_strayed: false,
            thrift: (is_adaptive && run.guards).then(|| {
                Thrift::new(patience, is_exhaustive, !run.without.contains(&Part::Copies))
            }),
            hidden: is_adaptive.then(Hidden::default),
            verdicts: Verdicts::new(run, goal.model().map(|model| model.page_threshold()), fitted),
            stock: Stock::default(),
            languages: Languages::new(plan.language_on(&bounds.name)),
            notes: Notes::default(),
            leads,
            recheck: Recheck::default(),
            testimony: None,
            held: Vec::new(),
            freed: FxHashSet::default(),
            refused: FxHashSet::default(),
            cookie_gates: FxHashSet::default(),
            spread,
            sitemaps: Sitemaps::default(),
            tally: Tally::default(),
            max_pages: plan.max_pages_on(&bounds.name),
        };
        let own = plan
            .wanted
            .examples
            .iter()
            .filter(|example| example.url.as_ref().is_none_or(|url| bounds.has_host_of(url)));
        own.for_each(|example| site.add_example(example, goal));
        site
    }

    fn add_example(&mut self, Example { url, html }: &Example, goal: &Goal) {
        if let Some(html) = html {
            let Ok(page) = Page::parse(html.as_bytes(), url.as_ref()) else { return };
            let reading = goal.read(&page, None, false);
            self.verdicts.evidence.add_example(
                &reading.skeleton,
                &reading.outline,
                url.as_ref(),
                None,
            );
        } else if let Some(url) = url {
            self.notes.examples.push(url.clone());
            if self.graph.find(url).is_none() {
                let link = self.graph.add(url.clone(), None, 1);
                self.strategy.observe(&self.graph, &Event::Offer(link));
                self.urgent.push_back((link, 0));
            }
        }
    }

    fn known(&self) -> Known<'_> {
        Known {
            graph: &self.graph,
            stock: &self.stock,
            languages: &self.languages,
            entities: self.tally.entities,
        }
    }

    /// The site's name and the entity of the page just recorded, if that is taken for a new one.
    pub fn newest_entity(&self, step: i64, reading: &Reading) -> Option<(&str, Entity)> {
        let page = self.graph.pages.last().filter(|page| page.step == step && page.is_first)?;
        let (link, now) = (&self.graph.links[page.link], Time::now());
        let url = self.graph.url(link).into_owned();
        let entity = Entity {
            id: entity_id(&self.bounds.name, &url),
            url,
            copies: Vec::new(),
            depth: link.depth,
            probability: page.probability,
            gist: reading.gist.clone()?,
            first_seen: now,
            last_seen: now,
            standing: Standing::Listed,
            is_by_label: false,
            visit: 0,
            was_missing: false,
        };
        Some((&self.bounds.name, entity))
    }

    /// The URL of the first page read: the start URL, after its redirects.
    pub fn home(&self) -> Option<Url> {
        (!self.graph.pages.is_empty()).then(|| self.graph.page_url(0).into_owned())
    }
}

fn count(counts: &mut BTreeMap<String, usize>, reason: &str) {
    *counts.entry(reason.to_owned()).or_default() += 1;
}
