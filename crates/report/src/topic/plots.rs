//! The plots of Soares (2008), but for the clusters.

use std::collections::{BTreeMap, BTreeSet};

use garimpo_crawl::documents::{Ranking, is_document};
use garimpo_page::text::{Analyser, Term, Vector, is_number, tokens};
use garimpo_topic::Profile;

use super::figures::{BEST, Figures, mean};
use crate::{Bars, Lines, Svg};

const COMMONEST: usize = 20;
const CURVE_POINTS: usize = 300;
const LONGEST_QUERY: usize = 20;

pub fn token_frequencies(profile: &Profile) -> Svg {
    let mut counts = BTreeMap::<Term, u32>::new();
    for (term, count) in profile.bags.iter().flat_map(|bag| bag.iter()) {
        *counts.entry(term).or_default() += count;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.truncate(COMMONEST);
    let words = counts.iter().map(|(term, _)| profile.word(*term).unwrap_or_default());
    Bars::new("The commonest terms of the examples", "occurrences", words)
        .series("examples", counts.iter().map(|(_, count)| f64::from(*count)))
        .horizontal()
        .svg()
}

pub fn stemming(profile: &Profile) -> Svg {
    let all = profile.examples.iter().flat_map(|example| tokens(&example.text));
    let words = BTreeSet::from_iter(all.filter(|token| !is_number(token)).map(str::to_lowercase));
    let plain = Analyser::new(profile.analyser.language());
    let terms = |analyser: &Analyser| Vec::from_iter(words.iter().filter_map(|w| analyser.term(w)));
    let stems = terms(&plain);
    let mut stages = vec![
        ("as written", words.len()),
        ("without stop words", stems.len()),
        ("stemmed", BTreeSet::from_iter(stems).len()),
    ];
    if profile.has_thesaurus {
        stages.push(("synonyms joined", BTreeSet::from_iter(terms(&profile.analyser)).len()));
    }
    let title = "The examples' tokens before and after stemming";
    Bars::new(title, "distinct tokens", stages.iter().map(|stage| stage.0))
        .series("examples", stages.iter().map(|stage| stage.1 as f64))
        .svg()
}

/// Runs ever longer queries over the documents collected, which asks nothing of any engine.
pub fn query_lengths(ranking: &Ranking) -> Svg {
    let (documents, terms) = (ranking.documents(0), ranking.profile.key_terms().top(LONGEST_QUERY));
    let of_results = |length: usize| {
        let query: Vector = terms[..length].iter().map(|(term, _)| (*term, 1.0)).collect();
        let matches = documents.iter().map(|(_, page)| (query.cosine(&page.vector), page));
        let mut results = Vec::from_iter(matches.filter(|(cosine, _)| *cosine > 0.0));
        results.sort_by(|a, b| b.0.total_cmp(&a.0));
        Some((length as f64, mean(results.iter().take(BEST).map(|(_, page)| page.similarity))?))
    };
    Lines::new("Similarity by number of query terms", "terms in the query", "mean similarity")
        .series(&format!("first {BEST} results"), (1..=terms.len()).filter_map(of_results))
        .svg()
}

pub fn mean_similarity(ranking: &Ranking, totals: &[Figures]) -> Svg {
    let mut plot = Lines::new("Mean similarity over the crawl", "requests", "mean similarity");
    for (steps, total) in ranking.steps.iter().zip(totals) {
        let (mut sum, mut points) = (0.0, Vec::new());
        for (request, step) in (1..).zip(steps).filter(|(_, step)| is_document(step)) {
            sum += ranking.scored(step).map_or(0.0, |page| page.similarity);
            points.push((f64::from(request), sum / (points.len() + 1) as f64));
        }
        let stride = points.len().div_ceil(CURVE_POINTS).max(1);
        plot = plot.series(&total.label(), points.into_iter().rev().step_by(stride).rev());
    }
    plot.svg()
}
