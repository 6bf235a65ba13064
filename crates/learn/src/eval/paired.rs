//! Tests whether two methods differ, with whole sites as the units.

use garimpo_base::seed;
use rand::Rng;
use rayon::prelude::*;

use super::bootstrap::{interval, resample};

/// With more units on which the two differ, swaps are drawn at random and not all tried.
const EXACT_UNITS: usize = 13;
pub const DRAWS: usize = 10_000;
pub const LEVEL: f64 = 0.05;

/// One unit's part of a score that is the mean of some ratios of sums, as F1 and macro F1 are: each
/// ratio's numerator and denominator.
pub type Part = Vec<[f64; 2]>;

#[derive(Debug, Clone, PartialEq)]
pub struct Test {
    /// The first's score less the second's.
    pub gap: f64,
    pub gap_interval: Option<[f64; 2]>,
    pub p: f64,
}

pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Part {
    let mut total = Part::new();
    for part in parts {
        total.resize(part.len(), [0.0; 2]);
        add(&mut total, part, 1.0);
    }
    total
}

fn add(total: &mut Part, part: &Part, sign: f64) {
    total
        .as_flattened_mut()
        .iter_mut()
        .zip(part.as_flattened())
        .for_each(|(sum, x)| *sum += sign * x);
}

/// A ratio of nothing is left out, as a class is that no case has or was given.
pub fn score(total: &Part) -> f64 {
    let ratios = total.iter().filter(|[_, whole]| *whole > 0.0).map(|[part, whole]| part / whole);
    super::metrics::mean(ratios).unwrap_or(0.0)
}

impl Test {
    /// Tests the methods at each two `places` in `parts`. Also gives each p after Holm's correction.
    pub fn all(parts: &[Vec<Part>], places: &[[usize; 2]], seed: u64) -> Vec<(Self, f64)> {
        let tests: Vec<_> =
            places.par_iter().map(|&[a, b]| Self::of(&parts[a], &parts[b], seed)).collect();
        let adjusted = holm(&Vec::from_iter(tests.iter().map(|test| test.p)));
        tests.into_iter().zip(adjusted).collect()
    }

    /// `a` and `b` have a part for each unit.
    pub fn of(a: &[Part], b: &[Part], seed: u64) -> Self {
        let gap_over = |units: &[usize]| {
            let [a, b] = [a, b].map(|parts| score(&sum(units.iter().map(|&unit| &parts[unit]))));
            a - b
        };
        Self {
            gap: score(&sum(a)) - score(&sum(b)),
            gap_interval: interval(resample(a.len(), seed, gap_over)),
            p: p_value(a, b, seed),
        }
    }
}

/// Two-sided: how often swapping the two methods on some units gives a gap as large.
fn p_value(a: &[Part], b: &[Part], seed: u64) -> f64 {
    let shift = |(a, b): (&Part, &Part)| {
        let mut shift = b.clone();
        add(&mut shift, a, -1.0);
        shift
    };
    let shifts = Vec::from_iter(a.iter().zip(b).filter(|(a, b)| a != b).map(shift));
    let totals = [sum(a), sum(b)];
    let (least, mut swapped) =
        ((score(&totals[0]) - score(&totals[1])).abs() - 1e-12, totals.clone());
    let mut is_as_large = |swaps: &mut dyn FnMut(usize) -> bool| {
        swapped.clone_from(&totals);
        for (_, shift) in shifts.iter().enumerate().filter(|(unit, _)| swaps(*unit)) {
            add(&mut swapped[0], shift, 1.0);
            add(&mut swapped[1], shift, -1.0);
        }
        (score(&swapped[0]) - score(&swapped[1])).abs() >= least
    };
    if shifts.len() <= EXACT_UNITS {
        let all = 1_usize << shifts.len();
        let large = (0..all).filter(|bits| is_as_large(&mut |unit| bits >> unit & 1 == 1));
        return large.count() as f64 / all as f64;
    }
    let mut rng = seed::rng(seed, "swaps");
    let large = (0..DRAWS).filter(|_| is_as_large(&mut |_| rng.r#gen())).count();
    (large + 1) as f64 / (DRAWS + 1) as f64
}

/// Holm's correction of a family of p-values, in their own order.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..p.len());
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut adjusted, mut highest) = (vec![0.0; p.len()], 0.0_f64);
    for (rank, at) in order.into_iter().enumerate() {
        highest = highest.max(p[at] * (p.len() - rank) as f64);
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of 1,000 studies of 12 sites that the test rejects, by site and by page. A site is
    /// hard or easy for both methods, and suits one of them by chance. The second errs `worse` more.
    fn rejections(worse: f64) -> [f64; 2] {
        let (mut rng, mut rejected) = (seed::rng(1, "null"), [0.0; 2]);
        for _ in 0..1_000 {
            let (mut methods, mut lead, mut split) = ([Vec::new(), Vec::new()], 0.0_f64, 0.0_f64);
            for _ in 0..12 {
                let hardness = rng.gen_range(0.0..0.2);
                let rates = [0.0, worse].map(|more| hardness + more + rng.gen_range(0.0..0.3));
                let mut site = [vec![[0.0; 2]], vec![[0.0; 2]]];
                for _ in 0..rng.gen_range(5..60) {
                    let (is_entity, errs) =
                        (rng.gen_bool(0.5), rates.map(|rate| rng.gen_bool(rate)));
                    for (part, errs) in site.iter_mut().zip(errs) {
                        let hits = 2.0 * f64::from(is_entity && !errs);
                        add(part, &vec![[hits, hits + f64::from(errs)]], 1.0);
                    }
                    lead += f64::from(errs[0]) - f64::from(errs[1]);
                    split += f64::from(errs[0] != errs[1]);
                }
                methods.iter_mut().zip(site).for_each(|(parts, part)| parts.push(part));
            }
            rejected[0] += f64::from(p_value(&methods[0], &methods[1], 0) <= LEVEL) / 1e3;
            // McNemar's test.
            rejected[1] += f64::from(lead.abs() > 1.96 * split.sqrt()) / 1e3;
        }
        rejected
    }

    #[test]
    fn site_effects_alone_are_seldom_taken_for_a_difference() {
        let [by_site, by_page] = rejections(0.0);
        let [power, _] = rejections(0.2);
        println!("rejected: {by_site:.3} by site, {by_page:.3} by page, {power:.3} of true gaps");
        assert!((0.02..=0.07).contains(&by_site) && by_page > 0.15 && power > 0.8);
    }

    #[test]
    fn a_method_that_wins_on_every_site_gets_the_sign_test_s_p() {
        let parts = |value, sites| vec![vec![[value, 1.0]]; sites];
        assert_eq!(Test::of(&parts(0.75, 6), &parts(0.5, 6), 0).p, 2.0 / 64.0);
        assert_eq!(Test::of(&parts(0.5, 6), &parts(0.5, 6), 0).p, 1.0);
        assert!(Test::of(&parts(0.75, 40), &parts(0.5, 40), 0).p < 0.001);
    }

    #[test]
    fn holm_matches_a_worked_example() {
        assert_eq!(holm(&[0.125, 0.5, 0.0625, 0.140625]), [0.375, 0.5, 0.25, 0.375]);
    }
}
