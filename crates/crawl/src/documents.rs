//! The documents of a topic crawl, ranked by similarity.

use std::collections::BTreeMap;

use garimpo_base::{Result, files};
use garimpo_page::text::{Term, Vector};
use garimpo_page::{Layout, site_of};
use garimpo_topic::documents::Document;
use garimpo_topic::embedding::lead;
use garimpo_topic::{Profile, weigh};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Crawl, Reach, Store};
use crate::output::rounded;
use crate::step::Step;

/// A page with this cosine with one example is that example, found again. Two pages of one
/// template can reach 0.9.
const SAME_AS_EXAMPLE: f64 = 0.97;
const TERMS_SHOWN: usize = 5;

/// All runs' pages under one IDF, so that their similarities can be compared.
pub struct Ranking<'a> {
    pub profile: &'a Profile,
    /// Each run's requests, in order.
    pub steps: Vec<Vec<Step>>,
    pub topic: Vector,
    /// By response.
    pages: BTreeMap<i64, Scored>,
}

/// One distinct page of a topic crawl: a line of `documents.jsonl`.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// From 1, by similarity.
    pub rank: usize,
    /// The same in every crawl that finds it.
    pub id: Option<String>,
    /// As fetched, after redirects.
    pub url: String,
    /// The TF-IDF cosine of its main text with the examples, from 0 to 1. With an encoder, the mean of
    /// that and the cosine of their embeddings.
    pub similarity: f64,
    /// The page's title.
    pub title: Option<String>,
    /// Its registrable domain.
    pub site: String,
    /// The words that add most to its similarity.
    pub terms: Vec<String>,
    /// The example that it is, if the crawl found one again.
    pub example: Option<String>,
}

pub struct Scored {
    pub vector: Vector,
    pub similarity: f64,
    /// Which example it is, if it is one.
    pub example: Option<usize>,
}

/// Whether a step gave a page that is no copy of another.
pub fn is_document(step: &Step) -> bool {
    step.probability.is_some() && step.verdict.as_ref().is_none_or(|verdict| verdict.is_main)
}

/// A step's main text; empty if it gave no page.
pub fn document(store: &Store, step: &Step) -> Result<Document> {
    stored_document(store, step).map(Option::unwrap_or_default)
}

/// None if the step gave no page.
pub fn stored_document(store: &Store, step: &Step) -> Result<Option<Document>> {
    Ok(store.page(step)?.map(|page| Document::of(&page, &Layout::of(&page))))
}

/// A run's requests, in order.
pub fn steps_of(crawl: &Crawl, run: usize) -> Result<Vec<Step>> {
    crawl.store.page_steps(&crawl.runs[run].name, Reach::Web.name())
}

impl<'a> Ranking<'a> {
    pub fn of(crawl: &Crawl, profile: &'a Profile) -> Result<Self> {
        let steps = (0..crawl.runs.len()).map(|run| steps_of(crawl, run));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let mut fetched = BTreeMap::<i64, (&Step, bool)>::new();
        for step in steps.iter().flatten().filter(|step| step.probability.is_some()) {
            fetched.entry(step.response).or_insert((step, false)).1 |= is_document(step);
        }
        let bags = fetched.into_par_iter().map(|(response, (step, is_distinct))| {
            let text = document(&crawl.store, step)?.text;
            let embedded =
                profile.embedder.as_ref().map(|own| own.embed(&[lead(&text)])).transpose()?;
            let closeness = embedded.map(|own| profile.closeness(&own[0]));
            Ok((response, profile.analyser.bag(&text), is_distinct, closeness))
        });
        let bags = bags.collect::<Result<Vec<_>>>()?;
        let mut frequencies = profile.frequencies();
        bags.iter().filter(|page| page.2).for_each(|(_, bag, ..)| frequencies.add(bag));

        let topic = profile.vector(&frequencies);
        let examples = Vec::from_iter(profile.bags.iter().map(|bag| weigh(bag, &frequencies)));
        let heaviest = Vec::from_iter(examples.iter().map(|example| example.top(1)));
        let pages = bags.into_par_iter().map(|(response, bag, _, closeness)| {
            let vector = weigh(&bag, &frequencies);
            // Most pages lack an example's heaviest term, which spares the whole cosine.
            let is_same = |at: &usize| {
                heaviest[*at].iter().all(|(term, weight)| vector.weight(*term) > weight / 4.0)
                    && vector.cosine(&examples[*at]) >= SAME_AS_EXAMPLE
            };
            let example = (0..examples.len()).find(is_same);
            let by_words = vector.cosine(&topic);
            let similarity = closeness.map_or(by_words, |closeness| (by_words + closeness) / 2.0);
            (response, Scored { similarity, example, vector })
        });
        Ok(Self { pages: pages.collect(), profile, steps, topic })
    }

    /// None if the step gave no page.
    pub fn scored(&self, step: &Step) -> Option<&Scored> {
        self.pages.get(&step.response)
    }

    /// A run's distinct documents, most similar first.
    pub fn documents(&self, run: usize) -> Vec<(&Step, &Scored)> {
        let steps = self.steps[run].iter().filter(|step| is_document(step));
        let mut ranked = Vec::from_iter(steps.filter_map(|step| Some((step, self.scored(step)?))));
        ranked.sort_by(|a, b| b.1.similarity.total_cmp(&a.1.similarity));
        ranked
    }

    /// The examples' words that add most to a page's similarity.
    pub fn shared_words(&self, page: &Scored) -> Vec<&str> {
        let share = |(term, weight): (Term, f32)| (term, weight * self.topic.weight(term));
        self.profile.words(&page.vector.iter().map(share).collect(), TERMS_SHOWN)
    }

    /// Writes each run's `documents.jsonl` and `pages.jsonl`.
    pub fn write_files(&self, crawl: &Crawl) -> Result<()> {
        for (run, steps) in self.steps.iter().enumerate() {
            let write = |name: &str, mut lines: Box<dyn Iterator<Item = Value> + '_>| {
                let path = crawl.folder_of(run).join(name);
                files::write_with(&path, |file| lines.try_for_each(|line| writeln!(file, "{line}")))
            };
            let ranked = self.ranked(run).map(|document| json!(document));
            write("documents.jsonl", Box::new(ranked))?;
            write("pages.jsonl", Box::new(steps.iter().map(|step| self.page_line(step))))?;
        }
        Ok(())
    }

    /// The lines of a run's `documents.jsonl`.
    pub fn ranked(&self, run: usize) -> impl Iterator<Item = Ranked> {
        (1..).zip(self.documents(run)).map(|(rank, (step, page))| Ranked {
            rank,
            id: step.verdict.as_ref().map(|verdict| verdict.entity.clone()),
            url: step.request.url.to_string(),
            similarity: rounded(page.similarity),
            title: step.title.clone(),
            site: site_of(&step.request.url),
            terms: self.shared_words(page).into_iter().map(String::from).collect(),
            example: page.example.map(|at| self.profile.examples[at].name.clone()),
        })
    }

    fn page_line(&self, step: &Step) -> Value {
        json!({
            "url": step.request.url,
            "status": step.status,
            "similarity": self.scored(step).map(|page| rounded(page.similarity)),
            "depth": step.request.depth,
            "site": site_of(&step.request.url),
            "anchor": step.request.anchor,
            "document": step.verdict.as_ref().map(|verdict| &verdict.entity),
            "problem": step.problem,
        })
    }
}
