//! Which of the entities that a visit did not find are not yet believed to be gone.

use rustc_hash::FxHashSet;

use super::matching::Fate;
use crate::SiteSummary;
use crate::memory::Past;
use crate::summary::Doubt;

/// Fewer are never a mass.
const LEAST_MASS: usize = 5;
/// Of the entities that lists still link to, a mass is one in this many.
const LISTED_ONE_IN: usize = 20;

#[derive(Default)]
pub struct Holding {
    /// Places among the known entities.
    pub held: FxHashSet<usize>,
    pub doubt: Option<Doubt>,
    pub is_mass: bool,
}

impl Holding {
    pub fn of(past: &Past, fates: &[Fate], summary: &SiteSummary) -> Self {
        let known = past.entities.iter().zip(fates).enumerate();
        let known = known.filter(|(_, (entity, _))| entity.is_listed());
        let lost = known.clone().filter_map(|(at, (entity, fate))| match fate {
            Fate::Lost(_, reason) if *reason != "ended" => Some((at, entity, *reason)),
            _ => None,
        });
        let in_lists = FxHashSet::from_iter(&summary.losses.listed);
        let (mut listed, mut unlisted): (Vec<_>, Vec<_>) =
            lost.partition(|(_, entity, _)| in_lists.contains(&entity.url));
        let is_mass =
            |some: usize, one_in| some >= LEAST_MASS && some * one_in > known.clone().count();
        let are_many_listed = is_mass(listed.len(), LISTED_ONE_IN);
        // A list may keep a few dead links for good, and 410 is never an accident.
        listed.retain(|(_, entity, reason)| {
            are_many_listed
                || !(*reason == "http_410" || entity.was_missing && *reason == "http_404")
        });
        unlisted.retain(|(_, entity, _)| !entity.was_missing && !past.was_emptied);
        let are_many_unlisted = is_mass(unlisted.len(), 2);
        unlisted.retain(|_| are_many_unlisted);

        let (lost, all) = (listed.len() + unlisted.len(), known.clone().count());
        let remedy = if are_many_unlisted {
            "they stay in the table until the next visit finds the same; if the site was down"
        } else {
            "its lists still link to them, so they stay in the table; open one, and once it is back"
        };
        let doubt = unlisted.first().or(listed.first()).map(|(_, entity, _)| Doubt {
            kind: "vanished".to_owned(),
            message: format!(
                "{lost} of its {all} entities did not show on their pages, and {remedy}, run the same command"
            ),
            url: entity.url.to_string(),
        });
        let held = listed.iter().chain(&unlisted).map(|(at, ..)| *at).collect();
        Self { held, doubt, is_mass: are_many_listed || are_many_unlisted }
    }
}
