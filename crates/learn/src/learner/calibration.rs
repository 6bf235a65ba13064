//! Turning scores into probabilities.

use super::training::Tally;

pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The inverse of [`sigmoid`], finite even at 0 and 1.
pub fn logit(probability: f64) -> f64 {
    let probability = probability.clamp(1e-15, 1.0 - 1e-15);
    (probability / (1.0 - probability)).ln()
}

/// ln(1 + eˣ), without overflow.
pub(super) fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Platt scaling: log-odds = slope × score + offset.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Platt {
    pub slope: f64,
    pub offset: f64,
}

impl Platt {
    pub const IDENTITY: Self = Self { slope: 1.0, offset: 0.0 };

    pub fn probability(&self, score: f64) -> f64 {
        sigmoid(self.log_odds(score))
    }

    fn log_odds(&self, score: f64) -> f64 {
        self.slope * score + self.offset
    }

    /// Fit it on scores of rows that the scorer never saw. It never reverses their order: scores
    /// that do not rise with the label, or labels of one class, give [`Self::IDENTITY`].
    /// Without `free_offset`, a score of 0 keeps probability 0.5.
    pub fn fit(scores: &[f64], y: &[bool], weights: Option<&[f64]>, free_offset: bool) -> Self {
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let total: Tally = y.iter().enumerate().map(|(row, &y)| Tally::of(y, weight(row))).sum();
        if total.minority() <= 0.0 {
            return Self::IDENTITY;
        }
        // Targets just short of 0 and 1 keep the slope finite when the scores part the classes.
        let targets = [1.0 / (total.negative + 2.0), 1.0 - 1.0 / (total.positive + 2.0)];
        let points = || {
            let rows = scores.iter().zip(y).enumerate();
            rows.map(|(row, (&score, &y))| (score, targets[usize::from(y)], weight(row)))
        };
        let loss = |platt: &Self| -> f64 {
            let each = |(score, target, weight): (f64, f64, f64)| {
                weight * (softplus(platt.log_odds(score)) - target * platt.log_odds(score))
            };
            points().map(each).sum()
        };

        let mut platt = Self { slope: 0.0, offset: 0.0 };
        for _ in 0..100 {
            let (mut by_slope, mut by_offset) = (0.0, 0.0);
            let (mut slope_curve, mut cross_curve, mut offset_curve) = (1e-9, 0.0, 1e-9);
            for (score, target, weight) in points() {
                let p = platt.probability(score);
                let (miss, curve) = (weight * (p - target), weight * p * (1.0 - p));
                by_slope += miss * score;
                slope_curve += curve * score * score;
                if free_offset {
                    by_offset += miss;
                    cross_curve += curve * score;
                    offset_curve += curve;
                }
            }
            let determinant = slope_curve * offset_curve - cross_curve * cross_curve;
            let slope_step = (cross_curve * by_offset - offset_curve * by_slope) / determinant;
            let offset_step = (cross_curve * by_slope - slope_curve * by_offset) / determinant;
            let to_beat = loss(&platt) * (1.0 - 1e-12);
            let better = halvings()
                .map(|length| Self {
                    slope: platt.slope + length * slope_step,
                    offset: platt.offset + length * offset_step,
                })
                .find(|next| loss(next) < to_beat);
            let Some(better) = better else { break };
            platt = better;
        }
        if platt.slope > 0.0 { platt } else { Self::IDENTITY }
    }
}

/// The step lengths that a line search tries.
pub(super) fn halvings() -> impl Iterator<Item = f64> {
    (0..30).map(|times| 0.5f64.powi(times))
}
