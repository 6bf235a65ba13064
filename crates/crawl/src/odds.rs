pub use garimpo_learn::learner::sigmoid;

/// Log-odds, within bounds: one page that the model is sure of must not outvote its template.
pub fn logit(probability: f64) -> f64 {
    garimpo_learn::learner::logit(probability.clamp(1e-3, 1.0 - 1e-3))
}
