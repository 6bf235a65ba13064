//! What the pages read so far say of themselves.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use url::Url;

use super::layouts::{Layouts, Skeleton};
use super::outline::Outline;
use crate::address;
use crate::fitted::flag;
use crate::graph::{Graph, PageId, Shown};
use crate::recent::Recent;

const SHARED: u32 = u32::MAX;

pub struct Seen {
    /// The model's log-odds, less those of its threshold.
    pub score: f64,
    /// These four are of its outline.
    pub own_bytes: u32,
    pub has_price: bool,
    pub badges: Arc<[u32]>,
    card_share: f64,
    pub has_pager: bool,
    /// Of its passages that no other page has.
    unique_bytes: u32,
}

/// A page that the user gave as an example of the entities.
pub struct Exemplar {
    pub parts: Box<[u32]>,
    pub outline: Outline,
    pub family: Option<u64>,
    /// None if it was saved, not requested.
    pub page: Option<PageId>,
}

#[derive(Default)]
pub struct Evidence {
    pub layouts: Layouts,
    pub pages: Vec<Seen>,
    pub examples: Vec<Exemplar>,
    /// The page that has each passage, or [`SHARED`].
    passages: Recent<u32, u32>,
    /// A template's pages have the same.
    badges: FxHashSet<Arc<[u32]>>,
}

/// Measurements of one page, or their means over a template. Shares are from 0 to 1.
#[derive(Debug, Clone, Copy, Default)]
pub struct Traits {
    pub score: f64,
    pub shown_with_price: f64,
    pub shown_as_preview: f64,
    pub shown_in_boilerplate: f64,
    pub unlinked: f64,
    pub has_pager: f64,
    pub has_price: f64,
    /// The share of its content that is cards.
    pub cards: f64,
    /// The logarithm of its own text that no other page has.
    pub unique_text: f64,
    /// How alike its build is to the nearest example's.
    pub like_example: f64,
}

impl Traits {
    /// Takes the `count`th page into a mean.
    pub fn average(&mut self, page: &Self, count: usize) {
        let (mut page, share) = (*page, 1.0 / count as f64);
        for (mean, value) in self.values().into_iter().zip(page.values()) {
            *mean += (*value - *mean) * share;
        }
    }

    fn values(&mut self) -> [&mut f64; 10] {
        let Self {
            score,
            shown_with_price,
            shown_as_preview,
            shown_in_boilerplate,
            unlinked,
            has_pager,
            has_price,
            cards,
            unique_text,
            like_example,
        } = self;
        [
            score,
            shown_with_price,
            shown_as_preview,
            shown_in_boilerplate,
            unlinked,
            has_pager,
            has_price,
            cards,
            unique_text,
            like_example,
        ]
    }
}

impl Evidence {
    /// A copy does not make a passage common.
    pub fn add(&mut self, score: f64, outline: &Outline, has_pager: bool, is_copy: bool) {
        let mut unique_bytes = 0;
        for &(passage, length) in &outline.passages {
            match self.passages.entry(passage) {
                Entry::Occupied(holder) if *holder.get() == SHARED => {}
                Entry::Occupied(mut holder) if !is_copy => {
                    if let Some(first) = self.pages.get_mut(holder.insert(SHARED) as usize) {
                        first.unique_bytes = first.unique_bytes.saturating_sub(length);
                    }
                }
                entry => {
                    unique_bytes += length;
                    if !is_copy {
                        entry.or_insert(self.pages.len() as u32);
                    }
                }
            }
        }
        let badges = self.badges.get(&outline.badges).unwrap_or(&outline.badges).clone();
        self.badges.insert(badges.clone());
        let (&Outline { own_bytes, has_price, .. }, card_share) = (outline, outline.card_share());
        self.pages.push(Seen {
            score,
            own_bytes,
            has_price,
            badges,
            card_share,
            has_pager,
            unique_bytes,
        });
    }

    pub fn add_example(
        &mut self,
        skeleton: &Skeleton,
        outline: &Outline,
        url: Option<&Url>,
        page: Option<PageId>,
    ) {
        let family = url.map(|url| garimpo_base::hash::hash(address::family(url)));
        self.examples.push(Exemplar {
            parts: self.layouts.number(skeleton),
            outline: outline.clone(),
            family,
            page,
        });
    }

    pub fn traits(&self, graph: &Graph, page: PageId) -> Traits {
        let Seen { score, has_price, card_share, has_pager, unique_bytes, .. } = &self.pages[page];
        let is_shown = |how: fn(&Shown) -> bool| {
            flag(
                graph
                    .redirect_chain(graph.pages[page].link)
                    .any(|link| how(&graph.links[link].shown)),
            )
        };
        let parts = self.layouts.parts(self.layouts.build(page));
        let likeness =
            self.examples.iter().map(|example| self.layouts.likeness(parts, &example.parts));
        Traits {
            score: *score,
            shown_with_price: is_shown(|shown| shown.with_price),
            shown_as_preview: is_shown(|shown| shown.as_preview),
            shown_in_boilerplate: is_shown(|shown| shown.in_boilerplate),
            unlinked: 1.0 - is_shown(|shown| shown.prominence > 0),
            has_pager: flag(*has_pager),
            has_price: flag(*has_price),
            cards: *card_share,
            unique_text: (1.0 + f64::from(*unique_bytes).min(1_500.0) / 50.0).ln(),
            like_example: likeness.fold(0.0, f32::max).into(),
        }
    }
}
