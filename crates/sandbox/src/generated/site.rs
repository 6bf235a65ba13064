//! A site's recipe, and the habits that follow from it.

use std::sync::Arc;

use garimpo_base::seed::{self, Rng};
use rand::Rng as _;
use serde::{Deserialize, Serialize};

use super::grammar::{self, Grammar};
use super::names;
use super::stock::Stock;

pub const MAX_LISTINGS: u32 = 1_000_000;

/// All that a site is made from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteRecipe {
    pub seed: u64,
    pub number: u32,
    pub listings: u32,
}

#[derive(Debug, Clone)]
pub struct GeneratedSite {
    pub(super) recipe: SiteRecipe,
    /// Decides each of the site's habits; see [`Self::habit`].
    pub(super) salt: u64,
    pub(super) grammar: &'static Grammar,
    /// From 1 on a site that changes, which also has an `offer`; else 0.
    pub(super) week: u32,
    pub(super) offer: Option<Stock>,
    pub(super) last_week: Option<Arc<Self>>,
}

impl GeneratedSite {
    pub fn new(recipe: SiteRecipe) -> Self {
        let salt = seed::rng(recipe.seed, &format!("site {}", recipe.number)).r#gen();
        let is_english = recipe.number % 5 == 3;
        let grammar = if is_english { &*grammar::ENGLISH } else { &*grammar::PORTUGUESE };
        Self { recipe, salt, grammar, week: 0, offer: None, last_week: None }
    }

    pub fn is_changing(&self) -> bool {
        self.week > 0
    }

    pub fn name(&self) -> String {
        format!("site-{:03}", self.recipe.number)
    }

    /// A made-up host, different for each site number.
    pub fn host(&self) -> String {
        format!("{}-{}.example", self.agency(), self.usual("host_suffix"))
    }

    pub(super) fn agency(&self) -> String {
        names::spell(u64::from(self.recipe.number) + self.recipe.seed % 1000 * 311)
    }

    pub(super) fn rng(&self, purpose: &str) -> Rng {
        seed::rng(self.salt, purpose)
    }

    /// A number below `options` that this site always gives for `topic`. A page asks hundreds of
    /// times, so this is a plain multiplicative hash and not a seeded generator.
    pub(super) fn habit(&self, topic: &str, options: u32) -> u32 {
        let hash = topic.bytes().fold(self.salt, |hash, byte| {
            (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        (hash >> 32) as u32 % options
    }

    /// The alternative of a rule that this site always uses.
    pub(super) fn usual(&self, rule: &str) -> &'static str {
        let alternatives = self.grammar.rule(rule);
        &alternatives[self.habit(rule, alternatives.len() as u32) as usize]
    }
}
