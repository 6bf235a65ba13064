//! What to ask a search engine.

use garimpo_page::text::{Frequencies, Thesaurus, Vector, tokens};

use super::{Profile, weigh};

/// Engines want every word on a page, so longer queries soon find nothing.
pub const QUERY_TERMS: usize = 3;
const EXAMPLES_ASKED_ABOUT: usize = 5;
const WIDENED: usize = 3;

impl Profile {
    /// The terms that most stand for the topic. Squares favour what one example dwells on over
    /// the common words that all of them use a little, which no IDF is yet there to tell.
    pub fn key_terms(&self) -> Vector {
        let vectors = self.bags.iter().map(|bag| weigh(bag, &Frequencies::default()));
        let vectors: Vec<_> = vectors.collect();
        vectors.iter().flat_map(Vector::iter).map(|(term, weight)| (term, weight.powi(2))).collect()
    }
}

/// Each query as its words, heaviest first: the topic's, then each example's, then the topic's
/// with a synonym in place of a word. Engines do not agree on a way to write "or".
pub fn queries(profile: &Profile, thesaurus: Option<&Thesaurus>, terms: usize) -> Vec<Vec<String>> {
    let words = |vector: &Vector| {
        Vec::from_iter(profile.words(vector, terms).into_iter().map(str::to_owned))
    };
    let main = words(&profile.key_terms());
    let frequencies = profile.frequencies();
    let stride = profile.bags.len().div_ceil(EXAMPLES_ASKED_ABOUT).max(1);
    let own = profile.bags.iter().step_by(stride).map(|bag| words(&weigh(bag, &frequencies)));
    let widened = main.iter().enumerate().filter_map(|(at, word)| {
        let synonym = *thesaurus?.synonyms(word).first()?;
        let mut query = main.clone();
        // Marks such as `!` and `-` are commands to an engine.
        query[at] = Vec::from_iter(tokens(synonym)).join(" ");
        Some(query)
    });
    let mut queries: Vec<Vec<String>> = Vec::new();
    for query in [main.clone()].into_iter().chain(own).chain(widened.take(WIDENED)) {
        if !queries.iter().any(|earlier| query.iter().all(|word| earlier.contains(word))) {
            queries.push(query);
        }
    }
    queries
}
