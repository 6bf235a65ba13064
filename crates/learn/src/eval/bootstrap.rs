//! 95% intervals by resampling whole sites, because pages of one site are not independent.

use rand::Rng;

pub const RESAMPLES: usize = 2000;

/// Calls `measure` on each resample: `units` indices drawn with replacement. With one seed and
/// number of units every caller sees the same resamples, so their figures can be paired.
pub fn resample<T>(units: usize, seed: u64, mut measure: impl FnMut(&[usize]) -> T) -> Vec<T> {
    if units < 2 {
        return Vec::new();
    }
    let mut rng = garimpo_base::seed::rng(seed, "bootstrap");
    let mut drawn = vec![0; units];
    let mut next = || {
        // As u32, so that the draws do not depend on the machine's word size.
        drawn.fill_with(|| rng.gen_range(0..units as u32) as usize);
        measure(&drawn)
    };
    (0..RESAMPLES).map(|_| next()).collect()
}

/// The 2.5th and 97.5th percentiles.
pub fn interval(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some([*values.get(tail)?, values[values.len() - 1 - tail]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_share_is_the_textbook_one() {
        // 200 of 400: 0.5 ± 1.96 × √(0.25 / 400).
        let shares =
            resample(400, 7, |drawn| drawn.iter().filter(|&&n| n < 200).count() as f64 / 400.0);
        let [low, high] = interval(shares).unwrap();
        assert!((low - 0.451).abs() < 0.006 && (high - 0.549).abs() < 0.006, "{low} {high}");
    }

    #[test]
    fn one_site_gives_no_interval() {
        assert_eq!(interval(resample(1, 7, |_| 1.0)), None);
    }
}
