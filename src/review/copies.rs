//! Which of the pages that a person has called entities show the same one.

use std::collections::BTreeMap;

use garimpo_base::Result;
use garimpo_crawl::{Identity, LabelledCopies, entity_id, originals};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::pages::{Origin, Pages};

/// Of the detector's own entities with one title, so many are compared.
const MOST_NAMESAKES: usize = 20;

/// Each page is read once.
#[derive(Default)]
pub struct Copies(FxHashMap<usize, Identity>);

impl Copies {
    /// `confirmed` is in the order of labelling. The detector has found the copies among its own entities.
    pub fn among(&mut self, pages: &Pages, confirmed: &[Url]) -> Result<LabelledCopies> {
        let Origin::Crawl { crawl, steps, .. } = &pages.origin else {
            return Ok(Default::default());
        };
        let (mut copies, still) = (crawl.store.labelled_copies()?, FxHashSet::from_iter(confirmed));
        copies.retain(|url, _| still.contains(url));
        let (items, mut by_site) = (&pages.items, BTreeMap::<_, Vec<usize>>::new());
        let added = confirmed.iter().filter_map(|url| pages.find(url.as_str()));
        for at in added.filter(|&at| items[at].verdict == Some(false)) {
            by_site.entry(&items[at].site).or_default().push(at);
        }
        for (site, added) in by_site {
            let mut titles =
                FxHashMap::from_iter(added.iter().map(|&at| (items[at].title.get(), 0)));
            let namesakes = (0..items.len()).filter(|&at| {
                let is_rival = items[at].site == *site && items[at].verdict == Some(true);
                let count = titles.get_mut(&items[at].title.get()).filter(|_| is_rival);
                count.is_some_and(|count| std::mem::replace(count, *count + 1) < MOST_NAMESAKES)
            });
            let mut all = Vec::from_iter(namesakes.chain(added));
            let new = all.par_iter().filter(|at| !self.0.contains_key(at));
            let new: Vec<_> =
                new.filter_map(|&at| Some((at, Identity::alone(&pages.read(at).ok()?)))).collect();
            self.0.extend(new);
            all.retain(|at| self.0.contains_key(at));
            for (&at, first) in all.iter().zip(originals(all.iter().map(|at| &self.0[at]))) {
                let (own, first) = (&steps[at], &steps[all[first]]);
                if own.detected.is_none() && own.id != first.id {
                    let id = first.detected.as_ref().map(|verdict| verdict.entity.clone());
                    let id = id.unwrap_or_else(|| entity_id(site, &first.request.url));
                    copies.insert(own.request.url.clone(), id);
                }
            }
        }
        Ok(copies)
    }
}
