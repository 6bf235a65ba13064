//! Folds for validation inside a training set.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use garimpo_base::seed;
use rand::seq::SliceRandom;

use super::training::Tally;

/// Row numbers, in rising order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InnerFold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// At most `count` folds, stratified by class, that never part a group. A fold that would train
/// on one class is left out, so with few groups some rows are never tested, or there is no fold.
pub fn inner_folds(
    y: &[bool],
    groups: Option<&[usize]>,
    count: usize,
    seed: u64,
) -> Vec<InnerFold> {
    let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for row in 0..y.len() {
        members.entry(groups.map_or(row, |groups| groups[row])).or_default().push(row);
    }
    let mut members: Vec<Vec<usize>> = members.into_values().collect();
    members.shuffle(&mut seed::rng(seed, "inner folds"));
    members.sort_by_key(|rows| Reverse(rows.len()));

    let tally = |rows: &[usize]| rows.iter().map(|&row| Tally::of(y[row], 1.0)).sum::<Tally>();
    let total: Tally = members.iter().map(|rows| tally(rows)).sum();
    let mut loads = vec![Tally::default(); count];
    let mut fold_of = vec![0; y.len()];
    for rows in &members {
        // Each group, largest first, goes to the fold with the smallest share of its classes.
        let group = tally(rows);
        let crowding = |load: Tally| {
            load.positive * group.positive / total.positive.max(1.0).powi(2)
                + load.negative * group.negative / total.negative.max(1.0).powi(2)
        };
        let emptiest = loads.iter_mut().enumerate().min_by(|(_, a), (_, b)| {
            crowding(**a).total_cmp(&crowding(**b)).then(a.weight().total_cmp(&b.weight()))
        });
        let Some((fold, load)) = emptiest else { break };
        *load += group;
        rows.iter().for_each(|&row| fold_of[row] = fold);
    }
    (0..count)
        .filter(|&fold| loads[fold].weight() > 0.0 && (total - loads[fold]).minority() > 0.0)
        .map(|fold| {
            let (test, train) = (0..y.len()).partition(|&row| fold_of[row] == fold);
            InnerFold { train, test }
        })
        .collect()
}
