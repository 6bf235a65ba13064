//! Learns on each site which links give new entities and which reveal them.
//!
//! A link has traits: its URL pattern, its place in the page, its words. Two models start from what
//! the link promises, and learn a weight for each trait as pages arrive. Links that share pattern
//! and place wait in one pool, and choosing looks only at the head of each pool.

mod beliefs;
mod cues;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Event, Part, Strategy};
use crate::crawl::graph::{Graph, LinkId, PageId, State};
use crate::crawl::knob as k;
use crate::crawl::reading::Sighting;
use crate::crawl::{address, hash, logit, sigmoid};
use crate::model::Model;
use crate::page::Region;
use beliefs::{Beliefs, Trait};
use cues::Cues;

/// Past this many pools, new links are pooled by their promise alone.
const MAX_POOLS: usize = 2_000;
/// Links looked at, at the head of each pool.
const HEAD: usize = 24;
/// Requests that the models are taught again when they are rebuilt.
const MAX_HISTORY: usize = 2_000;

/// A link, as seen in its most promising place.
#[derive(Clone)]
struct Candidate {
    /// From its URL and anchor, each with its prior variance.
    traits: Box<[(Trait, f32)]>,
        folder: u64,
    /// If an entity has one of these, the link is likely another view of it.
    kin: [u64; 3],
    /// Log-odds of an entity, and of an index, from its URL and anchor.
    promise: [f32; 2],
    view: View,
    is_pooled: bool,
}

/// What one place adds to a link.
#[derive(Clone, Copy)]
struct View {
    traits: [(Trait, f32); 3],
    promise: [f32; 2],
    /// The page whose pager it is on.
    follows: Option<PageId>,
}

pub struct Adaptive {
    model: Arc<Model>,
    without: Vec<Part>,
    trait_ids: FxHashMap<u64, Trait>,
    candidates: Vec<Option<Candidate>>,
    /// By the trait that the pool's links share; best promise first.
    pools: std::collections::BTreeMap<Trait, BTreeSet<(i32, LinkId)>>,
    gives: Beliefs,
    reveals: Beliefs,
    /// Each request, with its page.
    history: Vec<(LinkId, Option<PageId>)>,
    /// For each page, the links that it was the first to show, and how much they were worth.
    pages: Vec<(std::ops::Range<LinkId>, f64)>,
    /// The folders that hold entities, with how many.
        entity_folders: FxHashMap<u64, u32>,
    /// Each entity's path and number, with the shape of its URL.
    entity_kin: FxHashMap<u64, Trait>,
    /// The next choices, best last.
    plan: Vec<LinkId>,
    /// Requests in a row that went as expected, and since the models were rebuilt.
    quiet: usize,
    since_rebuilt: usize,
}

impl Adaptive {
    pub fn new(model: Arc<Model>, without: &[Part]) -> Self {
        Self {
            model,
            without: without.to_vec(),
            trait_ids: FxHashMap::default(),
            candidates: Vec::new(),
            pools: Default::default(),
            gives: Beliefs::new(k("mem_g", 0.95)),
            reveals: Beliefs::new(k("mem_r", 0.8)),
            history: Vec::new(),
            pages: Vec::new(),
            entity_folders: FxHashMap::default(),
 entity_kin: FxHashMap::default(),
            plan: Vec::new(),
            quiet: 0,
            since_rebuilt: 0,
        }
    }

    fn weight(&self, part: Part) -> f64 {
        f64::from(!self.without.contains(&part))
    }

    fn trait_id(&mut self, key: impl std::hash::Hash) -> Trait {
        let next = self.trait_ids.len() as Trait;
        *self.trait_ids.entry(hash(key)).or_insert(next)
    }

    fn introduce(&mut self, graph: &Graph, id: LinkId, sighting: Option<(&Sighting, PageId)>) {
        let link = &graph.links[id];
        let cues = Cues::of(link);
        let shape = hash((link.pattern, cues.shape));
        let mut traits = vec![
            (self.trait_id(("shape", shape)), k("v_shape", 2.0) as f32),
            (self.trait_id(("pattern", link.pattern)), k("v_pattern", 1.5) as f32),
            (self.trait_id("site"), k("v_site", 0.2) as f32),
        ];
        let variance = k("v_words", 1.5) as f32 / cues.words.len().max(2) as f32;
        traits.extend(cues.words.iter().map(|word| (self.trait_id(word), variance)));
        let by_model = logit(self.model.link_probability(&link.url, &link.anchor)).clamp(-3.0, 3.0);
        let words = cues.index_words * self.weight(Part::IndexWords);
        let specific = f64::from(cues.is_specific);
        let promise = [
            k("e0", -2.5)
                + k("e_model", 0.5) * by_model * self.weight(Part::LinkModel)
                + k("e_spec", 0.5) * specific
                + k("e_dull", 0.5) * words.min(0.0),
            k("h0", -2.5) + k("h_words", 0.7) * words
                - k("h_spec", 0.5) * specific
                - k("h_depth", 0.1) * f64::from(link.depth.min(5)),
        ];
        let view = self.view(graph, id, traits[0].0, sighting);
        self.candidates.resize(self.candidates.len().max(id + 1), None);
        let folder = cues.folders[cues.folders.len() - 1];
        let kin = [folder, cues.folders[cues.folders.len().saturating_sub(2)], cues.id.unwrap_or(0)];
        let promise = promise.map(|odds| odds as f32);
        self.candidates[id] =
            Some(Candidate { traits: traits.into(), folder, kin, promise, view, is_pooled: false });
    }

    fn view(
        &mut self,
        graph: &Graph,
        id: LinkId,
        shape: Trait,
        sighting: Option<(&Sighting, PageId)>,
    ) -> View {
        let mut promise = [0.0; 2];
        let (mut place, mut look, mut follows) = (0, 0, None);
        if let Some((sighting, page)) = sighting {
            place = sighting.place;
            look = hash((sighting.region as u8, sighting.is_preview, sighting.near_price));
            let shown = k("e_prev", 1.0) * f64::from(sighting.is_preview)
                + k("e_price", 1.5) * f64::from(sighting.near_price)
                + k("e_both", 0.5) * f64::from(sighting.near_price && sighting.is_preview)
                + match sighting.region {
                    Region::Card => k("e_card", 0.5),
                    Region::Main => 0.0,
                    Region::Frame => k("e_frame", -1.0),
                };
            promise[0] = shown * self.weight(Part::Previews);
 promise[1] = k("h_frame", 0.0) * f64::from(sighting.region == Region::Frame) + k("h_ent", 0.0) * f64::from(graph.pages[page].is_entity && sighting.region == Region::Main);
            if sighting.is_pager && self.weight(Part::Pagers) > 0.0 {
                let number =
                    address::page_number(&graph.links[id].url).or(sighting.anchor.parse().ok());
                // The first page of a pager is the page that it was found on.
                let is_first = number.is_some_and(|number| number <= 1);
                promise = [
                    -3.0,
                    if is_first { -3.0 } else { -0.02 * f64::from(number.unwrap_or(2)).ln() },
                ];
                follows = Some(page).filter(|_| !is_first);
                look = 1;
            }
        }
        let pool = if self.pools.len() < MAX_POOLS { hash((shape, place, look)) } else { look };
        let traits = [
            (self.trait_id(("pool", pool)), k("v_pool", 1.0) as f32),
            (self.trait_id(("place", place)), k("v_place", 1.0) as f32),
            (self.trait_id(("look", look)), k("v_look", 0.5) as f32),
        ];
        View { traits, promise: promise.map(|odds| odds as f32), follows }
    }

    /// Keeps whichever of a link's places promises most.
    fn sight(&mut self, graph: &Graph, id: LinkId, sighting: &Sighting, page: PageId) {
        let Some(known) = self.candidates.get(id).and_then(Option::as_ref) else {
            return self.introduce(graph, id, Some((sighting, page)));
        };
        if !known.is_pooled || sighting.region == Region::Frame && !sighting.is_pager {
            return;
        }
        let view = self.view(graph, id, known.traits[0].0, Some((sighting, page)));
        let Some(known) = &self.candidates[id] else { return };
        let is_later_page = view.follows.is_some() && known.view.follows.is_some();
        if is_later_page || self.worth(known, &view) > self.worth(known, &known.view) {
            self.set_pooled(id, false);
            if let Some(known) = &mut self.candidates[id] {
                known.view = view;
            }
            self.set_pooled(id, true);
        }
    }

    fn set_pooled(&mut self, id: LinkId, is_pooled: bool) {
        let Some(Some(link)) = self.candidates.get_mut(id) else { return };
        link.is_pooled = is_pooled;
        let promise = |at: usize| sigmoid(f64::from(link.promise[at] + link.view.promise[at]));
        let entry = ((-1e6 * (promise(0) + promise(1))) as i32, id);
        let pool = self.pools.entry(link.view.traits[0].0).or_default();
        if is_pooled {
            pool.insert(entry);
        } else if pool.remove(&entry) | pool.is_empty() && pool.is_empty() {
            self.pools.remove(&link.view.traits[0].0);
        }
    }

    /// Log-odds of an entity and of an index, before what the traits have earned.
    fn priors(&self, link: &Candidate, view: &View) -> [f64; 2] {
        let [mut gives, mut reveals] = [0, 1].map(|at| f64::from(link.promise[at] + view.promise[at]));
        if link.kin.iter().any(|key| self.entity_kin.get(key).is_some_and(|shape| *shape != link.traits[0].0)) {
            gives -= k("e_kin", 3.0);
        }
        if let Some(page) = view.follows {
            let shown = self.pages.get(page).map_or(0.0, |(_, worth)| *worth);
            reveals =
                k("p_mix", 0.2) * reveals + logit(shown.max(k("p_floor", 0.1))) + k("p0", 0.5);
        } else if link.folder != 0 && self.entity_folders.contains_key(&link.folder) {
            reveals += k("h_folder", 2.0);
        }
        [gives, reveals]
    }

    fn chances(&self, link: &Candidate, view: &View) -> [f64; 2] {
        let [gives, reveals] = self.priors(link, view);
        let traits = || link.traits.iter().chain(&view.traits).copied();
        [
            sigmoid(gives + self.gives.shift(traits())),
            sigmoid(reveals + self.reveals.shift(traits())),
        ]
    }

    /// An entity in sight is worth more than any index, which only shows where more are.
    fn worth(&self, link: &Candidate, view: &View) -> f64 {
        let [gives, reveals] = self.chances(link, view);
        let traits = || link.traits.iter().chain(&view.traits).copied();
        let reveals = sigmoid(logit(reveals) + k("ucb", 0.0) * self.reveals.doubt(traits()).sqrt() + k("h_lift", 0.0));
        let size = self.pools.get(&view.traits[0].0).map_or(1, BTreeSet::len).min(50) as f64;
 let untried = self.gives.doubt(view.traits[..1].iter().copied()) / k("v_pool", 1.0);
 let gives = sigmoid(logit(gives) + k("e_many", 0.0) * size.ln() * untried * untried);
 let reveals = sigmoid(logit(reveals) + k("h_many", 0.0) * size.ln() * untried * untried);
        gives + (1.0 - gives * k("w_mix", 0.7))
                * k("w_hub", 0.7)
                * reveals
                * self.weight(Part::Reveals)
    }

    /// How much a page revealed, from 0 to 1, by what is now known of the links that it was first to show.
    fn revealed(&self, graph: &Graph, page: PageId) -> f64 {
        let (mut entities, mut index) = (0.0, 0.0);
        for id in self.pages[page].0.clone() {
            let Some(Some(link)) = self.candidates.get(id) else { continue };
            match graph.links[id].page {
                Some(found) => entities += gain(graph, found).powi(2),
                None if graph.links[id].state == State::Waiting => {
                    let [gives, reveals] = self.chances(link, &link.view);
                    entities += gives.powi(2);
                    if link.view.follows.is_none() {
                        index += reveals.powi(2);
                    }
                }
                None => {}
            }
        }
        let entities = entities + k("r_links", 0.0) * (self.pages[page].0.len() as f64).min(50.0) + k("r_second", 0.5) * f64::min(index, 3.0);
        entities / (entities + k("r_half", 2.0))
    }

    fn learn_gift(&mut self, graph: &Graph, (id, page): (LinkId, Option<PageId>)) {
        let Some(Some(link)) = self.candidates.get(id) else { return };
        let traits = link.traits.iter().chain(&link.view.traits).copied();
        self.gives.learn(
            self.priors(link, &link.view)[0],
            traits,
            page.map_or(0.0, |page| gain(graph, page)),
        );
    }

    fn learn_reveal(&mut self, graph: &Graph, (id, page): (LinkId, Option<PageId>)) {
        let revealed = page.map_or(0.0, |page| self.revealed(graph, page));
        if let Some(page) = page {
            self.pages[page].1 = revealed;
        }
        let Some(Some(link)) = self.candidates.get(id).filter(|_| graph.links[id].depth > 0) else {
            return;
        };
        // That an advert shows no others says nothing about the indexes that look like it.
        if page.is_some_and(|page| graph.is_new_entity(page)) && k("skip_ent", 1.0) > 0.0 {
            return;
        }
        let traits = link.traits.iter().chain(&link.view.traits).copied();
        let traits = traits.map(|(name, variance)| (name, variance * k("v_r", 1.0) as f32));
 self.reveals.learn(self.priors(link, &link.view)[1], traits, revealed);
    }

    fn learn(&mut self, graph: &Graph, chosen: LinkId, page: Option<PageId>) {
        self.set_pooled(chosen, false);
        let expected = self
            .candidates
            .get(chosen)
            .and_then(Option::as_ref)
            .map_or(0.0, |link| self.chances(link, &link.view)[0]);
        self.history.push((chosen, page));
        if let Some(page) = page.filter(|&page| graph.is_new_entity(page)) {
            let Cues { folders, id, .. } = Cues::of(graph.link_of(page));
            if let Some(Some(link)) = self.candidates.get(chosen) {
                let kin = [folders[folders.len() - 1], id.unwrap_or(0)].into_iter().filter(|key| *key != 0);
                kin.for_each(|key| { self.entity_kin.entry(key).or_insert(link.traits[0].0); });
            }
            folders[..folders.len() - 1]
                .iter()
                .for_each(|folder| *self.entity_folders.entry(*folder).or_default() += 1);
        }
        self.since_rebuilt += 1;
        if self.weight(Part::Learning) == 0.0 {
            if let Some(page) = page {
                self.pages[page].1 = self.revealed(graph, page);
            }
        } else if self.since_rebuilt * 16 > self.history.len() {
            self.rebuild(graph);
        } else {
            self.learn_gift(graph, (chosen, page));
            self.learn_reveal(graph, (chosen, page));
        }
        let is_news = page.is_some_and(|page| self.pages[page].1 > 0.2)
            || (page.map_or(0.0, |page| gain(graph, page)) - expected).abs() > 0.3;
        self.quiet = if is_news { 0 } else { self.quiet + 1 };
        if is_news {
            self.plan.clear();
        }
    }

    /// Learns again from the start: verdicts change, and so does the worth of what a page revealed.
    fn rebuild(&mut self, graph: &Graph) {
        let recent = self.history.len().saturating_sub(MAX_HISTORY)..self.history.len();
        self.since_rebuilt = 0;
        self.gives.forget();
        recent.clone().for_each(|at| self.learn_gift(graph, self.history[at]));
        self.reveals.forget();
        recent.for_each(|at| self.learn_reveal(graph, self.history[at]));
    }

    /// Plans further ahead the longer things have gone as expected, which keeps choosing cheap.
    fn replan(&mut self) {
        let heads = self.pools.values().flat_map(|pool| pool.iter().take(HEAD));
        let mut scored: Vec<_> = heads
            .filter_map(|&(_, id)| {
                self.candidates[id].as_ref().map(|link| (self.worth(link, &link.view), id))
            })
            .collect();
        let ahead = (1 + self.quiet / 8).min(HEAD).min(scored.len());
        let best_first =
            |a: &(f64, LinkId), b: &(f64, LinkId)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if ahead < scored.len() {
            scored.select_nth_unstable_by(ahead, best_first);
        }
        scored.truncate(ahead);
        scored.sort_by(best_first);
        if k("trace", 0.0) > 0.0
            && let Some(Some(c)) = scored.first().map(|s| &self.candidates[s.1])
        {
            eprint!("{:.2?} {:.1?} ", self.chances(c, &c.view), self.priors(c, &c.view));
        }
        self.plan = scored.into_iter().rev().map(|(_, id)| id).collect();
    }
}

/// What a page earns its link, from 0 to 1. A copy earns nothing.
fn gain(graph: &Graph, page: PageId) -> f64 {
    let visited = &graph.pages[page];
    if visited.original == page {
        sigmoid(k("g_scale", 1.5) * logit(visited.probability) + k("g_shift", 0.5))
    } else {
        0.0
    }
}

impl Strategy for Adaptive {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        match *event {
            Event::Page { chosen, page, links } => {
                let is_new = |id: &LinkId| graph.links[*id].source == Some(page);
                let first_new =
                    links.iter().map(|(id, _)| *id).find(is_new).unwrap_or(graph.links.len());
                self.pages.push((first_new..graph.links.len(), 0.0));
                for &(id, sighting) in
                    links.iter().filter(|(id, _)| graph.links[*id].state == State::Waiting)
                {
                    self.sight(graph, id, sighting, page);
                }
                self.learn(graph, chosen, Some(page));
            }
            Event::Failure(chosen) => self.learn(graph, chosen, None),
            Event::Offer(id) => {
                if self.candidates.get(id).is_none_or(Option::is_none) {
                    self.introduce(graph, id, None);
                }
                self.set_pooled(id, true);
            }
            Event::Revision
                if self.weight(Part::Learning) > 0.0 && self.history.len() < MAX_HISTORY =>
            {
                self.rebuild(graph);
                self.plan.clear();
            }
            Event::Revision => {}
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        if self.plan.is_empty() {
            self.replan();
        }
        let link = self.plan.pop()?;
        self.set_pooled(link, false);
        Some(link)
    }
}
