//! The languages that have stop words and a stemmer, and how one is told from a text.

use std::borrow::Cow;

use garimpo_base::named_enum;
use rust_stemmers::{Algorithm, Stemmer};
use whatlang::Lang;

use super::tokens;

/// Detection reads this much of a text.
const SAMPLE_BYTES: usize = 2_000;

named_enum! {
    /// A language whose stop words and stemmer are built in.
    ///
    /// The variants are in the order that settles a tie in detection.
    pub enum Language("language") {
        English = "english",
        Portuguese = "portuguese",
        Spanish = "spanish",
        French = "french",
        German = "german",
        Italian = "italian",
        Arabic = "arabic",
        Danish = "danish",
        Dutch = "dutch",
        Finnish = "finnish",
        Greek = "greek",
        Hungarian = "hungarian",
        Norwegian = "norwegian",
        Romanian = "romanian",
        Russian = "russian",
        Swedish = "swedish",
        Tamil = "tamil",
        Turkish = "turkish",
        /// Any other: no stop words and no stems.
        Other = "other",
    }
}

impl Language {
    /// A name, an ISO 639-1 code or a locale: `Portuguese`, `pt`, `pt-BR`.
    pub fn named(name: &str) -> Result<Self, String> {
        let code = name.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        let has_code = |language: &&Self| language.parts().is_some_and(|parts| parts.0 == code);
        Self::ALL.iter().find(has_code).map_or_else(|| name.parse(), |language| Ok(*language))
    }

    /// The language of a text, if there is enough of it to be sure.
    pub fn recognise(text: &str) -> Option<Self> {
        let found = whatlang::detect(sample(text)).filter(whatlang::Info::is_reliable)?;
        let is_found = |language: &&Self| language.parts().is_some_and(|p| p.1 == found.lang());
        Some(Self::ALL.iter().find(is_found).copied().unwrap_or(Self::Other))
    }

    /// The language that most of the texts are in. Texts too short to be sure of are judged by
    /// their stop words, then by their letters.
    pub fn detect<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let samples: Vec<&str> = texts.into_iter().map(sample).collect();
        let sure: Vec<Self> = samples.iter().filter_map(|text| Self::recognise(text)).collect();
        let by_vote = Self::best(|language| sure.iter().filter(|each| **each == language).count());
        by_vote.unwrap_or_else(|| Self::guess(sample(&samples.join(" "))))
    }

    fn guess(text: &str) -> Self {
        let lower = text.to_lowercase();
        let stop_words = |language: Self| {
            tokens(&lower).filter(|word| language.stop_words().contains(word)).count()
        };
        let by_letters = || {
            let known = Self::ALL.iter().filter_map(|language| Some(language.parts()?.1));
            let found = whatlang::Detector::with_allowlist(known.collect()).detect_lang(text)?;
            Self::best(|language| usize::from(language.parts().is_some_and(|p| p.1 == found)))
        };
        Self::best(stop_words).or_else(by_letters).unwrap_or(Self::Other)
    }

    /// The first language with the highest score, unless all score 0.
    fn best(score: impl Fn(Self) -> usize) -> Option<Self> {
        let scored = Self::ALL.iter().rev().map(|&language| (language, score(language)));
        scored.filter(|each| each.1 > 0).max_by_key(|each| each.1).map(|each| each.0)
    }

    /// NLTK's list, in lower case.
    pub fn stop_words(self) -> &'static [&'static str] {
        self.parts().and_then(|parts| stop_words::lookup(parts.0)).unwrap_or_default()
    }

    /// Snowball's stem of a word in lower case.
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        self.parts().map_or(word.into(), |parts| Stemmer::create(parts.2).stem(word))
    }

    /// What the stop lists, the detector and the stemmers call it.
    fn parts(self) -> Option<(&'static str, Lang, Algorithm)> {
        Some(match self {
            Self::English => ("en", Lang::Eng, Algorithm::English),
            Self::Portuguese => ("pt", Lang::Por, Algorithm::Portuguese),
            Self::Spanish => ("es", Lang::Spa, Algorithm::Spanish),
            Self::French => ("fr", Lang::Fra, Algorithm::French),
            Self::German => ("de", Lang::Deu, Algorithm::German),
            Self::Italian => ("it", Lang::Ita, Algorithm::Italian),
            Self::Arabic => ("ar", Lang::Ara, Algorithm::Arabic),
            Self::Danish => ("da", Lang::Dan, Algorithm::Danish),
            Self::Dutch => ("nl", Lang::Nld, Algorithm::Dutch),
            Self::Finnish => ("fi", Lang::Fin, Algorithm::Finnish),
            Self::Greek => ("el", Lang::Ell, Algorithm::Greek),
            Self::Hungarian => ("hu", Lang::Hun, Algorithm::Hungarian),
            Self::Norwegian => ("no", Lang::Nob, Algorithm::Norwegian),
            Self::Romanian => ("ro", Lang::Ron, Algorithm::Romanian),
            Self::Russian => ("ru", Lang::Rus, Algorithm::Russian),
            Self::Swedish => ("sv", Lang::Swe, Algorithm::Swedish),
            Self::Tamil => ("ta", Lang::Tam, Algorithm::Tamil),
            Self::Turkish => ("tr", Lang::Tur, Algorithm::Turkish),
            Self::Other => return None,
        })
    }
}

fn sample(text: &str) -> &str {
    &text[..text.floor_char_boundary(SAMPLE_BYTES)]
}
