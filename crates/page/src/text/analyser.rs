//! Text to terms: words without the stop words, cut to their stems, with synonyms made one.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{lower, tokens};
use super::{Bag, Language, Term, Thesaurus, fold, is_number};

/// A longer run of letters is encoded data, not a word.
const MAX_WORD_BYTES: usize = 100;
const MAX_REMEMBERED_WORDS: usize = 500_000;

pub struct Analyser {
    language: Language,
    stop_words: FxHashSet<String>,
    /// The leading term of each term that is in a concept.
    concepts: FxHashMap<Term, Term>,
    /// The term of each token met so far: stemming costs twenty times a look-up.
    remembered: RwLock<FxHashMap<Box<str>, Option<Term>>>,
}

impl Analyser {
    pub fn new(language: Language) -> Self {
        // People often leave accents out: `nao` is as empty as `não`.
        let spellings = |word: &&str| [(*word).to_owned(), fold(word)];
        let stop_words = language.stop_words().iter().flat_map(spellings).collect();
        Self { language, stop_words, concepts: FxHashMap::default(), remembered: RwLock::default() }
    }

    /// Makes each of `leaders`, in order, one term with those of its synonyms that are still free.
    /// A word that was taken leads nothing, so synonyms of synonyms never chain.
    pub fn with_synonyms<'a>(
        self,
        thesaurus: &Thesaurus,
        leaders: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut concepts = FxHashMap::default();
        for word in leaders {
            let Some(leader) = self.term(word).filter(|term| !concepts.contains_key(term)) else {
                continue;
            };
            concepts.insert(leader, leader);
            let single = thesaurus.synonyms(word).into_iter().filter(|s| tokens(s).count() == 1);
            for synonym in single.filter_map(|synonym| self.term(tokens(synonym).next()?)) {
                concepts.entry(synonym).or_insert(leader);
            }
        }
        Self { concepts, remembered: RwLock::default(), ..self }
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// The term of one token; none for a stop word, a number or a single letter.
    pub fn term(&self, token: &str) -> Option<Term> {
        if token.len() > MAX_WORD_BYTES || is_number(token) {
            return None;
        }
        let word = lower(token);
        if word.chars().nth(1).is_none() || self.stop_words.contains(&*word) {
            return None;
        }
        let stem = self.language.stem(&word);
        // Tamil's vowels are combining marks.
        let term =
            if self.language == Language::Tamil { Term::of(&stem) } else { Term::of(&fold(&stem)) };
        Some(self.concepts.get(&term).copied().unwrap_or(term))
    }

    /// Each term of a text in order, with its word as a slice of the text.
    pub fn terms<'a>(&self, text: &'a str) -> Vec<(Term, &'a str)> {
        let mut new = FxHashMap::default();
        let remembered = self.remembered.read().unwrap_or_else(PoisonError::into_inner);
        let term_of = |token: &'a str| {
            let known = remembered.get(token).copied();
            let term =
                known.unwrap_or_else(|| *new.entry(token).or_insert_with(|| self.term(token)));
            Some((term?, token))
        };
        let words = tokens(text).filter(|token| !is_number(token) && token.len() <= MAX_WORD_BYTES);
        let terms = words.filter_map(term_of).collect();
        let has_room = remembered.len() < MAX_REMEMBERED_WORDS;
        drop(remembered);
        // Remembering is never worth waiting for another thread.
        if has_room && let Ok(mut remembered) = self.remembered.try_write() {
            remembered.extend(new.into_iter().map(|(token, term)| (token.into(), term)));
        }
        terms
    }

    pub fn bag(&self, text: &str) -> Bag {
        self.terms(text).into_iter().map(|(term, _)| term).collect()
    }
}

/// How texts write their terms, so that people are shown words, not stems.
#[derive(Debug, Default)]
pub struct Spellings(FxHashMap<Term, BTreeMap<String, usize>>);

impl Spellings {
    /// Counts words as [`Analyser::terms`] gives them.
    pub fn add<'a>(&mut self, terms: impl IntoIterator<Item = (Term, &'a str)>) {
        for (term, word) in terms {
            *self.0.entry(term).or_default().entry(lower(word).into_owned()).or_default() += 1;
        }
    }

    /// The commonest word of a term, in lower case.
    pub fn word(&self, term: Term) -> Option<&str> {
        let commonest = self.0.get(&term)?.iter().rev().max_by_key(|(_, count)| **count);
        commonest.map(|(word, _)| word.as_str())
    }
}
