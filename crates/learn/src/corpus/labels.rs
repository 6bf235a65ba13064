//! The ways in which people write "entity" and "other".

use std::collections::BTreeSet;

use garimpo_base::{Error, Result};
use garimpo_page::text;

use super::columns::is_among;
use super::sheet::key;
use super::wording::some_of;

const ENTITY: &str = "pos positive positives positivo positivos positiva positivas true t \
    verdadeiro v yes y sim s si entity entities entidade entidades relevant relevante relevantes";
const OTHER: &str = "neg negative negatives negativo negativos negativa negativas false f falso \
    no n nao other others outro outros outra outras nonentity notentity naoentidade irrelevant \
    irrelevante irrelevantes nonrelevant notrelevant naorelevante naorelevantes";

/// Whether a common spelling of a label means "entity".
pub fn meaning(label: &str) -> Option<bool> {
    match spelling(label).as_str() {
        "1" | "+" => Some(true),
        "0" | "-1" => Some(false),
        word if is_among(word, ENTITY) => Some(true),
        word if is_among(word, OTHER) => Some(false),
        _ => None,
    }
}

/// What the name of a file or a folder says beyond doubt: `pos`, `Negative pages`, but not `1`.
pub fn meaning_of_name(name: &str) -> Option<bool> {
    const FILLER: &str = "page pages pagina paginas url urls link links examples exemplos samples";
    let words = text::tokens(name).map(key).filter(|word| !is_among(word, FILLER));
    meaning(&Some(words.collect::<String>()).filter(|word| word.len() > 2)?)
}

/// One form for `Não` and `nao`, and for `1`, `+1` and `1,0`.
pub fn spelling(label: &str) -> String {
    match label.replace(',', ".").replace('−', "-").parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) => Some(key(label)).filter(|key| !key.is_empty()).unwrap_or_else(|| label.into()),
    }
}

/// Reads labels by their common meaning, or by the user's word for entities.
pub struct Labels<'a> {
    positive: Option<&'a str>,
    /// The spellings that were read as "other", and as "entity".
    seen: [BTreeSet<String>; 2],
}

impl<'a> Labels<'a> {
    pub fn new(positive: Option<&'a str>) -> Self {
        Self { positive, seen: Default::default() }
    }

    /// Whether the user named the entities' label, so that any word may be a label.
    pub fn is_named(&self) -> bool {
        self.positive.is_some()
    }

    pub fn read(&mut self, label: &str) -> Result<bool, String> {
        let is_entity = match self.positive {
            Some(positive) => {
                let is_synonym = meaning(label).is_some() && meaning(label) == meaning(positive);
                is_synonym || spelling(label) == spelling(positive)
            }
            None => meaning(label).ok_or_else(|| {
                format!(
                    "unknown label {label:?}; use 1 for an entity and 0 for any other page, \
                     or name the entities' label with --positive"
                )
            })?,
        };
        self.seen[usize::from(is_entity)].insert(spelling(label));
        Ok(is_entity)
    }

    /// Checks the labels as a whole, and gives a warning if they call for one.
    pub fn finish(self) -> Result<Option<String>> {
        let [others, entities] = &self.seen;
        match self.positive {
            Some(positive) if entities.is_empty() && !others.is_empty() => {
                let labels = some_of(others);
                Err(Error::input(format!(
                    "no page has the label {positive:?} that --positive names; the labels are {labels}"
                )))
            }
            Some(_) if others.len() > 1 => {
                Ok(Some(format!("these labels all count as \"other\": {}", some_of(others))))
            }
            None if others.contains("0") && others.contains("-1") => Err(Error::input(
                "the labels include both 0 and -1, so one may mean \"not labelled\"; \
                 remove those rows, or pass --positive 1 to count both as \"other\"",
            )),
            _ => Ok(None),
        }
    }
}
