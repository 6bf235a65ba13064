//! What the shape of pages tells with no label and in any language: how unlike two are, and which
//! look like a page about one thing.

use crate::features::{FeatureSet, Observation, Task, number_names};

/// Measurements that tend to be high on a page about one thing, whatever the thing is.
const DETAILS: [&str; 8] = [
    "url_longest_number",
    "url_slug_words",
    "heading_in_title",
    "heading_words",
    "own_text_share",
    "labels_with_digits",
    "gallery",
    "declares_one_thing",
];

/// Each page's measurements, in standard deviations from the pool's mean.
pub struct Likeness {
    /// Each measurement's mean, and the inverse of its deviation.
    scales: Vec<(f32, f32)>,
    points: Vec<Box<[f32]>>,
    /// Where each of [`DETAILS`] stands in a point.
    details: [usize; DETAILS.len()],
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
        let names = number_names(Task::Page, FeatureSet::Rich);
        let place = |name| names.iter().position(|known| *known == name).expect("it is measured");
        Self {
            scales: (0..names.len()).map(scale).collect(),
            points: Vec::new(),
            details: DETAILS.map(place),
        }
    }

    pub fn add(&mut self, seen: &Observation) {
        let standard = |(value, (mean, scale)): (&f32, &(f32, f32))| match value.is_nan() {
            true => 0.0,
            false => ((value.ln_1p() - mean) * scale).clamp(-2.0, 2.0),
        };
        self.points.push(seen.numbers().iter().zip(&self.scales).map(standard).collect());
    }

    /// How much more than the pool's usual page this one looks to be about one thing.
    pub fn detail(&self, page: usize) -> f64 {
        self.details.iter().map(|&place| f64::from(self.points[page][place])).sum()
    }

    /// The mean squared difference: 0 for duplicates, and about 2 for two pages drawn at random.
    pub fn distance(&self, a: usize, b: usize) -> f32 {
        let pairs = self.points[a].iter().zip(&self.points[b]);
        pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f32>() / self.scales.len() as f32
    }
}
