//! Which page to ask about next: one that the model doubts, that is unlike every page labelled, and
//! whose site and template have had few questions. Worths are logarithms, so these factors add up.

use super::pool::Pool;
use crate::learner::logit;

const NOVELTY_POWER: f64 = 2.0;
const SITE_POWER: f64 = 0.5;
/// Enough to part pages that are worth about the same.
const LUCK_POWER: f64 = 0.1;
/// About the distance between two pages drawn at random. Past it, a page is simply new.
const FAR: f32 = 2.0;
/// A duplicate of a labelled page is still worth a question if the model doubts it.
const LEAST_NOVELTY: f64 = 0.01;
/// Labelling a whole template says no more of its site than this many questions.
const QUESTIONS_OF_A_TEMPLATE: u32 = 5;

/// The open pages, best first. Each counts as answered when the next is chosen, so that they differ.
pub(super) struct Questions<'a> {
    pool: &'a Pool,
    /// For each page; empty while there is no model.
    scores: &'a [f64],
    /// Each open page, with its distance to the nearest page that was asked about.
    open: Vec<(usize, f32)>,
    asked: usize,
    asked_of_site: Vec<u32>,
    asked_of_template: Vec<u32>,
    /// While there is no model: whether the class still to be found is that of the entities.
    lacks_entities: bool,
}

impl<'a> Questions<'a> {
    pub fn new(pool: &'a Pool, scores: &'a [f64], is_skipped: impl Fn(usize) -> bool) -> Self {
        let members = &pool.members;
        let is_open = |page: &usize| members[*page].label.is_none() && !is_skipped(*page);
        let mut questions = Self {
            pool,
            scores,
            open: (0..members.len()).filter(is_open).map(|page| (page, FAR)).collect(),
            asked: 0,
            asked_of_site: vec![0; pool.sites.len()],
            asked_of_template: vec![0; pool.templates.len()],
            lacks_entities: members.iter().all(|member| member.label != Some(true)),
        };
        pool.training_pages().into_iter().for_each(|page| questions.note(page));
        questions
    }

    fn note(&mut self, asked: usize) {
        let pool = self.pool;
        let of_template = &mut self.asked_of_template[pool.members[asked].template];
        *of_template += 1;
        self.asked_of_site[pool.examples[asked].site] +=
            u32::from(*of_template <= QUESTIONS_OF_A_TEMPLATE);
        self.asked += 1;
        for (page, novelty) in &mut self.open {
            *novelty = novelty.min(pool.likeness.distance(*page, asked));
        }
    }

    fn worth(&self, page: usize, novelty: f32) -> f64 {
        let member = &self.pool.members[page];
        let doubt = match self.scores.get(page).copied() {
            Some(score) => -logit(score).abs(),
            // Hints and looks can mislead about a new kind of entity, so they steer every other question.
            None if self.asked.is_multiple_of(2) => {
                let (hint, detail) = (member.hint.unwrap_or(0.5), self.pool.likeness.detail(page));
                match self.lacks_entities {
                    true => hint.max(f64::EPSILON).ln() + detail,
                    false => (1.0 - hint).max(f64::EPSILON).ln() - detail,
                }
            }
            None => 0.0,
        };
        doubt + NOVELTY_POWER * (f64::from(novelty) + LEAST_NOVELTY).ln()
            - SITE_POWER * f64::from(self.asked_of_site[self.pool.examples[page].site]).ln_1p()
            - f64::from(self.asked_of_template[member.template]).ln_1p()
            - LUCK_POWER * (-member.luck.ln()).ln()
    }
}

impl Iterator for Questions<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let worths = self.open.iter().map(|&(page, novelty)| self.worth(page, novelty));
        let (best, _) = worths.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (page, _) = self.open.remove(best);
        self.note(page);
        Some(page)
    }
}
