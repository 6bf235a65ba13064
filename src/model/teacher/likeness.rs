//! How unlike two pages are in shape, which needs no label and no language.

use crate::features::Observation;

/// Each page's measurements, in standard deviations from the pool's mean.
pub struct Likeness {
    /// Each measurement's mean, and the inverse of its deviation.
    scales: Vec<(f32, f32)>,
    points: Vec<Box<[f32]>>,
}

impl Likeness {
    /// With no page added yet.
    pub fn scaled_to(pool: &[&Observation]) -> Self {
        let scale = |place: usize| {
            let values = pool.iter().map(|seen| seen.numbers()[place].ln_1p());
            let known: Vec<_> = values.filter(|value| !value.is_nan()).collect();
            let count = known.len().max(1) as f32;
            let mean = known.iter().sum::<f32>() / count;
            let variance = known.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
            (mean, 1.0 / (variance + 0.01).sqrt())
        };
        let measurements = pool.first().map_or(0, |seen| seen.numbers().len());
        Self { scales: (0..measurements).map(scale).collect(), points: Vec::new() }
    }

    pub fn add(&mut self, seen: &Observation) {
        let standard = |(value, (mean, scale)): (&f32, &(f32, f32))| match value.is_nan() {
            true => 0.0,
            false => ((value.ln_1p() - mean) * scale).clamp(-2.0, 2.0),
        };
        self.points.push(seen.numbers().iter().zip(&self.scales).map(standard).collect());
    }

    /// The mean squared difference: 0 for twins, and about 2 for two pages drawn at random.
    pub fn distance(&self, a: usize, b: usize) -> f32 {
        let pairs = self.points[a].iter().zip(&self.points[b]);
        pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f32>() / self.scales.len().max(1) as f32
    }
}
