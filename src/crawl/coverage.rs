//! "Did I get everything?": what each URL pattern gave, and what the unvisited links might give.

use rustc_hash::FxHashMap;

use super::PatternYield;
use super::address::page_number;
use super::graph::{Graph, PageId, State};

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
    let latest_mean = |value: &dyn Fn(PageId) -> f64| {
        let mut sums = vec![(0.0, 0); graph.patterns.len()];
        for page in (0..graph.pages.len()).rev() {
            let (sum, count) = &mut sums[graph.link_of(page).pattern];
            if *count < LATEST {
                (*sum, *count) = (*sum + value(page), *count + 1);
            }
        }
        sums.into_iter().map(|(sum, count)| sum / count.max(1) as f64).collect::<Vec<_>>()
    };
    let entity_rate = latest_mean(&|page| f64::from(graph.is_new_entity(page)));
    let mut revealed = vec![0.0; graph.pages.len()];
    // For each pager, the highest page number that a link shows and the highest that was requested.
    let mut pagers = FxHashMap::<u64, (usize, u32, u32)>::default();
    for link in &graph.links {
        let worth = match link.page {
            Some(page) => f64::from(graph.is_new_entity(page)),
            None if link.state == State::Waiting => entity_rate[link.pattern],
            None => 0.0,
        };
        if let Some(source) = link.source {
            revealed[source] += worth;
        }
        if let Some(number) = page_number(&link.url).filter(|_| link.is_pager) {
            let series = super::hash(link.url.as_str().replace(|c: char| c.is_ascii_digit(), ""));
            let (_, last, known) = pagers.entry(series).or_insert((link.pattern, 0, 0));
            (*last, *known) = (number.max(*last), *known + 1);
        }
    }
    let reveal_rate =
        latest_mean(&|page| if graph.pages[page].link == 0 { 0.0 } else { revealed[page] });
    let waiting = graph.links.iter().filter(|link| link.state == State::Waiting);
    let (mut in_sight, mut behind_links) = (0.0, vec![0.0; graph.patterns.len()]);
    for link in waiting {
        in_sight += entity_rate[link.pattern];
        behind_links[link.pattern] += 1.0;
    }
    for (pattern, last, known) in pagers.into_values() {
        if behind_links[pattern] > 0.0 {
            behind_links[pattern] += f64::from(last.saturating_sub(known + 1));
        }
    }
    // Indexes overlap, so the patterns are not added up: the richest stands for all.
    let behind = behind_links.iter().zip(&reveal_rate).map(|(links, rate)| links * rate);
    in_sight + behind.fold(0.0, f64::max)
}
