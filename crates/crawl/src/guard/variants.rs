//! Learns which parts of a site's URLs change nothing, from pages that turn out the same.

use garimpo_base::hash::hash;
use garimpo_page::site_of;
use rustc_hash::{FxHashMap, FxHashSet};
use url::{Position, Url};

use super::wording::{Fingerprint, Wording};
use crate::address::{self, has_digit};
use crate::graph::{Graph, Link, PageId};
use crate::page_index::PageIndex;

/// Copies that a part must have made, and never a different page, to count as idle.
const PROOF: u32 = 3;
/// Parts past this many in one URL are not told apart.
const MAX_PARTS: usize = 24;
/// The part that is `www`, the scheme, a final slash or `index.html`, and the order of the query.
const SPELLING: u64 = 0;
const TRACKERS: [&str; 8] =
    ["gclid", "fbclid", "msclkid", "mc_cid", "mc_eid", "phpsessid", "jsessionid", "cftoken"];

/// Whether a parameter is, on any site, about the visitor and not the page.
pub fn is_noise(name: &str) -> bool {
    name.starts_with("utm_") || TRACKERS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// A URL as a core, and the parts that might be idle.
struct Parts {
    site: u64,
    core: u64,
    /// Shared by the URLs for which one lesson holds: `id` may be idle on a form but not on an advert.
    script: u64,
    /// (name, value), in order of name.
    parts: Vec<(u64, u64)>,
}

impl Parts {
    fn of(url: &Url) -> Self {
        let segments = address::segments(url);
        let site = hash(site_of(url));
        let (mut core, mut script) = (
            hash(url[Position::BeforeHost..Position::AfterPort].trim_start_matches("www.")),
            hash(site),
        );
        let mut parts = vec![(SPELLING, hash(&url[..Position::AfterPath]))];
        for (at, segment) in segments.iter().enumerate() {
            if (at + 1 < segments.len() || url.path().ends_with('/')) && is_token(segment) {
                parts[0].1 = 0;
                parts.push((hash(("segment", at)), hash(segment)));
            } else {
                core = hash((core, segment));
                let is_name = at + 1 < segments.len() && at == 0
                    || garimpo_page::text::tokens(segment).count() <= 2;
                let is_script =
                    address::without_ending(segment) != segment && !segment.contains(".htm");
                script = hash((
                    script,
                    ((is_name || is_script) && !has_digit(segment)).then_some(segment),
                ));
            }
        }
        for (name, value) in url.query_pairs().filter(|(name, _)| !is_noise(name)) {
            let (name, value) = if value.is_empty() && has_digit(&name) {
                (1, hash(name))
            } else {
                (hash(name), hash(value))
            };
            if parts.len() < MAX_PARTS {
                parts.push((name, value));
            } else {
                core = hash((core, name, value));
            }
        }
        parts.sort_by_key(|(name, _)| *name);
        Self { site, core, script, parts }
    }

    /// Equal for URLs that differ only in the parts that `ignore` names.
    fn key(&self, ignore: impl Fn(u64) -> bool) -> u64 {
        let kept = self.parts.iter().filter(|(name, _)| !ignore(*name));
        kept.fold(self.core, |key, part| hash((key, part)))
    }

    fn differences<'a>(&'a self, other: &'a Self) -> FxHashSet<u64> {
        let only_in =
            |a: &'a Self, b: &'a Self| a.parts.iter().filter(|part| !b.parts.contains(part));
        only_in(self, other).chain(only_in(other, self)).map(|(name, _)| *name).collect()
    }
}

/// Looks like a per-visit id: long, with digits scattered among letters.
fn is_token(segment: &str) -> bool {
    segment.len() >= 8
        && !segment.contains(['-', '_'])
        && (garimpo_page::text::tokens(segment).count() >= 3)
}

#[derive(Default, Clone, Copy)]
struct Evidence {
    same: u32,
    different: u32,
}

#[derive(Default)]
pub struct Variants {
    /// By (script or whole site, part name).
    evidence: FxHashMap<(u64, u64), Evidence>,
    /// The latest pages read under each core, and under each URL with its suspect parts left out.
    read: PageIndex<7>,
    pages: Vec<Fingerprint>,
}

impl Variants {
    pub fn learn(&mut self, graph: &Graph, page: PageId, wording: &Wording) {
        let parts = Parts::of(&graph.page_url(page));
        let original = graph.pages[page].original;
        let is_same = |earlier: PageId| {
            self.pages[earlier] == wording.fingerprint
                || graph.pages[page].is_entity && graph.pages[earlier].original == original
        };
        // The same words over other links prove nothing either way.
        let tells = |at: &PageId| is_same(*at) || self.pages[*at].text != wording.fingerprint.text;
        let compared = self.like(graph, &parts).filter(|(at, _)| tells(at));
        let compared = compared.map(|(at, earlier)| (parts.differences(&earlier), is_same(at)));
        let mut lessons = FxHashMap::default();
        for (mut names, same) in compared {
            if !same && names.len() > 1 {
                names.retain(|name| *name != SPELLING && !self.is_idle(&parts, *name, false));
            }
            // When several parts differ and so do the pages, any one of them may be the cause.
            if same || names.len() == 1 {
                names.into_iter().for_each(|name| *lessons.entry(name).or_insert(true) &= same);
            }
        }
        for (name, same) in lessons {
            for script in [parts.site, parts.script] {
                let evidence = self.evidence.entry((script, name)).or_default();
                *(if same { &mut evidence.same } else { &mut evidence.different }) += 1;
            }
        }
        self.keys(&parts).into_iter().for_each(|key| self.read.add(key, page));
        self.pages.push(wording.fingerprint);
    }

    /// Whether a page that was read differs from this link only in idle parts.
    pub fn is_variant(&self, graph: &Graph, link: &Link, last_chance: bool) -> bool {
        let parts = Parts::of(&graph.url(link));
        self.like(graph, &parts).any(|(_, earlier)| {
            parts.differences(&earlier).iter().all(|name| self.is_idle(&parts, *name, last_chance))
        })
    }

    fn like(&self, graph: &Graph, parts: &Parts) -> impl Iterator<Item = (PageId, Parts)> {
        let mut pages =
            Vec::from_iter(self.keys(parts).into_iter().flat_map(|key| self.read.get(key)));
        pages.sort_unstable();
        pages.dedup();
        let read = pages.into_iter().map(|page| (page, Parts::of(&graph.page_url(page))));
        read.filter(|(_, earlier)| earlier.core == parts.core)
    }

    fn keys(&self, parts: &Parts) -> Vec<u64> {
        let is_suspect = |name| name == SPELLING || self.is_idle(parts, name, false);
        let mut keys = vec![parts.core, parts.key(is_suspect)];
        // Among thousands of `?id=`, this finds the same advert under another `sid`.
        keys.extend(
            parts
                .parts
                .iter()
                .map(|(left_out, _)| parts.key(|name| name == SPELLING || name == *left_out)),
        );
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn is_idle(&self, parts: &Parts, name: u64, last_chance: bool) -> bool {
        let evidence = |script| self.evidence.get(&(script, name)).copied().unwrap_or_default();
        let (here, anywhere) = (evidence(parts.script), evidence(parts.site));
        if name == SPELLING {
            return anywhere.different <= anywhere.same / 4
                && (!last_chance || anywhere.same >= PROOF);
        }
        let proof = if last_chance { 2 * PROOF } else { PROOF };
        here.different == 0
            && (here.same >= proof
                || here.same > 0 && anywhere.same >= 2 * proof && anywhere.different == 0)
    }
}
