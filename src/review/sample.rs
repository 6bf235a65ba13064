//! An audit's random samples: one of the pages called entities, one of the rejected.

use garimpo_base::seed;
use garimpo_report::audit::{self, Audit, Tally};
use rand::RngCore;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::pages::Pages;

/// The samples are shuffled together this many pages of each at a time: a page's turn does not give
/// its verdict away.
const BLOCK: usize = 10;

#[derive(Debug, Serialize, Deserialize)]
pub struct Sample {
    pub seed: u64,
    /// The most pages of each verdict.
    pub size: usize,
    pub drawn_from: String,
    /// How many pages were rejected, and how many were called entities.
    population: [usize; 2],
    /// Each with whether it was called an entity, in the order of asking.
    pages: Vec<(String, bool)>,
}

impl Sample {
    /// It starts with the pages of the `smaller` one, in their order, so that their answers still count.
    pub fn draw(pages: &Pages, seed: u64, size: usize, smaller: Option<&Self>) -> Self {
        let mut population = [0; 2];
        let mut drawn = Vec::new();
        for side in [false, true] {
            // A page's lot depends on nothing else, so a crawl that grew keeps most of its sample.
            let lots = pages.verdicts().filter(|(_, verdict)| *verdict == side).map(|(page, _)| {
                let mut rng = seed::rng(seed, &format!("audit {page}"));
                (rng.next_u64(), rng.next_u64(), page)
            });
            let mut lots: Vec<_> = lots.collect();
            lots.sort_unstable();
            population[usize::from(side)] = lots.len();
            let ranked = lots.into_iter().take(size).enumerate();
            drawn.extend(ranked.map(|(rank, (_, turn, page))| (rank / BLOCK, turn, page, side)));
        }
        drawn.sort_unstable();
        let earlier = smaller.map_or(&[][..], |smaller| &smaller.pages);
        let known = FxHashSet::from_iter(earlier.iter().map(|(page, _)| page.as_str()));
        drawn.retain(|(.., page, _)| !known.contains(page));
        let drawn = drawn.into_iter().map(|(.., page, side)| (page.to_owned(), side));
        Self {
            seed,
            size,
            drawn_from: pages.fingerprint.clone(),
            population,
            pages: earlier.iter().cloned().chain(drawn).collect(),
        }
    }

    pub fn next(&self, is_answered: impl Fn(&str) -> bool) -> Option<&str> {
        let mut pages = self.pages.iter().map(|(page, _)| page.as_str());
        pages.find(|page| !is_answered(page))
    }

    /// Counts the answers up to the first page without one. Any start of the order is a random
    /// sample; the answers beyond it, given for an earlier sample, are not.
    ///
    /// An answer is a label, or `None` for a skip.
    pub fn audit(&self, answer_for: impl Fn(&str) -> Option<Option<bool>>) -> Audit {
        let mut tallies = self.population.map(|pages| Tally { pages, ..Tally::default() });
        let mut is_unbroken = true;
        for (page, side) in &self.pages {
            let (tally, answer) = (&mut tallies[usize::from(*side)], answer_for(page));
            tally.drawn += 1;
            is_unbroken &= answer.is_some();
            match answer.filter(|_| is_unbroken) {
                Some(Some(is_entity)) => {
                    tally.judged += 1;
                    tally.entities += usize::from(is_entity);
                }
                Some(None) => tally.skipped += 1,
                None => {}
            }
        }
        let [rejected, called_entities] = tallies;
        let (seed, drawn_from) = (self.seed, self.drawn_from.clone());
        Audit { version: audit::VERSION, seed, drawn_from, called_entities, rejected }
    }
}
