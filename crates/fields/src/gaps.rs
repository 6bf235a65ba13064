//! Columns that a site leaves empty though sites of its kind fill them.

use crate::Fields;

/// With fewer entities, an empty column is no sign of anything.
const LEAST_ENTITIES: usize = 5;

/// Each such column that most of the entities lack, with how many lack it.
pub fn gaps<'a>(entities: impl Iterator<Item = &'a Fields> + Clone) -> Vec<(&'static str, usize)> {
    let count =
        |holds: &dyn Fn(&Fields) -> bool| entities.clone().filter(|fields| holds(fields)).count();
    let all = count(&|_| true);
    let is_most = |some: usize| all >= LEAST_ENTITIES && 2 * some > all;
    let is_agency =
        is_most(count(&|fields| fields.property_type.is_some() || fields.transaction.is_some()));
    let usual = if is_agency {
        &["title", "price", "area", "address", "image"][..]
    } else {
        &["title", "price", "image"]
    };
    let lacking =
        usual.iter().map(|&name| (name, count(&|fields| !fields.sources.contains_key(name))));
    lacking.filter(|(_, lacking)| is_most(*lacking)).collect()
}
