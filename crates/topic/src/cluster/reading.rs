//! Documents become bags of terms, each in its own language, and duplicates become one.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use garimpo_base::{Progress, Result};
use garimpo_page::text::{Analyser, Bag, Language, Term};
use rayon::prelude::*;

use crate::documents::Document;

/// The languages are told from this many documents.
const LANGUAGE_SAMPLE: usize = 200;
/// A language found in fewer than one document in this many is taken for a mistake.
const RAREST_LANGUAGE: usize = 20;

/// Documents with the same terms.
pub struct Distinct {
    pub bag: Bag,
    pub duplicates: Vec<usize>,
}

/// An analyser for each language of a collection, the commonest first.
pub struct Readers(Vec<Analyser>);

impl Readers {
    pub fn new(documents: &[(String, Document)], language: Option<Language>) -> Self {
        let languages = language.map_or_else(|| languages_of(documents), |named| vec![named]);
        Self(languages.into_iter().map(Analyser::new).collect())
    }

    pub fn languages(&self) -> Vec<Language> {
        self.0.iter().map(Analyser::language).collect()
    }

    pub fn terms<'a>(&self, document: &'a Document) -> Vec<(Term, &'a str)> {
        let language = (self.0.len() > 1).then(|| Language::detect([&*document.text]));
        let own = self.0.iter().find(|analyser| Some(analyser.language()) == language);
        let analyser = own.unwrap_or(&self.0[0]);
        [analyser.terms(&document.title), analyser.terms(&document.text)].concat()
    }

    /// The distinct documents, in an order of their content, and the names of those with no terms.
    pub fn distinct(
        &self,
        documents: &[(String, Document)],
        progress: &Progress,
    ) -> Result<(Vec<Distinct>, Vec<String>)> {
        let done = AtomicUsize::new(0);
        let read = |(at, (_, document)): (usize, &(String, Document))| {
            progress.step("reading", done.fetch_add(1, Ordering::Relaxed), documents.len())?;
            Ok((self.terms(document).into_iter().map(|(term, _)| term).collect(), at))
        };
        let mut bags: Vec<(Bag, usize)> =
            documents.par_iter().enumerate().map(read).collect::<Result<_>>()?;
        bags.sort_unstable();
        let (mut distinct, mut wordless) = (Vec::<Distinct>::new(), Vec::new());
        for (bag, at) in bags {
            match distinct.last_mut() {
                _ if bag.is_empty() => wordless.push(documents[at].0.clone()),
                Some(last) if last.bag == bag => last.duplicates.push(at),
                _ => distinct.push(Distinct { bag, duplicates: vec![at] }),
            }
        }
        Ok((distinct, wordless))
    }
}

/// Never empty.
fn languages_of(documents: &[(String, Document)]) -> Vec<Language> {
    let mut texts: Vec<&str> = documents.iter().map(|(_, document)| &*document.text).collect();
    texts.sort_unstable();
    let step = texts.len().div_ceil(LANGUAGE_SAMPLE).max(1);
    let sample: Vec<&str> = texts.into_iter().step_by(step).collect();
    let found: Vec<_> = sample.par_iter().filter_map(|text| Language::recognise(text)).collect();
    let votes = |language: &Language| found.iter().filter(|each| *each == language).count();
    let mut languages = Language::ALL.to_vec();
    languages.retain(|language| votes(language) * RAREST_LANGUAGE >= found.len().max(1));
    languages.sort_by_key(|language| Reverse(votes(language)));
    if languages.is_empty() { vec![Language::detect(sample)] } else { languages }
}
