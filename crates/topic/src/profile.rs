//! What the example documents are about.

use std::sync::Arc;

use garimpo_base::{Result, hex};
use garimpo_page::text::{
    Analyser, Bag, Frequencies, Language, Spellings, Term, Thesaurus, Vector, tokens,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::embedding::{Embedder, Embedding, lead, mean, unit};

/// Between the raw count and its logarithm, which lets the passing mentions of a long page
/// outweigh its subject.
const COUNT_POWER: f32 = 0.8;
/// IDF comes from the pages fetched, where the topic's own terms are common, so it is softened.
const IDF_POWER: f32 = 0.7;
/// How many times more a term counts when every example has it.
const MAX_AGREEMENT: f32 = 5.0;
/// The heaviest terms of the examples, which take in their synonyms.
const CONCEPTS: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Example {
    /// Its path or URL, as the user gave it.
    pub name: String,
    pub text: String,
}

pub struct Profile {
    /// In order of their text, so that the order of the flags changes nothing.
    pub examples: Vec<Example>,
    /// Of each example.
    pub bags: Vec<Bag>,
    pub analyser: Analyser,
    pub has_thesaurus: bool,
    pub embedder: Option<Arc<Embedder>>,
    /// Of each example, if there is an embedder.
    pub embeddings: Vec<Embedding>,
    spellings: Spellings,
    /// The topic before anything is known of other documents.
    pub(super) unweighted: Vector,
    digest: String,
}

/// The TF-IDF vector of a document.
pub fn weigh(bag: &Bag, frequencies: &Frequencies) -> Vector {
    let weight =
        |term, count: u32| (count as f32).powf(COUNT_POWER) * frequencies.idf(term).powf(IDF_POWER);
    bag.iter().map(|(term, count)| (term, weight(term, count))).collect()
}

impl Profile {
    pub fn new(
        mut examples: Vec<Example>,
        language: Language,
        thesaurus: Option<&Thesaurus>,
    ) -> Self {
        examples.sort_by(|a, b| a.text.cmp(&b.text));
        examples.dedup_by(|a, b| a.text == b.text);
        let plain = Self::with(examples, Analyser::new(language));
        let Some(thesaurus) = thesaurus else { return plain };
        let leaders = plain.words(&plain.unweighted, CONCEPTS);
        let analyser = Analyser::new(language).with_synonyms(thesaurus, leaders.iter().copied());
        let mut digest = Sha256::new().chain_update(&plain.digest);
        for word in leaders {
            digest.update(format!("{word}={}\n", thesaurus.synonyms(word).join("|")));
        }
        let digest = hex(&digest.finalize());
        Self { has_thesaurus: true, digest, ..Self::with(plain.examples, analyser) }
    }

    pub fn with_embedder(self, embedder: Option<Arc<Embedder>>) -> Result<Self> {
        let Some(own) = &embedder else { return Ok(self) };
        let leads = Vec::from_iter(self.examples.iter().map(|example| lead(&example.text)));
        Ok(Self { embeddings: own.embed(&leads)?, embedder, ..self })
    }

    /// The cosine of a page's embedding with the examples' mean, or 0 if that is negative.
    pub fn closeness(&self, page: &Embedding) -> f64 {
        let examples = self.embeddings.iter().map(|example| (example.view(), 1.0));
        unit(mean(examples, 0.0, page.len())).dot(page).clamp(0.0, 1.0).into()
    }

    fn with(examples: Vec<Example>, analyser: Analyser) -> Self {
        let (mut bags, mut spellings) = (Vec::new(), Spellings::default());
        let mut digest = Sha256::new().chain_update(analyser.language().name());
        for Example { text, .. } in &examples {
            let terms = analyser.terms(text);
            bags.push(terms.iter().map(|(term, _)| *term).collect());
            spellings.add(terms);
            tokens(text).for_each(|token| digest.update([token, " "].concat()));
            digest.update("\n");
        }
        let unweighted = topic_of(&bags, &Frequencies::default());
        let digest = hex(&digest.finalize());
        Self {
            examples,
            bags,
            analyser,
            has_thesaurus: false,
            embedder: None,
            embeddings: Vec::new(),
            spellings,
            unweighted,
            digest,
        }
    }

    /// The same for the same words, language and synonyms, wherever the files lie.
    pub fn digest(&self) -> String {
        self.digest.clone()
    }

    /// Document frequencies that have counted the examples, and nothing else yet.
    pub fn frequencies(&self) -> Frequencies {
        let mut frequencies = Frequencies::default();
        self.bags.iter().for_each(|bag| frequencies.add(bag));
        frequencies
    }

    /// The topic as a TF-IDF vector. A document's similarity is its cosine with this.
    pub fn vector(&self, frequencies: &Frequencies) -> Vector {
        topic_of(&self.bags, frequencies)
    }

    /// How the examples most often write a term.
    pub fn word(&self, term: Term) -> Option<&str> {
        self.spellings.word(term)
    }

    /// The heaviest terms of a vector made of the examples, as words.
    pub fn words(&self, vector: &Vector, count: usize) -> Vec<&str> {
        vector.top(count).into_iter().filter_map(|(term, _)| self.word(term)).collect()
    }
}

/// The examples' centroid. When each is on another corner of a subject, the terms that they share
/// are the subject's, so those count for more.
fn topic_of(bags: &[Bag], frequencies: &Frequencies) -> Vector {
    let mut sums = FxHashMap::<Term, (f32, f32)>::default();
    for bag in bags {
        for (term, weight) in weigh(bag, frequencies).iter() {
            let (sum, holders) = sums.entry(term).or_default();
            (*sum, *holders) = (*sum + weight, *holders + 1.0);
        }
    }
    let each = ((MAX_AGREEMENT - 1.0) / (bags.len() as f32 - 1.0)).clamp(0.0, 1.0);
    let agreed = |sum: f32, holders: f32| sum * (1.0 + (holders - 1.0) * each);
    sums.into_iter().map(|(term, (sum, holders))| (term, agreed(sum, holders))).collect()
}
