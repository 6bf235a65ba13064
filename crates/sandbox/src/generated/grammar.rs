//! The rules under `data/`: each names a list of alternative pieces of text.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

macro_rules! with_shared_rules {
    ($language:literal) => {
        LazyLock::new(|| {
            let text = concat!(
                include_str!("../../data/markup.toml"),
                include_str!("../../data/urls.toml"),
                include_str!(concat!("../../data/", $language, ".toml")),
            );
            toml::from_str(text).expect("the bundled rules are lists of strings")
        })
    };
}

pub static PORTUGUESE: LazyLock<Grammar> = with_shared_rules!("pt");
pub static ENGLISH: LazyLock<Grammar> = with_shared_rules!("en");

#[derive(Debug, Deserialize)]
pub struct Grammar(BTreeMap<String, Vec<String>>);

impl Grammar {
    /// Only bundled rules name rules, so a missing one is a bug and never bad input.
    pub fn rule(&self, name: &str) -> &[String] {
        self.0.get(name).unwrap_or_else(|| panic!("the bundled rules lack `{name}`"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_languages_have_the_same_rules() {
        assert_eq!(Vec::from_iter(PORTUGUESE.0.keys()), Vec::from_iter(ENGLISH.0.keys()));
    }
}
