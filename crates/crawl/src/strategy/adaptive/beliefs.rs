//! A logistic model that learns from one example at a time, and knows how sure it is of each weight.

use crate::odds::sigmoid;

#[derive(Clone, Copy)]
pub struct Trait {
    /// An index into the weights.
    pub id: u32,
    /// How far its weight is expected to stray from 0.
    pub variance: f32,
}

#[derive(Clone, Copy, Default)]
struct Weight {
    mean: f64,
    /// What the examples have added to the prior's precision.
    evidence: f64,
}

pub struct Beliefs {
    weights: Vec<Weight>,
    /// The share of a weight's evidence that outlives each example, so that a spent pool is let go.
    memory: f64,
}

impl Beliefs {
    pub fn new(memory: f64) -> Self {
        Self { weights: Vec::new(), memory }
    }

    pub fn forget(&mut self) {
        self.weights.clear();
    }

    fn weight(&self, of: Trait) -> Weight {
        self.weights.get(of.id as usize).copied().unwrap_or_default()
    }

    fn variance(&self, of: Trait) -> f64 {
        1.0 / (1.0 / f64::from(of.variance) + self.weight(of).evidence)
    }

    /// What the examples have taught of these traits, in log-odds.
    pub fn shift(&self, traits: impl Iterator<Item = Trait>) -> f64 {
        traits.map(|each| self.weight(each).mean).sum()
    }

    /// The variance of [`Self::shift`].
    pub fn doubt(&self, traits: impl Iterator<Item = Trait>) -> f64 {
        traits.map(|each| self.variance(each)).sum()
    }

    /// One step of Laplace's approximation, for an `outcome` from 0 to 1.
    pub fn learn(&mut self, prior: f64, traits: impl Iterator<Item = Trait> + Clone, outcome: f64) {
        let (before, doubt) = (prior + self.shift(traits.clone()), self.doubt(traits.clone()));
        // The error that is left after the step solves `error = outcome - sigmoid(before + doubt * error)`.
        let (mut low, mut high) = (-1.0, 1.0);
        for _ in 0..12 {
            let error = (low + high) / 2.0;
            let is_too_high = error > outcome - sigmoid(before + doubt * error);
            *(if is_too_high { &mut high } else { &mut low }) = error;
        }
        let error = (low + high) / 2.0;
        let information = ((outcome - error) * (1.0 - outcome + error)).max(0.02);
        for each in traits {
            let own = self.variance(each);
            self.weights.resize(self.weights.len().max(each.id as usize + 1), Weight::default());
            let weight = &mut self.weights[each.id as usize];
            weight.mean += own * error;
            weight.evidence =
                weight.evidence * self.memory + information / (1.0 + information * (doubt - own));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_outcomes_overturn_the_prior_of_their_own_traits_only() {
        let mut beliefs = Beliefs::new(0.9);
        let traits = |id| [Trait { id, variance: 4.0 }].into_iter();
        (0..4).for_each(|_| beliefs.learn(-3.0, traits(1), 1.0));
        assert!(sigmoid(-3.0 + beliefs.shift(traits(1))) > 0.5);
        assert!(beliefs.doubt(traits(1)) < 2.0);
        assert_eq!((beliefs.shift(traits(0)), beliefs.doubt(traits(0))), (0.0, 4.0));
        (0..8).for_each(|_| beliefs.learn(-3.0, traits(1), 0.0));
        assert!(sigmoid(-3.0 + beliefs.shift(traits(1))) < 0.25);
    }
}
