//! A logistic model that learns from one example at a time, and knows how sure it is of each weight.

use crate::crawl::sigmoid;

/// An index into the weights; the same one names the same trait of a link in every model.
pub type Trait = u32;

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
        self.weights.fill(Weight::default());
    }

    /// What the site has taught of these traits, in log-odds. Each comes with its prior variance.
    pub fn shift(&self, traits: impl Iterator<Item = (Trait, f32)>) -> f64 {
        traits
            .filter_map(|(name, _)| self.weights.get(name as usize))
            .map(|weight| weight.mean)
            .sum()
    }

    /// The variance of `shift`.
    pub fn doubt(&self, traits: impl Iterator<Item = (Trait, f32)>) -> f64 {
        traits.map(|(name, prior)| 1.0 / (1.0 / f64::from(prior) + self.weights.get(name as usize).map_or(0.0, |weight| weight.evidence))).sum()
    }

    /// One step of Laplace's approximation, for an `outcome` from 0 to 1.
    pub fn learn(
        &mut self,
        prior: f64,
        traits: impl Iterator<Item = (Trait, f32)> + Clone,
        outcome: f64,
    ) {
        let needed = traits.clone().map(|(name, _)| name as usize + 1).max().unwrap_or(0);
        self.weights.resize(needed.max(self.weights.len()), Weight::default());
        let variance =
            |weight: &Weight, prior: f32| 1.0 / (1.0 / f64::from(prior) + weight.evidence);
        let total: f64 =
            traits.clone().map(|(name, prior)| variance(&self.weights[name as usize], prior)).sum();
        let before = prior + self.shift(traits.clone());
        // The surprise that is left after the step solves `error = outcome - sigmoid(before + total * error)`.
        let (mut low, mut high) = (-1.0, 1.0);
        for _ in 0..12 {
            let error = (low + high) / 2.0;
            *(if error > outcome - sigmoid(before + total * error) {
                &mut high
            } else {
                &mut low
            }) = error;
        }
        let error = (low + high) / 2.0;
        let after = outcome - error;
        for (name, prior) in traits {
            let weight = &mut self.weights[name as usize];
            let own = variance(weight, prior);
            let information = (after * (1.0 - after)).max(0.02);
            weight.mean += own * error;
            weight.evidence =
                weight.evidence * self.memory + information / (1.0 + information * (total - own));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_outcomes_overturn_the_prior_of_their_own_traits_only() {
        let mut beliefs = Beliefs::new(0.9);
        let traits = |name| [(name, 4.0)].into_iter();
        (0..4).for_each(|_| beliefs.learn(-3.0, traits(1), 1.0));
        assert!(sigmoid(-3.0 + beliefs.shift(traits(1))) > 0.5);
        assert_eq!(beliefs.shift(traits(0)), 0.0);
        (0..8).for_each(|_| beliefs.learn(-3.0, traits(1), 0.0));
        assert!(sigmoid(-3.0 + beliefs.shift(traits(1))) < 0.25);
    }
}
