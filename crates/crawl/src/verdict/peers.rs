//! The second judgement of a page: by what the first made of the pages that are like it.
//!
//! The site's likely entities show what its entity pages are built of, what they call themselves,
//! what their URLs look like and where lists link to them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use crate::fitted::{Signal, flag};
use crate::graph::{Graph, PageId};
use crate::odds::sigmoid;

/// Of some pages: how many they are, and how many of them are expected to be entities.
#[derive(Debug, Clone, Copy, Default)]
struct Count {
    pages: f64,
    entities: f64,
}

impl Count {
    fn add(&mut self, other: Self) {
        self.pages += other.pages;
        self.entities += other.entities;
    }

    /// From -1 to 1, and near 0 while they are few. A page does not vote for itself.
    fn vote(self, own: Self) -> f64 {
        let (pages, entities) = (self.pages - own.pages, self.entities - own.entities);
        (2.0 * entities - pages) / (pages + 2.0)
    }
}

/// The parts that entity pages have more often than other pages do.
#[derive(Default)]
struct Hallmarks {
    weights: FxHashMap<u32, f64>,
    /// What the average entity page has of them.
    usual: f64,
}

impl Hallmarks {
    fn of<'a>(holders: impl Iterator<Item = (&'a [u32], Count)>, all: Count) -> Self {
        let counts =
            counts(holders.flat_map(|(parts, count)| parts.iter().map(move |part| (*part, count))));
        let mut hallmarks = Self::default();
        for (part, Count { pages, entities }) in counts {
            let inside = entities / all.entities.max(1e-9);
            let outside = (pages - entities) / (all.pages - all.entities + 1.0);
            let weight = (inside - outside).max(0.0).powi(2);
            if weight > 0.01 {
                hallmarks.weights.insert(part, weight);
                hallmarks.usual += weight * inside;
            }
        }
        hallmarks
    }

    /// From -1 to 1, and near 0 if entity pages have few hallmarks.
    fn likeness(&self, parts: &[u32]) -> f64 {
        let held: f64 = parts.iter().filter_map(|part| self.weights.get(part)).sum();
        (2.0 * held.min(self.usual) - self.usual) / (self.usual + 0.5)
    }
}

#[derive(Default)]
pub struct Peers {
    beliefs: Vec<f64>,
    /// From 0 to 1: how sure it is that the site has entities at all.
    confidence: f64,
    by_layout: FxHashMap<usize, Count>,
    by_family: FxHashMap<u64, Count>,
    by_place: FxHashMap<u64, Count>,
    by_spot: FxHashMap<(u64, u64), Count>,
    /// The URL pattern with most entities, and its share of them.
    main_family: (u64, f64),
    parts: Hallmarks,
    by_build: FxHashMap<usize, f64>,
    badges: Hallmarks,
    /// By template: how far its pages list entities, as a sum.
    listing: FxHashMap<usize, Count>,
}

impl Peers {
    /// `odds` has the first judgement of each page.
    pub fn of(graph: &Graph, evidence: &Evidence, odds: impl Iterator<Item = f64>) -> Self {
        let (layouts, beliefs) = (&evidence.layouts, Vec::from_iter(odds.map(sigmoid)));
        let pages = || beliefs.iter().map(|&entities| Count { pages: 1.0, entities }).enumerate();
        // Many doubtful pages must not outweigh a few sure ones.
        let sure = || {
            pages().map(|(page, count)| (page, Count { entities: count.entities.powi(3), ..count }))
        };
        let mut all = Count::default();
        sure().for_each(|(_, count)| all.add(count));
        let builds = counts(sure().map(|(page, count)| (layouts.build(page), count)));
        let parts =
            Hallmarks::of(builds.iter().map(|(build, count)| (layouts.parts(*build), *count)), all);
        let distinct = sure().filter(|(page, _)| graph.pages[*page].original == *page);
        let families = counts(distinct.map(|(page, count)| (graph.link_of(page).family, count)));
        let whole = families.values().map(|count| count.entities).sum::<f64>() + 1.0;
        let shares = families.iter().map(|(family, count)| (*family, count.entities / whole));
        let mut peers = Self {
            main_family: shares
                .max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
                .unwrap_or_default(),
            by_spot: counts(pages().map(|(page, count)| {
                ((graph.link_of(page).family, graph.chosen(page).shown.place), count)
            })),
            confidence: all.entities / (all.entities + 2.0),
            by_layout: counts(pages().map(|(page, count)| (layouts.of(page), count))),
            by_family: counts(pages().map(|(page, count)| (graph.link_of(page).family, count))),
            by_place: counts(pages().map(|(page, count)| (graph.chosen(page).shown.place, count))),
            by_build: builds
                .keys()
                .map(|&build| (build, parts.likeness(layouts.parts(build))))
                .collect(),
            parts,
            badges: Hallmarks::of(
                sure().map(|(page, count)| (&*evidence.pages[page].badges, count)),
                all,
            ),
            listing: FxHashMap::default(),
            beliefs,
        };
        let listing =
            |page| Count { pages: 1.0, entities: peers.lists_entities(graph, evidence, page) };
        peers.listing =
            counts((0..graph.pages.len()).map(|page| (layouts.of(page), listing(page))));
        peers
    }

    /// How far a page's list leads to entities of another template than its own.
    fn lists_entities(&self, graph: &Graph, evidence: &Evidence, page: PageId) -> f64 {
        let (items, layout) = (&graph.pages[page].items, evidence.layouts.of(page));
        let beliefs = items.iter().filter_map(|&item| {
            let target = graph.links[item as usize].page.get()?;
            let belief = self.beliefs.get(target)?;
            Some(if evidence.layouts.of(target) == layout { 0.0 } else { *belief })
        });
        let (count, sum) =
            beliefs.fold((0.0, 0.0), |(count, sum), belief| (count + 1.0, sum + belief));
        sum / (count + 0.2)
    }

    pub fn signals(
        &self,
        graph: &Graph,
        evidence: &Evidence,
        page: PageId,
        odds: f64,
    ) -> Vec<Signal> {
        let own = self
            .beliefs
            .get(page)
            .map_or(Count::default(), |&entities| Count { pages: 1.0, entities });
        let vote = |count: Option<&Count>| count.map_or(0.0, |count| count.vote(own));
        let (layouts, link, shown) =
            (&evidence.layouts, graph.link_of(page), graph.chosen(page).shown);
        let (layout, build) = (layouts.of(page), layouts.build(page));
        let built_alike = self
            .by_build
            .get(&build)
            .copied()
            .unwrap_or_else(|| self.parts.likeness(layouts.parts(build)));
        // Every site has pages of all kinds at its root.
        let by_family = if graph.patterns[link.pattern] == "/*" {
            0.0
        } else {
            vote(self.by_family.get(&link.family))
        };
        let by_place =
            if shown.prominence > 1 { vote(self.by_place.get(&shown.place)) } else { 0.0 };
        vec![
            ("bias", 1.0, 0.0),
            ("first judgement", odds.clamp(-8.0, 8.0), 0.6),
            ("built like the entities", built_alike * self.confidence, 1.5),
            (
                "calls itself as the entities do",
                self.badges.likeness(&evidence.pages[page].badges) * self.confidence,
                1.0,
            ),
            ("its template's vote", vote(self.by_layout.get(&layout)), 0.5),
            ("its URL pattern's vote", by_family, 1.0),
            ("the vote of links beside its own", by_place, 1.0),
            (
                "the vote of such URLs there",
                if shown.as_preview {
                    vote(self.by_spot.get(&(link.family, shown.place)))
                } else {
                    0.0
                },
                1.0,
            ),
            (
                "outside the entities' one URL pattern",
                flag(link.family != self.main_family.0 && graph.pages[page].original == page)
                    * self.main_family.1.powi(4),
                -2.0,
            ),
            (
                "template: lists entities",
                self.listing.get(&layout).map_or(0.0, |sum| sum.entities / sum.pages),
                -1.5,
            ),
        ]
    }
}

fn counts<K: Hash + Eq>(items: impl Iterator<Item = (K, Count)>) -> FxHashMap<K, Count> {
    let mut counts = FxHashMap::<K, Count>::default();
    items.for_each(|(key, count)| counts.entry(key).or_default().add(count));
    counts
}
