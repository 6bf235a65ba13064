//! Groups of like documents, each named by its terms and its most representative documents.

mod embedded;
mod graph;
mod lsa;
mod map;
mod partition;
mod reading;

use garimpo_base::{Error, Progress, Result, seed};
use garimpo_page::text::{Frequencies, Language, Spellings, Term, Vector};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::graph::Graph;
use self::partition::Trial;
use self::reading::{Distinct, Readers};
use super::documents::Document;
use super::embedding::{Embedder, lead};

/// The groups are found in a sample of this many documents, and the others then join them.
pub const SAMPLE: usize = 3_000;
const MAX_GROUPS: usize = 200;
const WORDS_IN_A_GROUP: usize = 10;
const WORDS_IN_A_NAME: usize = 3;
const MAX_REPRESENTATIVES: usize = 3;
/// With this cosine, one document is no longer worth reading after the other.
const NEAR_DUPLICATE: f64 = 0.9;
/// A group's words are spelt as this many of its most central documents spell them.
const SPELLING_DOCUMENTS: usize = 50;

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// Chosen from the documents unless given.
    pub clusters: Option<usize>,
    /// Detected unless given.
    pub language: Option<Language>,
    pub seed: u64,
    pub embedder: Option<&'a Embedder>,
}

#[derive(Debug)]
pub struct Grouping {
    /// Largest first.
    pub groups: Vec<Group>,
    /// The commonest first.
    pub languages: Vec<Language>,
    /// Empty if the number of groups was given.
    pub trials: Vec<Trial>,
    /// The names of the documents that have only stop words, and so are in no group.
    pub wordless: Vec<String>,
}

#[derive(Debug)]
pub struct Group {
    /// The words that most set it apart from the others, strongest first.
    pub words: Vec<String>,
    /// Closest to the centroid first.
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub struct Member {
    /// Its path or URL.
    pub name: String,
    pub title: String,
    pub is_representative: bool,
    /// Where it is on a map that keeps like documents close, if it is in the sample.
    pub place: Option<[f32; 2]>,
}

impl Group {
    /// Its first few words.
    pub fn name(&self) -> String {
        self.words[..self.words.len().min(WORDS_IN_A_NAME)].join(", ")
    }
}

impl Grouping {
    pub fn document_count(&self) -> usize {
        self.groups.iter().map(|group| group.members.len()).sum()
    }
}

/// Groups documents, each with its path or URL. Neither those names nor the order affect the groups.
pub fn group(
    documents: Vec<(String, Document)>,
    settings: &Settings,
    progress: &Progress,
) -> Result<Grouping> {
    let readers = Readers::new(&documents, settings.language);
    let (mut distinct, wordless) = readers.distinct(&documents, progress)?;
    if distinct.is_empty() {
        return Err(Error::input(
            "no document has a word that is not a stop word; give documents with more text",
        ));
    }
    let wanted = settings.clusters.map(|count| count.clamp(1, distinct.len()));
    if wanted.is_some_and(|count| count > MAX_GROUPS) {
        return Err(Error::input(format!("the limit is {MAX_GROUPS} groups; ask for fewer")));
    }
    distinct.shuffle(&mut seed::rng(settings.seed, "cluster sample"));
    let mut frequencies = Frequencies::default();
    distinct.iter().for_each(|each| frequencies.add(&each.bag));
    let vectors: Vec<_> = distinct.par_iter().map(|each| frequencies.vector(&each.bag)).collect();

    progress.step("finding themes", 0, 1)?;
    let sample = vectors.len().min(SAMPLE);
    let dimensions = (sample / 4).clamp(4, 50).max(wanted.unwrap_or(0));
    let mut points = lsa::project(&vectors, sample, dimensions, settings.seed);
    if let Some(embedder) = settings.embedder {
        let texts = distinct.iter().map(|each| lead(&documents[each.duplicates[0]].1.text));
        points = embedded::beside(&points, &Vec::from_iter(texts), embedder, progress)?;
    }
    // Neighbours beyond the size of a group would blur the groups together.
    let neighbours = sample.isqrt().min(sample / 8).max(3).min(sample / wanted.unwrap_or(1) - 1);
    let graph = Graph::of(&points, sample, neighbours);
    let smooth = graph.smooth(&graph.smooth(&points));
    let trials = match wanted {
        Some(_) => Vec::new(),
        None => partition::try_counts(&smooth, &graph, settings.seed, progress)?,
    };
    let count = wanted.unwrap_or_else(|| partition::choose_count(&trials));
    progress.step("grouping", 0, 1)?;
    let labels = partition::split(&smooth, sample, count, settings.seed)?;

    let places = map::lay_out(&smooth, &graph, settings.seed);
    let collection =
        Collection { documents: &documents, readers: &readers, distinct, vectors, places };
    let mut groups = collection.describe(&labels, count);
    groups.sort_by(|a, b| b.members.len().cmp(&a.members.len()).then(a.words.cmp(&b.words)));
    Ok(Grouping { groups, languages: readers.languages(), trials, wordless })
}

/// What is known of the distinct documents, in one order.
struct Collection<'a> {
    documents: &'a [(String, Document)],
    readers: &'a Readers,
    distinct: Vec<Distinct>,
    vectors: Vec<Vector>,
    places: Vec<[f32; 2]>,
}

impl Collection<'_> {
    fn describe(&self, labels: &[usize], count: usize) -> Vec<Group> {
        let everywhere = self.sum(0..labels.len());
        let describe = |label: usize| {
            let rows: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] == label).collect();
            let inside = self.sum(rows.iter().copied());
            let centroid: Vector = inside.iter().map(|(&term, &sum)| (term, sum)).collect();
            let mut ranked: Vec<_> =
                rows.iter().map(|&row| (row, self.vectors[row].cosine(&centroid))).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            let others = (labels.len() - rows.len()).max(1) as f32;
            let lead = |(term, sum): (&Term, &f32)| {
                (*term, sum / rows.len() as f32 - (everywhere[term] - sum) / others)
            };
            let words = self.words(&inside.iter().map(lead).collect(), &ranked);
            Group { words, members: self.members(&ranked) }
        };
        (0..count).into_par_iter().map(describe).collect()
    }

    fn sum(&self, rows: impl Iterator<Item = usize>) -> FxHashMap<Term, f32> {
        let mut sums = FxHashMap::default();
        for (term, weight) in rows.flat_map(|row| self.vectors[row].iter()) {
            *sums.entry(term).or_default() += weight;
        }
        sums
    }

    fn words(&self, merits: &Vector, ranked: &[(usize, f64)]) -> Vec<String> {
        let best: Vec<Term> = merits.top(WORDS_IN_A_GROUP).iter().map(|each| each.0).collect();
        let mut spellings = Spellings::default();
        for (row, _) in ranked.iter().take(SPELLING_DOCUMENTS) {
            let terms = self.readers.terms(&self.documents[self.distinct[*row].duplicates[0]].1);
            spellings.add(terms.into_iter().filter(|(term, _)| best.contains(term)));
        }
        best.iter().filter_map(|&term| Some(spellings.word(term)?.to_owned())).collect()
    }

    fn members(&self, ranked: &[(usize, f64)]) -> Vec<Member> {
        let most = ranked.len().div_ceil(3).min(MAX_REPRESENTATIVES);
        let mut chosen: Vec<&Vector> = Vec::new();
        let mut members = Vec::new();
        for &(row, _) in ranked {
            let vector = &self.vectors[row];
            let is_chosen =
                chosen.len() < most && chosen.iter().all(|v| v.cosine(vector) < NEAR_DUPLICATE);
            chosen.extend(is_chosen.then_some(vector));
            for (nth, &at) in self.distinct[row].duplicates.iter().enumerate() {
                let (name, document) = &self.documents[at];
                members.push(Member {
                    name: name.clone(),
                    title: document.title.clone(),
                    is_representative: is_chosen && nth == 0,
                    place: self.places.get(row).copied().filter(|_| nth == 0),
                });
            }
        }
        members
    }
}
