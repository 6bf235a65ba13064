//! Samples in which no large site or template crowds out a small one.

use std::collections::BTreeMap;

use garimpo_base::seed;
use rand::Rng;

/// The most pages worth reading for active learning. Each is kept in memory, and scored at each
/// retraining.
pub const MOST_PAGES: usize = 5_000;

/// The places of the pages for active learning, in rising order. Each page comes as its site and
/// template.
pub fn shortlist(pages: &[(&str, &str)], seed: u64) -> Vec<usize> {
    let mut rng = seed::rng(seed, "shortlist");
    let drawn = pages.iter().enumerate();
    spread(drawn.map(|(page, &(site, template))| (page, site, template, rng.r#gen())), MOST_PAGES)
}

/// Up to `most` of the pages, in rising order. Sites take turns, and so do a site's templates.
/// Each page comes with its site, its template, and a random number that breaks ties.
pub(super) fn spread<S: Ord + Copy, T: Ord + Copy>(
    pages: impl Iterator<Item = (usize, S, T, f64)>,
    most: usize,
) -> Vec<usize> {
    let mut pages: Vec<_> = pages.collect();
    pages.sort_by(|a, b| a.3.total_cmp(&b.3));
    in_turns(&mut pages, |&(_, site, template, _)| (site, template));
    in_turns(&mut pages, |&(_, site, ..)| site);
    let mut kept: Vec<_> = pages.iter().take(most).map(|page| page.0).collect();
    kept.sort_unstable();
    kept
}

/// Puts the first of each kind first, then the second of each, and so on.
fn in_turns<P: Copy, K: Ord>(pages: &mut [P], kind: impl Fn(&P) -> K) {
    let mut turns = BTreeMap::<K, usize>::new();
    let mut with_turn = |page: &P| {
        let turn = turns.entry(kind(page)).or_default();
        *turn += 1;
        (*turn, *page)
    };
    let mut order: Vec<_> = pages.iter().map(&mut with_turn).collect();
    order.sort_by_key(|(turn, _)| *turn);
    pages.iter_mut().zip(order).for_each(|(place, (_, page))| *place = page);
}
