use garimpo_learn::eval::bootstrap;
use garimpo_report::Estimate;

/// The mean, with an interval from resampling the values.
pub fn estimate(values: &[f64], seed: u64) -> Estimate {
    let mean = |at: &[usize]| at.iter().map(|&at| values[at]).sum::<f64>() / at.len() as f64;
    Estimate {
        value: mean(&Vec::from_iter(0..values.len())),
        interval: bootstrap::interval(bootstrap::resample(values.len(), seed, mean)),
    }
}
