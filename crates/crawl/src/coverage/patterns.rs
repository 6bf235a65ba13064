//! What each URL pattern gave.

use crate::graph::{Graph, PageId, State};
use crate::summary::PatternYield;

const PATTERNS_SHOWN: usize = 20;

/// The richest first.
pub fn patterns(graph: &Graph, entities: &[PageId]) -> Vec<PatternYield> {
    let named =
        |pattern: &String| PatternYield { pattern: pattern.clone(), ..PatternYield::default() };
    let mut patterns: Vec<_> = graph.patterns.iter().map(named).collect();
    for link in &graph.links {
        patterns[link.pattern].requested += usize::from(link.attempts > 0);
        patterns[link.pattern].unvisited += usize::from(link.state == State::Waiting);
    }
    for &page in entities {
        patterns[graph.link_of(page).pattern].entities += 1;
        if let Some(source) = graph.link_of(graph.pages[page].original).source.get() {
            patterns[graph.link_of(source).pattern].revealed += 1;
        }
    }
    patterns
        .sort_by_key(|p| std::cmp::Reverse((p.entities + p.revealed, p.unvisited + p.requested)));
    patterns.truncate(PATTERNS_SHOWN);
    patterns
}
