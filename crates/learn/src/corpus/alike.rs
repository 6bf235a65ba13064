//! Sets of pages that are alike, found in about linear time.

use garimpo_page::{MinHash, Sketch};
use rustc_hash::FxHashMap;

/// Bounds the work on a site whose pages are mostly boilerplate, and so all share some band.
const MAX_COMPARISONS: usize = 24;

/// What makes two pages alike.
pub struct Likeness {
    part: fn(&Sketch) -> &MinHash,
    similarity: fn(&Sketch, &Sketch) -> f64,
    at_least: f64,
    /// Bins to a band. Pages that are alike differ in fewer bins than there are bands, so share one.
    band: usize,
    /// A page with next to nothing in it is like any other such page, which says nothing.
    least_filled: usize,
}

pub const SAME_TEXT: Likeness = Likeness { at_least: 1.0, band: 64, ..NEAR_DUPLICATE };
pub const NEAR_DUPLICATE: Likeness = Likeness {
    part: |sketch| &sketch.text,
    similarity: Sketch::text_similarity,
    at_least: 0.9,
    band: 8,
    least_filled: 8,
};
pub const SAME_TEMPLATE: Likeness = Likeness {
    part: |sketch| &sketch.layout,
    similarity: Sketch::layout_similarity,
    at_least: 0.6,
    band: 2,
    least_filled: 20,
};

impl Likeness {
    /// The sets of two or more indices that are joined by a chain of like pages, in order.
    pub fn sets(&self, sketches: &[Option<&Sketch>]) -> Vec<Vec<usize>> {
        let is_filled = |bin: &&u32| **bin != u32::MAX;
        let pages = sketches.iter().enumerate().filter_map(|(index, s)| Some((index, (*s)?)));
        let pages: Vec<_> = pages
            .filter(|(_, sketch)| {
                (self.part)(sketch).iter().filter(is_filled).count() >= self.least_filled
            })
            .collect();
        let mut sets = Sets::new(sketches.len());
        for start in (0..size_of::<MinHash>() / size_of::<u32>()).step_by(self.band) {
            let mut unlike = FxHashMap::<_, Vec<(usize, &Sketch)>>::default();
            for &(index, sketch) in &pages {
                let band = &(self.part)(sketch)[start..start + self.band];
                if !band.iter().any(|bin| is_filled(&bin)) {
                    continue;
                }
                let earlier = unlike.entry(band).or_default();
                let mut is_new = true;
                for &(other, theirs) in earlier.iter().rev().take(MAX_COMPARISONS) {
                    if sets.root(other) == sets.root(index)
                        || (self.similarity)(sketch, theirs) >= self.at_least
                    {
                        sets.join(other, index);
                        is_new = false;
                    }
                }
                earlier.extend(is_new.then_some((index, sketch)));
            }
        }
        sets.into_lists()
    }
}

/// Disjoint sets: each index points towards the least of its set.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// The sets of two or more.
    pub fn into_lists(mut self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.0.len()];
        (0..lists.len()).for_each(|index| lists[self.root(index)].push(index));
        lists.retain(|list| list.len() > 1);
        lists
    }
}
