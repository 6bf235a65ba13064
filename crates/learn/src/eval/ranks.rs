//! Methods ranked on each of several data sets, after Demšar (2006).

use garimpo_base::seed;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::paired::{DRAWS, LEVEL};

#[derive(Debug, Clone, Serialize)]
pub struct Ranks {
    /// Each method with its mean rank, the best first. 1 is the highest score.
    pub mean_ranks: Vec<(String, f64)>,
    pub data_sets: usize,
    /// Of Friedman's test that all are alike, from shuffling each data set's ranks.
    pub p: f64,
    /// Nemenyi's: mean ranks this far apart differ at the 5% level.
    pub critical_difference: f64,
}

impl Ranks {
    /// `scores` has each method's for each data set. None for fewer than two of either.
    pub fn of(names: Vec<String>, scores: &[Vec<f64>], seed: u64) -> Option<Self> {
        let (methods, data_sets) = (names.len(), scores.len());
        if methods < 2 || data_sets < 2 {
            return None;
        }
        let mut ranks = Vec::from_iter(scores.iter().map(|scores| ranked(scores)));
        let means = |ranks: &[Vec<f64>]| {
            let sum = |method: usize| ranks.iter().map(|row| row[method]).sum::<f64>();
            Vec::from_iter((0..methods).map(|method| sum(method) / data_sets as f64))
        };
        let spread = |means: &[f64]| means.iter().map(|rank| rank * rank).sum::<f64>();
        let (found, mut rng) = (means(&ranks), seed::rng(seed, "ranks"));
        let as_spread = (0..DRAWS).filter(|_| {
            ranks.iter_mut().for_each(|row| row.shuffle(&mut rng));
            spread(&means(&ranks)) >= spread(&found) - 1e-9
        });
        let p = (as_spread.count() + 1) as f64 / (DRAWS + 1) as f64;
        let mut mean_ranks = Vec::from_iter(names.into_iter().zip(found));
        mean_ranks.sort_by(|a, b| a.1.total_cmp(&b.1));
        let deviation = ((methods * (methods + 1)) as f64 / (12 * data_sets) as f64).sqrt();
        Some(Self {
            mean_ranks,
            data_sets,
            p,
            critical_difference: critical_range(methods) * deviation,
        })
    }

    /// The first and last place of each longest run of methods that do not differ.
    pub fn cliques(&self) -> Vec<[usize; 2]> {
        let reach = |(first, (_, rank)): (usize, &(String, f64))| {
            [
                first,
                self.mean_ranks.partition_point(|own| own.1 - rank < self.critical_difference) - 1,
            ]
        };
        let mut cliques = Vec::from_iter(self.mean_ranks.iter().enumerate().map(reach));
        cliques.dedup_by_key(|[_, last]| *last);
        cliques.retain(|[first, last]| first < last);
        cliques
    }
}

/// Ties share their mean rank.
fn ranked(scores: &[f64]) -> Vec<f64> {
    let rank = |own: &f64| {
        let ahead = |other: &f64| if other == own { 0.5 } else { f64::from(other > own) };
        0.5 + scores.iter().map(ahead).sum::<f64>()
    };
    scores.iter().map(rank).collect()
}

/// The range that so many standard normal draws exceed with probability [`LEVEL`].
fn critical_range(draws: usize) -> f64 {
    const STEP: f64 = 0.002;
    let density =
        |at: i32| (-(f64::from(at) * STEP).powi(2) / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let masses = Vec::from_iter((-3_500..3_500).map(|at| density(at) * STEP));
    let below = Vec::from_iter(masses.iter().scan(0.0, |sum, mass| {
        *sum += mass;
        Some(*sum - mass / 2.0)
    }));
    let is_within = |steps: &usize| {
        let others = |at: usize| below[at] - at.checked_sub(*steps).map_or(0.0, |low| below[low]);
        let each =
            masses.iter().enumerate().map(|(at, mass)| mass * others(at).powi(draws as i32 - 1));
        draws as f64 * each.sum::<f64>() < 1.0 - LEVEL
    };
    Vec::from_iter(0..masses.len()).partition_point(is_within) as f64 * STEP
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_are_those_of_demsar_s_table() {
        for (methods, expected) in [(2, 1.960), (4, 2.569), (10, 3.164)] {
            assert!(
                (critical_range(methods) / 2.0_f64.sqrt() - expected).abs() < 0.003,
                "{methods}"
            );
        }
    }

    #[test]
    fn a_steady_winner_stands_apart_from_two_that_tie() {
        let names = ["a", "b", "c"].map(String::from).to_vec();
        let ranks = Ranks::of(names, &vec![vec![0.5, 0.9, 0.5]; 8], 0).unwrap();
        assert_eq!(ranks.mean_ranks[..2], [("b".into(), 1.0), ("a".into(), 2.5)]);
        assert!(ranks.p < 0.002 && (ranks.critical_difference - 1.172).abs() < 0.003);
        assert_eq!(ranks.cliques(), [[1, 2]]);
    }
}
