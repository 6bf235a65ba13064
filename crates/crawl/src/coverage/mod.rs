//! "Did I get everything?" An empty frontier does not say so: `complete` needs a witness.

mod estimate;
mod facts;
mod lists;
mod obstacles;
mod patterns;

use rustc_hash::FxHashSet;

use crate::stock::share_of_entities;
use crate::summary::{Coverage, Doubt};

pub use self::facts::{Facts, Notes};
pub use self::patterns::patterns;

/// Doubts of these kinds are evidence that entities are missing.
const LOSSES: [&str; 4] = ["stated_total", "blocked", "challenge", "robots"];

pub struct Assessment {
    pub coverage: Coverage,
    pub evidence: Option<String>,
    pub doubts: Vec<Doubt>,
    pub missing: usize,
    pub range: (usize, Option<usize>),
}

impl Assessment {
    pub fn none() -> Self {
        Self {
            coverage: Coverage::Unknown,
            evidence: None,
            doubts: Vec::new(),
            missing: 0,
            range: (0, None),
        }
    }
}

pub fn assess(facts: &Facts) -> Assessment {
    let mut doubts = [obstacles::obstacles(facts), lists::mismatches(facts)].concat();
    let (estimate, witness) = (estimate::estimate(facts), witness(facts));
    if doubts.is_empty() && witness.is_none() {
        let message = "no sitemap, stated total or list beyond the start page vouches for the table; compare it with the site, and start at its fullest list";
        doubts.push(obstacles::doubt("no_witness", facts.start, message));
    }
    let has_lost =
        !facts.entities.is_empty() && doubts.iter().any(|doubt| LOSSES.contains(&&*doubt.kind));
    let coverage = match () {
        () if doubts.is_empty() => Coverage::Complete,
        () if has_lost || estimate.least > 0 => Coverage::Partial,
        () => Coverage::Unknown,
    };
    let is_complete = coverage == Coverage::Complete;
    let most = if is_complete {
        Some(estimate.most.unwrap_or(0).max(estimate.likely))
    } else {
        estimate.most.filter(|most| *most > 0)
    };
    Assessment {
        coverage,
        evidence: witness.filter(|_| is_complete),
        doubts,
        // The witness outweighs a guess from unread links.
        missing: if is_complete { 0 } else { estimate.likely },
        range: (if is_complete { 0 } else { estimate.least }, most),
    }
}

fn witness(facts: &Facts) -> Option<String> {
    let graph = facts.graph;
    // A start page shows a selection, unless it has pagination.
    let is_list = |page: &&usize| {
        graph.link_of(**page).depth > 0
            || facts.evidence.pages[**page].has_pager
            || !is_home(&facts.url(**page))
    };
    let listed = FxHashSet::from_iter(
        facts.listings.iter().filter(is_list).flat_map(|&page| &graph.pages[page].items),
    );
    if let Some((total, _)) = facts.stated_total().filter(|(_, page)| is_list(&page)) {
        Some(format!("a list states {total} entities"))
    } else if facts.is_mapped {
        Some("the sitemap lists them".to_owned())
    } else {
        (share_of_entities(graph, |link| listed.contains(&(link as u32))) >= 0.7)
            .then(|| "its lists were read until they showed nothing new".to_owned())
    }
}

fn is_home(url: &url::Url) -> bool {
    crate::address::unmarked_segments(url).is_empty()
}
