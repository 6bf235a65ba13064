//! The quality gate: the least that figures of `metrics.json` may be.

use std::str::FromStr;

use garimpo_base::{Error, Result};
use serde_json::Value;

use super::section::Section;

/// The lists of `metrics.json` that floors apply to.
const LISTS: [&str; 5] = ["results", "crawls", "crawls_by_site", "labelling", "topics"];
/// What tells a list's rows apart.
const NAMES: [&str; 8] =
    ["run", "task", "features", "learner", "training_sites", "strategy", "labels", "site"];
/// The figures of which more is better.
const FIGURES: [&str; 14] = [
    "macro_f1",
    "precision",
    "recall",
    "f1",
    "accuracy",
    "pr_area",
    "roc_area",
    "site_mean_f1",
    "site_mean_accuracy",
    "efficiency",
    "harvest_to_90",
    "harvest_ratio",
    "raw_harvest_ratio",
    "score",
];

/// The least that figures of an evaluation may be. Parse one from text such as `f1=0.85`.
#[derive(Debug, Clone)]
pub struct Floor {
    names: Vec<(&'static str, String)>,
    least: Vec<(&'static str, f64)>,
}

impl Floor {
    pub(super) fn read(section: &mut Section) -> Result<Self> {
        let mut floor = Self { names: Vec::new(), least: Vec::new() };
        for name in NAMES {
            floor.names.extend(section.get::<Value>(name)?.map(|value| (name, text_of(&value))));
        }
        for figure in FIGURES {
            let Some(least) = section.get::<f64>(figure)? else { continue };
            if !(0.0..=1.0).contains(&least) {
                return Err(section.error(
                    figure,
                    format!("the floor of `{figure}` must be from 0 to 1, such as 0.85"),
                ));
            }
            floor.least.push((figure, least));
        }
        if floor.least.is_empty() && !section.has_keys_left() {
            return Err(section.error("f1", "this floor has no figure; add one, such as f1 = 0.85"));
        }
        Ok(floor)
    }

    /// Rows of single sites are held only to floors that name a site.
    fn applies_to(&self, row: &Value) -> bool {
        let is_named = |(name, wanted): &(&str, String)| {
            row.get(name)
                .is_some_and(|given| text_of(given).to_lowercase() == wanted.to_lowercase())
        };
        let names_a_site = self.names.iter().any(|(name, _)| *name == "site");
        self.names.iter().all(is_named) && (names_a_site || row.get("site").is_none())
    }

    /// A line for each figure under this floor. A floor that holds nothing up is an error, so
    /// that a renamed learner cannot pass by going unchecked.
    pub(crate) fn shortfalls(&self, metrics: &Value) -> Result<Vec<String>> {
        let rows = LISTS.iter().filter_map(|list| metrics[list].as_array()).flatten();
        let mut shortfalls = Vec::new();
        for &(figure, least) in &self.least {
            let held: Vec<_> = rows
                .clone()
                .filter(|row| self.applies_to(row) && row.get(figure).is_some())
                .collect();
            if held.is_empty() {
                let names: String = self
                    .names
                    .iter()
                    .map(|(name, wanted)| format!(", {name} {wanted:?}"))
                    .collect();
                return Err(Error::input(format!(
                    "no result matches the floor of {figure}{names}; use the names that metrics.json gives"
                )));
            }
            for row in held {
                let found = match row[figure].as_f64() {
                    Some(found) if found >= least => continue,
                    Some(found) => format!("{:.4}", (found * 1e4).floor() / 1e4),
                    None => "undefined".to_owned(),
                };
                let names: Vec<_> =
                    NAMES.iter().filter_map(|name| row.get(name)).map(text_of).collect();
                shortfalls.push(format!(
                    "{}: {figure} is {found}, under its floor of {least}",
                    names.join(", ")
                ));
            }
        }
        Ok(shortfalls)
    }
}

/// `f1=0.85`, as a flag gives it.
impl FromStr for Floor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('=').and_then(|(figure, least)| {
            let figure =
                FIGURES.into_iter().find(|known| known.eq_ignore_ascii_case(figure.trim()))?;
            Some((figure, least.trim().parse().ok().filter(|least| (0.0..=1.0).contains(least))?))
        });
        parsed.map(|least| Self { names: Vec::new(), least: vec![least] }).ok_or_else(|| {
            format!(
                "give a figure and a value from 0 to 1, such as f1=0.85; the figures are {}",
                FIGURES.join(", ")
            )
        })
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
