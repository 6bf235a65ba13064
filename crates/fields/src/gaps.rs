//! Columns that a site leaves empty though sites of its kind fill them.

use crate::Fields;

/// With fewer entities, an empty column is no sign of anything.
const LEAST_ENTITIES: usize = 5;
/// Each with whether only agencies fill it.
const USUAL: [(&str, bool); 5] =
    [("title", false), ("price", false), ("area", true), ("address", true), ("image", false)];

/// Counts them over a site's entities, one at a time.
#[derive(Default)]
pub struct Gaps {
    entities: usize,
    properties: usize,
    lacking: [usize; USUAL.len()],
}

impl Gaps {
    pub fn add(&mut self, fields: &Fields) {
        self.entities += 1;
        self.properties +=
            usize::from(fields.property_type.is_some() || fields.transaction.is_some());
        for (lacking, (name, _)) in self.lacking.iter_mut().zip(USUAL) {
            *lacking += usize::from(!fields.sources.contains_key(name));
        }
    }

    /// Each such column that most of the entities lack, with how many lack it.
    pub fn found(&self) -> Vec<(&'static str, usize)> {
        let is_most = |some: usize| self.entities >= LEAST_ENTITIES && 2 * some > self.entities;
        let columns = USUAL.into_iter().zip(self.lacking);
        columns
            .filter(|((_, is_of_agencies), lacking)| {
                is_most(*lacking) && (!is_of_agencies || is_most(self.properties))
            })
            .map(|((name, _), lacking)| (name, lacking))
            .collect()
    }
}

pub fn gaps<'a>(entities: impl Iterator<Item = &'a Fields>) -> Vec<(&'static str, usize)> {
    let mut gaps = Gaps::default();
    entities.for_each(|fields| gaps.add(fields));
    gaps.found()
}
