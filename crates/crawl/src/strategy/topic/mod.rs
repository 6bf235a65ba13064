//! Best first, by a link's own words, the words around it, and all the pages that link to it.
//!
//! A page changes only the scores of its own links. Everything is judged again each time the
//! pages have grown by a sixteenth, so the work for a page does not grow with the frontier.

mod candidate;
mod meaning;
mod relevance;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use garimpo_base::hash::hash;
use garimpo_page::text::Term;
use garimpo_page::{Region, site_of};
use garimpo_topic::{LinkWords, Profile, Reading};
use rustc_hash::FxHashMap;
use url::Url;

use self::candidate::Candidate;
use self::relevance::Relevance;
use crate::graph::{Graph, LinkId, PageId, State};
use crate::sighting::Sighting;
use crate::steering::{Event, Strategy};
use crate::{Part, address};

/// How many links at the front `next` may find to have lost their place.
const MAX_RECHECKS: usize = 64;
/// The weight of what a link's kind of page has yielded, and the pages at which it counts for half.
const YIELD: f32 = 0.5;
const YIELD_DOUBT: f32 = 4.0;

#[derive(Default)]
struct Slot {
    candidate: Candidate,
    /// Its rank while it is in the frontier. Other entries for it in the heap are stale.
    rank: Option<i64>,
}

pub struct Topic {
    profile: Arc<Profile>,
    without: Vec<Part>,
    relevance: Relevance,
    /// By link.
    slots: Vec<Slot>,
    /// By page: its number of links, and those still waiting, with whether each is in the frame.
    targets: Vec<(usize, Vec<(u32, bool)>)>,
    /// Each request's kind of page, and the new page that it gave.
    outcomes: Vec<(u64, Option<PageId>)>,
    /// By kind of page: the sum of relevance, and the requests.
    yields: FxHashMap<u64, (f32, f32)>,
    frontier: BinaryHeap<(i64, Reverse<LinkId>)>,
    revise_at: usize,
}

impl Topic {
    pub fn new(profile: Arc<Profile>, without: &[Part]) -> Self {
        Self {
            relevance: Relevance::new(profile.clone(), without),
            profile,
            without: without.to_vec(),
            slots: Vec::new(),
            targets: Vec::new(),
            outcomes: Vec::new(),
            yields: FxHashMap::default(),
            frontier: BinaryHeap::new(),
            revise_at: 0,
        }
    }

    fn meet_new_links(&mut self, graph: &Graph) {
        for link in &graph.links[self.slots.len()..] {
            let (mut slot, url) = (Slot::default(), graph.url(link));
            slot.candidate.name = self.name_in(&url);
            slot.candidate.is_named = ends_in_a_name(&url);
            slot.candidate.kind = hash((site_of(&url), link.pattern));
            self.slots.push(slot);
        }
    }

    /// The last part of the path that has words, with the values of the query.
    fn name_in(&self, url: &Url) -> Box<[Term]> {
        let segments = address::segments(url);
        let last = segments.iter().rev().map(|segment| address::without_ending(segment));
        let mut name =
            last.take(2).find(|s| s.contains(char::is_alphabetic)).unwrap_or("").to_owned();
        url.query_pairs().for_each(|(_, value)| name.extend([" ", &value]));
        self.profile.name_terms(&name)
    }

    fn read(
        &mut self,
        graph: &Graph,
        chosen: LinkId,
        reading: &Reading,
        links: &[(LinkId, &Sighting)],
    ) {
        self.relevance.add(reading, self.slots[chosen].candidate.embeddings().next().cloned());
        let mut targets = Vec::new();
        for (link, sighting) in links.iter().filter(|(link, _)| is_open(graph, *link)) {
            let places = sighting.positions.iter().rev().map(|&at| &reading.links[at]);
            let richest =
                |words: &&LinkWords| (!words.context.is_empty(), !words.anchor.is_empty());
            let candidate = &mut self.slots[*link].candidate;
            let words = places.max_by_key(richest);
            let first = words
                .and_then(|own| own.embedding.as_ref())
                .filter(|_| candidate.embeddings().next().is_none());
            if let Some((meaning, first)) = self.relevance.meaning.as_mut().zip(first) {
                meaning.meet_link(first);
            }
            match words {
                Some(words) => candidate.mention(words),
                None => candidate.mention(&LinkWords {
                    anchor: self.profile.name_terms(&sighting.anchor),
                    ..LinkWords::default()
                }),
            }
            targets.push((*link as u32, sighting.region == Region::Boilerplate));
        }
        let own = links.iter().filter(|(_, sighting)| sighting.region != Region::Boilerplate);
        self.targets.push((own.count().max(links.len() / 10).max(1), targets));
        self.vote(self.targets.len() - 1);
    }

    fn vote(&mut self, page: PageId) {
        let (count, targets) = &self.targets[page];
        for &(link, is_in_frame) in targets {
            let votes = &mut self.slots[link as usize].candidate.votes;
            votes.add(self.relevance.of_page[page], *count, is_in_frame);
        }
    }

    fn note_outcome(&mut self, link: LinkId, page: Option<PageId>) {
        let candidate = std::mem::take(&mut self.slots[link].candidate);
        self.slots[link].candidate.kind = candidate.kind;
        self.outcomes.push((candidate.kind, page));
        self.count_yield(self.outcomes.len() - 1);
    }

    fn count_yield(&mut self, outcome: usize) {
        let (kind, page) = self.outcomes[outcome];
        let (sum, requests) = self.yields.entry(kind).or_default();
        *sum += page.map_or(0.0, |page| self.relevance.of_page[page]);
        *requests += 1.0;
    }

    fn revise(&mut self, graph: &Graph) {
        self.relevance.revise();
        self.slots.iter_mut().for_each(|slot| slot.candidate.votes = Default::default());
        for page in 0..self.targets.len() {
            self.targets[page].1.retain(|(link, _)| is_open(graph, *link as usize));
            self.vote(page);
        }
        self.yields.clear();
        (0..self.outcomes.len()).for_each(|outcome| self.count_yield(outcome));
        self.frontier.clear();
        (0..self.slots.len()).for_each(|link| self.move_if_offered(link));
    }

    fn rank(&self, link: LinkId) -> i64 {
        let candidate = &self.slots[link].candidate;
        let yields = self.yields.get(&candidate.kind);
        let surplus = yields
            .filter(|_| !self.without.contains(&Part::Learning))
            .map_or(0.0, |(sum, requests)| {
                (sum - self.relevance.mean * requests) / (requests + YIELD_DOUBT)
            });
        let score = candidate.score(&self.relevance, &self.without) + YIELD * surplus;
        (f64::from(score) * 1e9) as i64
    }

    fn place(&mut self, link: LinkId, rank: i64) {
        self.slots[link].rank = Some(rank);
        self.frontier.push((rank, Reverse(link)));
    }

    fn move_if_offered(&mut self, link: LinkId) {
        if self.slots[link].rank.is_some() {
            self.place(link, self.rank(link));
        }
    }
}

/// Whether the link may yet be requested.
fn is_open(graph: &Graph, link: LinkId) -> bool {
    graph.links[link].state != State::Taken
}

impl Strategy for Topic {
    fn observe(&mut self, graph: &Graph, event: &Event) {
        self.meet_new_links(graph);
        match *event {
            Event::Page { chosen, page, reading, links } => {
                let Some(reading) = &reading.topic else { return };
                self.read(graph, chosen, reading, links);
                self.note_outcome(chosen, (graph.pages[page].original == page).then_some(page));
                if page >= self.revise_at {
                    self.revise(graph);
                    self.revise_at = page + 1 + page / 16;
                } else {
                    links.iter().for_each(|(link, _)| self.move_if_offered(*link));
                }
            }
            Event::Failure(link) => self.note_outcome(link, None),
            Event::Offer(link) => self.place(link, self.rank(link)),
            Event::Data { .. } | Event::Revision => {}
        }
    }

    fn next(&mut self, _: &Graph) -> Option<LinkId> {
        let mut rechecks = 0;
        loop {
            let (rank, Reverse(link)) = self.frontier.pop()?;
            if self.slots[link].rank != Some(rank) {
                continue;
            }
            // The pages since it was ranked may have told against its words or its kind.
            let now = self.rank(link);
            if now < rank && rechecks < MAX_RECHECKS {
                rechecks += 1;
                self.place(link, now);
            } else {
                self.slots[link].rank = None;
                return Some(link);
            }
        }
    }
}

fn ends_in_a_name(url: &Url) -> bool {
    let segments = address::segments(url);
    let last = segments.last().map_or("", |segment| address::without_ending(segment));
    url.query().is_none() && last.contains(char::is_alphabetic) && last != "index"
}
