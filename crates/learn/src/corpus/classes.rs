//! Corpora whose labels name more than two classes, such as detail, listing and other.

use std::collections::BTreeMap;

use garimpo_base::counted;

use super::Entry;
use super::columns::is_among;
use super::labels::{meaning, spelling};

const DETAIL: &str = "detail details detailpage detalhe detalhes detalle";
/// A label on fewer rows is taken for a slip, unless the entities are called detail pages.
const LEAST_ROWS: usize = 3;
const MOST_CLASSES: usize = 30;

pub fn is_detail(label: &str) -> bool {
    is_among(&spelling(label), DETAIL)
}

/// One key for the labels that mean the same.
fn key(label: &str) -> String {
    let meaning = meaning(label).or(is_detail(label).then_some(true));
    meaning.map_or_else(|| spelling(label), |is_entity| u8::from(is_entity).to_string())
}

/// Gives each entry, whose `class` is its label as written, its class and its label. Says which the
/// classes are, or gives none if those labels do not make three classes or more.
pub fn settle(entries: &mut [Entry]) -> Option<String> {
    let mut classes = BTreeMap::<String, (String, usize)>::new();
    let is_number = |label: &str| spelling(label).parse::<f64>().is_ok();
    for label in entries.iter().filter_map(|entry| entry.class.as_ref()) {
        let (name, rows) = classes.entry(key(label)).or_insert((label.clone(), 0));
        if is_number(name) && !is_number(label) {
            name.clone_from(label);
        }
        *rows += 1;
    }
    let numbers = classes.values().filter(|(name, _)| is_number(name)).count();
    let is_deliberate = classes.values().any(|(name, _)| is_detail(name))
        || classes.values().all(|(_, rows)| *rows >= LEAST_ROWS)
            && [0, classes.len()].contains(&numbers);
    if !(3..=MOST_CLASSES).contains(&classes.len()) || !is_deliberate {
        return None;
    }
    let entity = classes.get("1").or(classes.values().next())?.0.clone();
    for entry in entries {
        let Some(label) = &entry.class else { continue };
        let name = &classes[&key(label)].0;
        (entry.label, entry.class) = (Some(*name == entity), Some(name.clone()));
    }
    let sizes = classes.values().map(|(name, rows)| format!("{name} ({})", counted(*rows, "row")));
    Some(format!(
        "the labels name {} classes: {}. {entity} counts as the entities; for two classes, name the \
         entities with --positive",
        classes.len(),
        Vec::from_iter(sizes).join(", ")
    ))
}

/// The classes of some entries, the entities' first; none if they have only two.
pub fn names(entries: &[Entry]) -> Vec<String> {
    let classes = entries.iter().filter_map(|e| Some((e.label != Some(true), e.class.clone()?)));
    std::collections::BTreeSet::from_iter(classes).into_iter().map(|(_, name)| name).collect()
}

/// The place of an entry's class among `names`. With no names, 0 is for an entity and 1 for any other.
pub fn place(entry: &Entry, names: &[String]) -> usize {
    let named = names.iter().position(|name| Some(name) == entry.class.as_ref());
    named.unwrap_or(usize::from(entry.label != Some(true)))
}
