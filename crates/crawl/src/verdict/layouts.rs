//! Groups a site's pages by how they are built.

use garimpo_base::hash::hash;
use garimpo_page::{Layout, Page};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{PageId, PatternId};

const MAX_PARTS: usize = 512;
/// Past this many groups, a page that fits none joins the nearest.
const MAX_GROUPS: usize = 128;
/// Past this many builds, a new one is taken for the leader of its group.
const MAX_BUILDS: usize = 2_000;
/// The likeness that puts two pages in one group; less will do if their URLs have one pattern.
const ALIKE: f32 = 0.8;
const ALIKE_IN_PATTERN: f32 = 0.5;

/// The kinds of element that a page's main part is built of, as sorted hashes.
#[derive(Debug, Clone)]
pub struct Skeleton(Box<[u32]>);

impl Skeleton {
    pub fn of(page: &Page, layout: &Layout) -> Self {
        let content =
            page.elements.iter().enumerate().filter(|(at, _)| layout[*at].region.is_content());
        // The body's classes often name the page.
        let kind = |at: usize| (at > 0).then(|| page.elements[at].kind);
        let parts = content
            .skip(1)
            .map(|(_, element)| hash((element.parent.and_then(kind), element.kind)) as u32);
        let mut parts = Vec::from_iter(FxHashSet::from_iter(parts));
        parts.sort_unstable();
        parts.truncate(MAX_PARTS);
        Self(parts.into())
    }
}

/// The pages that have one skeleton and one URL pattern.
struct Build {
    /// Indices into [`Layouts::weights`], in order.
    parts: Box<[u32]>,
    pattern: PatternId,
    pages: u32,
    group: usize,
}

#[derive(Default)]
pub struct Layouts {
    builds: Vec<Build>,
    build_ids: FxHashMap<u64, usize>,
    build_of: Vec<u32>,
    part_ids: FxHashMap<u32, u32>,
    /// How much each part tells: what all the groups have tells little.
    weights: Vec<f32>,
    /// The build that stands for each group.
    leaders: Vec<usize>,
    regrouped_at: usize,
}

impl Layouts {
    pub fn add(&mut self, skeleton: &Skeleton, pattern: PatternId) {
        let key = hash((&skeleton.0, pattern));
        let mut build = *self.build_ids.entry(key).or_insert(self.builds.len());
        if build == self.builds.len() {
            let parts = self.number(skeleton);
            self.builds.push(Build { parts, pattern, pages: 0, group: 0 });
            self.place(build);
            let leader = self.leaders[self.builds[build].group];
            if build >= MAX_BUILDS && leader != build {
                self.builds.pop();
                self.build_ids.remove(&key);
                build = leader;
            }
        }
        self.builds[build].pages += 1;
        self.build_of.push(build as u32);
    }

    /// A skeleton's parts, as [`Self::parts`] gives them.
    pub(super) fn number(&mut self, skeleton: &Skeleton) -> Box<[u32]> {
        let mut id = |part: &u32| {
            let next = self.part_ids.len() as u32;
            *self.part_ids.entry(*part).or_insert(next)
        };
        let mut parts: Box<[u32]> = skeleton.0.iter().map(&mut id).collect();
        parts.sort_unstable();
        self.weights.resize(self.part_ids.len(), 1.0);
        parts
    }

    /// Pages of one build have the same parts.
    pub(super) fn build(&self, page: PageId) -> usize {
        self.build_of[page] as usize
    }

    pub(super) fn parts(&self, build: usize) -> &[u32] {
        &self.builds[build].parts
    }

    pub fn of(&self, page: PageId) -> usize {
        self.builds[self.build(page)].group
    }

    /// Weighs the parts by the groups so far, and groups again, the commonest builds first.
    pub fn regroup(&mut self) {
        // It is dear, so it waits until a quarter of the pages are new, and for a large site is not repeated.
        if self.build_of.len() * 3 < self.regrouped_at * 4 || self.regrouped_at > 2 * MAX_BUILDS {
            return;
        }
        self.regrouped_at = self.build_of.len();
        let mut groups_with = vec![0_u32; self.weights.len()];
        for &leader in &self.leaders {
            self.builds[leader].parts.iter().for_each(|&part| groups_with[part as usize] += 1);
        }
        let mut pages_with = vec![0_u32; self.weights.len()];
        for build in &self.builds {
            build.parts.iter().for_each(|&part| pages_with[part as usize] += build.pages);
        }
        for (part, weight) in self.weights.iter_mut().enumerate() {
            let common = f32::min(
                groups_with[part] as f32 / (self.leaders.len() + 1) as f32,
                pages_with[part] as f32 / self.build_of.len() as f32,
            );
            *weight = (1.0 - common).powi(2).max(0.02);
        }
        let mut order: Vec<usize> = (0..self.builds.len()).collect();
        order.sort_by_key(|&build| std::cmp::Reverse(self.builds[build].pages));
        self.leaders.clear();
        order.into_iter().for_each(|build| self.place(build));
    }

    fn place(&mut self, build: usize) {
        let likeness = |leader: &usize| {
            let (a, b) = (&self.builds[build], &self.builds[*leader]);
            self.likeness(&a.parts, &b.parts)
                - if a.pattern == b.pattern { ALIKE_IN_PATTERN } else { ALIKE }
        };
        let nearest =
            self.leaders.iter().map(likeness).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        self.builds[build].group = match nearest {
            Some((group, margin)) if margin >= 0.0 || self.leaders.len() >= MAX_GROUPS => group,
            _ => {
                self.leaders.push(build);
                self.leaders.len() - 1
            }
        };
    }

    /// Weighted Jaccard similarity.
    pub(super) fn likeness(&self, a: &[u32], b: &[u32]) -> f32 {
        let (mut shared, mut all, mut i, mut j) = (0.0, 0.0, 0, 0);
        while i < a.len() || j < b.len() {
            let (left, right) =
                (a.get(i).copied().unwrap_or(u32::MAX), b.get(j).copied().unwrap_or(u32::MAX));
            let weight = self.weights[left.min(right) as usize];
            all += weight;
            shared += if left == right { weight } else { 0.0 };
            (i, j) = (i + usize::from(left <= right), j + usize::from(right <= left));
        }
        if all > 0.0 { shared / all } else { 1.0 }
    }
}
