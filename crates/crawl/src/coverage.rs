//! "Did I get everything?": what each URL pattern gave, and what the unvisited links might give.

use std::collections::BTreeMap;

use super::PatternYield;
use super::address::page_number;
use super::graph::{Graph, PageId, PatternId, State};

const PATTERNS_SHOWN: usize = 20;
/// A pattern is judged by its latest requests: a good strategy takes its best links first.
const LATEST: usize = 12;

pub struct Coverage {
    pub patterns: Vec<PatternYield>,
    pub unvisited: usize,
    pub estimated_missing: usize,
}

pub fn of(graph: &Graph, entities: &[PageId]) -> Coverage {
    let named =
        |pattern: &String| PatternYield { pattern: pattern.clone(), ..PatternYield::default() };
    let mut patterns: Vec<_> = graph.patterns.iter().map(named).collect();
    for link in &graph.links {
        patterns[link.pattern].requested += usize::from(link.attempts > 0);
        patterns[link.pattern].unvisited += usize::from(link.state == State::Waiting);
    }
    for &page in entities {
        patterns[graph.link_of(page).pattern].entities += 1;
        if let Some(source) = graph.link_of(graph.pages[page].original).source {
            patterns[graph.link_of(source).pattern].revealed += 1;
        }
    }
    let unvisited = patterns.iter().map(|pattern| pattern.unvisited).sum();
    patterns
        .sort_by_key(|p| std::cmp::Reverse((p.entities + p.revealed, p.unvisited + p.requested)));
    patterns.truncate(PATTERNS_SHOWN);
    Coverage { patterns, unvisited, estimated_missing: estimate_missing(graph).round() as usize }
}

/// Entities that the waiting links lead to, plus those that they would reveal, each at its
/// pattern's latest rate. It cannot see a region that no request has touched.
fn estimate_missing(graph: &Graph) -> f64 {
    let mut latest = vec![Vec::new(); graph.patterns.len()];
    for page in (0..graph.pages.len()).rev() {
        let pages = &mut latest[graph.link_of(page).pattern];
        if pages.len() < LATEST {
            pages.push(page);
        }
    }
    let share_of_entities = |pages: &Vec<PageId>| {
        pages.iter().filter(|&&page| graph.is_new_entity(page)).count() as f64
            / pages.len().max(1) as f64
    };
    let entity_rate: Vec<f64> = latest.iter().map(share_of_entities).collect();
    let mut revealed = vec![0.0; graph.pages.len()];
    for link in &graph.links {
        let worth = match link.page {
            Some(page) => f64::from(graph.is_new_entity(page)),
            None if link.state == State::Waiting => entity_rate[link.pattern],
            None => 0.0,
        };
        link.source.into_iter().for_each(|source| revealed[source] += worth);
    }
    // The best page is left out: one that lists everything says nothing of what the next will add.
    let usual_reveal = |pages: &Vec<PageId>| {
        let each = || pages.iter().map(|&page| revealed[page]);
        (each().sum::<f64>() - each().fold(0.0, f64::max)) / (pages.len().max(2) - 1) as f64
    };
    let reveal_rate: Vec<f64> = latest.iter().map(usual_reveal).collect();
    let (mut in_sight, mut behind) = (0.0, vec![0.0; graph.patterns.len()]);
    // For each pager: its pattern, what a page of it reveals, and its first and last waiting pages.
    let mut pagers = BTreeMap::<String, (PatternId, f64, u32, u32)>::new();
    for link in graph.links.iter().filter(|link| link.state == State::Waiting) {
        in_sight += entity_rate[link.pattern];
        if let Some((number, source)) = page_number(&link.url).zip(link.source) {
            let series = link.url.as_str().replace(|c: char| c.is_ascii_digit(), "");
            let (_, rate, first, last) =
                pagers.entry(series).or_insert((link.pattern, 0.0, u32::MAX, 0));
            if number > 1 {
                (*rate, *first, *last) = (revealed[source], number.min(*first), number.max(*last));
            }
        } else if !matches!(&*graph.patterns[link.pattern], "/" | "/*") {
            // The pages at a site's root are of all kinds, and one says nothing of the next.
            behind[link.pattern] += reveal_rate[link.pattern];
        }
    }
    for (pattern, rate, first, last) in pagers.into_values().filter(|pager| pager.2 <= pager.3) {
        behind[pattern] += rate * (f64::from(last - first) + 1.0);
    }
    // Indexes overlap, so the patterns are not added up: the richest stands for all.
    in_sight + behind.into_iter().fold(0.0, f64::max)
}
